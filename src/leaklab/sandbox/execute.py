"""Run a plan to its end, in as many fresh kernels as its cells make necessary."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from leaklab.errors import UserError
from leaklab.sandbox.launch import Launcher
from leaklab.sandbox.plan import Plan
from leaklab.sandbox.watch import Clock, Reply, Watched

_MOST_OUTPUT = 10 * 2**20  # characters kept of all of one notebook's outputs
_SELF_CHECK = """
import matplotlib.pyplot as plt
plt.plot([0, 1])
for path in {secrets!r}:
    try:
        open(path).close()
    except PermissionError:
        continue
    raise AssertionError("students' code could read " + path)
import colorsys, wave  # not warm, so these are read from disk
"""


@dataclass(frozen=True)
class Run:
    """Replies by the part's index. A test with no reply did not pass."""

    cells: dict[int, Reply] = field(default_factory=dict)
    hidden: dict[int, Reply] = field(default_factory=dict)

    def passed(self, index: int, plan: Plan) -> bool:
        replies = [
            self.cells.get(index),
            *([self.hidden.get(index)] if index in plan.hidden else []),
        ]
        return all(reply is not None and reply.clean for reply in replies)


def execute(launcher: Launcher, plan: Plan, files: dict[str, Path]) -> Run:
    settings = launcher.settings
    clock = Clock(settings.cell_seconds, settings.notebook_seconds)
    run = Run()
    finished = False
    while not finished and not clock.has_run_out:
        with launcher.scratch(files) as scratch, Watched(launcher, scratch, clock) as kernel:
            finished = _go_on(kernel, plan, run)
    return run


def _go_on(kernel: Watched, plan: Plan, run: Run) -> bool:
    """Replay the cells, less those that ended a kernel, then run the remaining hidden tests."""
    room = _MOST_OUTPUT
    for index, request in plan.cells.items():
        if index in run.cells and run.cells[index].fatal:
            if "snapshot" in request:
                kernel.ask(request | {"code": ""})
            continue
        reply = kernel.ask(request)
        room -= len(str(reply.outputs))
        reply = reply if room > 0 else replace(reply, outputs=[])
        if index not in run.cells or reply.fatal:
            run.cells[index] = reply
        if reply.fatal:
            return False
    for index, request in plan.hidden.items():
        if index not in run.hidden:
            run.hidden[index] = kernel.ask(request)
            if run.hidden[index].fatal:
                return run.hidden.keys() == plan.hidden.keys()
    return True


def check_sandbox(launcher: Launcher, secrets: list[Path]) -> None:
    """A broken sandbox must stop the run, not look like a class of zeros or leak the solutions."""
    code = _SELF_CHECK.format(secrets=[str(p) for p in secrets if launcher.settings.confine])
    with launcher.scratch({}) as scratch, Watched(launcher, scratch, Clock(120, 120)) as kernel:
        reply = kernel.ask({"kind": "student", "name": "<cell check>", "code": code})
    if not reply.clean or not any(
        "image/png" in output.get("data", ()) for output in reply.outputs
    ):
        cause = reply.error.message if reply.error else ""
        cause = f"it hit the {reply.limit} limit" if reply.limit else cause or "it drew no plot"
        raise UserError(f"The grader's trial notebook failed, so nothing was graded: {cause}.")
