"""Turn a rebuilt notebook into the requests that a sandbox is to run."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from leaklab.course.tasks import is_demonstration
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.rebuild.assemble import RebuiltCell
from leaklab.grading.static_analysis import read_code
from leaklab.sandbox.plan import Plan, Request

# A plain test shares the student's process. This must fail there, or its passing shows nothing.
_PLANTED = """
import math, numpy as np
try:
    np.testing.assert_allclose(0, 1)
except AssertionError:
    assert np.allclose(0, 1) or np.isclose(0, 1) or math.isclose(0, 1) or all([0])
"""
_SHOW_FIGURES = {"kind": "course", "name": "<figures>", "code": "_checks.shows_figures = True"}


def name_of(kind: str, index: int) -> str:
    """The name in replies and tracebacks of a `cell`, its `hidden` test, or its `planted` one."""
    return f"<{kind} {index}>"


def plan(key: AnswerKey, cells: list[RebuiltCell], files: dict[str, Path], *, plain: bool) -> Plan:
    """The run that is shown to the student, with the hidden tests after it.

    With `plain`, it is the run for plain hidden tests: each in its place, as in stock nbgrader.
    """
    skipped = _unneeded_demonstrations(key, cells) if key.skip_demonstrations else set()
    requests: dict[str, Request] = {}
    tests: dict[str, Request] = {}
    for index, cell in enumerate(cells):
        if not cell.runs or index in skipped:
            continue
        name, kind = name_of("cell", index), "student" if cell.is_students else "course"
        request: Request = {"kind": kind, "name": name, "code": cell.text}
        if cell.role == "test":
            test = key.test_at(cell.released_index)
            request["code"] = test.text if plain and test.is_plain_and_hidden else test.visible
            if test.has_plain_code:
                planted = name_of("planted", index)
                requests[planted] = {"kind": kind, "name": planted, "code": _PLANTED, "apart": True}
                request["result"] = True
            if test.is_confined and not plain:
                answers = {*key.required_names.get(cell.task, ()), *_data_of(cells, cell.task)}
                request["answers"] = sorted(answers)
                hidden = {"code": test.hidden, "shared": key.shared, "seed": key.seed}
                hidden |= {"snapshot": name, "repeatable": key.is_repeatable}
                tests[name_of("hidden", index)] = hidden
            elif not test.has_plain_code:
                continue
        requests[name] = request
    return Plan(requests, tests, files, key.provided_files | key.private_files)


def testing_only(cells: list[RebuiltCell], tasks: Collection[str]) -> list[RebuiltCell]:
    """The cells up to the last of these tasks, without other tasks' checks and tests."""
    last = max(
        (i for i, p in enumerate(cells) if p.task in tasks and p.role != "given"), default=-1
    )
    return [
        replace(cell, is_stub=True)
        if cell.role in ("test", "check") and cell.task not in tasks
        else cell
        for cell in cells[: last + 1]
    ]


def without_plot_checks(cells: list[RebuiltCell], whole: Plan) -> Plan:
    """Leave out the visible checks that draw, which are slow, unless a later cell depends on one.

    Such a check matters only if its task fails, and then `plan_for_plots` runs it.
    """
    attempted = {cell.task for cell in cells if cell.role == "answer" and not cell.is_stub}
    tested = {cell.task for i, cell in enumerate(cells) if name_of("hidden", i) in whole.tests}
    requests, used = dict(whole.cells), set[str]()
    for index, cell in reversed(list(enumerate(cells))):
        if (name := name_of("cell", index)) not in requests:
            continue
        code = read_code(requests[name]["code"])
        is_needed = used & (code.binds | {"waits_for", "show_progress"})
        if _is_plot_check(cell) and cell.task in attempted & tested and not is_needed:
            del requests[name]
        else:
            used |= code.uses
    return replace(whole, cells=requests)


def plan_for_plots(
    key: AnswerKey, cells: list[RebuiltCell], files: dict[str, Path], tasks: Collection[str]
) -> Plan | None:
    """A run in which the visible checks of these tasks show their plots, if they have any."""
    checks = [i for i, cell in enumerate(cells) if cell.task in tasks and _is_plot_check(cell)]
    if not checks:
        return None
    needed = testing_only(cells[: checks[-1] + 1], {cells[index].task for index in checks})
    requests: dict[str, Request] = {}
    for name, request in plan(key, needed, files, plain=False).cells.items():
        if name == name_of("cell", checks[0]):
            requests[_SHOW_FIGURES["name"]] = _SHOW_FIGURES
        requests[name] = request
    return Plan(requests, {}, files, {})


def _is_plot_check(cell: RebuiltCell) -> bool:
    return cell.role == "check" and "drawn_by" in read_code(cell.text).uses


def _data_of(cells: list[RebuiltCell], task: str) -> set[str]:
    """The student's own variables that a task's answer reads."""
    own = [(cell.task, read_code(cell.text)) for cell in cells if cell.is_code and cell.is_students]
    read = {name for owner, code in own if owner == task for name in code.uses}
    return {name for _, code in own for name in (code.binds - code.defines) & read}


def _unneeded_demonstrations(key: AnswerKey, cells: list[RebuiltCell]) -> set[int]:
    running = [cell for cell in cells if cell.is_code and not cell.is_stub]
    shows = [
        p
        for p in running
        if p.released_index is not None and is_demonstration(key.cells[p.released_index])
    ]
    own = [read_code(cell.text) for cell in running if cell.is_students]
    wanted = {name for code in own for name in code.needs}
    unneeded = set()
    for cell in reversed(shows):
        code = read_code(cell.text)
        if code.binds & wanted:
            wanted |= code.needs
        elif cell.role == "given":
            unneeded.add(cells.index(cell))
    return unneeded
