"""Judge one answer against a source notebook's hidden tests, in this process.

Real kernels are tested elsewhere. This is for the thousands of verdicts on the bank and mutants.
"""

import contextlib
import io
import warnings
from functools import cache
from pathlib import Path

import matplotlib

from leaklab.checks import Failure
from leaklab.course.tasks import (
    grade_id,
    is_answer,
    is_demonstration,
    is_test,
    marks,
    read_notebook,
    tasks_of,
)

matplotlib.use("agg")

ROOT = Path(__file__).parent.parent
ASSIGNMENTS = sorted(path.parent.name for path in ROOT.glob("source/*/*.ipynb"))


@cache
def source(assignment):
    return read_notebook(next((ROOT / "source" / assignment).glob("*.ipynb")))


def solutions(assignment):
    return {grade_id(c): c["source"] for c in source(assignment)["cells"] if is_answer(c)}


def autograded_tasks(assignment):
    return [task for task in tasks_of(source(assignment)) if not task.by_hand]


def run(text, names):
    """Run one cell and return what it printed."""
    from matplotlib import pyplot

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(_compiled(text), names)
        finally:
            pyplot.close("all")
    return printed.getvalue()


def run_lesson(assignment):
    """Run a notebook with its solutions. Returns its names, and each cell's words by cell id."""
    names, printed = {"__name__": "notebook"}, {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*non-interactive")
        for cell in source(assignment)["cells"]:
            if cell["cell_type"] == "code" and not marks(cell).get("points"):
                printed[cell["id"]] = " ".join(run(cell["source"], names).split())
    return names, printed


@cache
def _compiled(text):
    return compile(text, f"<cell {hash(text)}>", "exec")


@cache
def _names_before_each_task(assignment):
    names, before = {"__name__": "notebook"}, {}
    for cell in source(assignment)["cells"]:
        if "@shared" in cell["source"]:
            run(cell["source"], names)
        elif cell["cell_type"] == "code" and not is_test(cell) and not is_demonstration(cell):
            if is_answer(cell):
                before[grade_id(cell)] = dict(names)
            run(cell["source"], names)
    return before


def names_before(assignment, task):
    """The notebook's names when a student with every earlier answer right reaches `task`."""
    return dict(_names_before_each_task(assignment)[task.id])


def verdicts(assignment, task, text):
    """Yield each scored test's grade id, with None if it passes or else the mistake's name."""
    names = names_before(assignment, task)
    for cell in source(assignment)["cells"]:
        if "@shared" in cell["source"]:
            run(cell["source"], names)
    with contextlib.suppress(Exception):
        run(text, names)
    for cell in source(assignment)["cells"]:
        if is_test(cell) and grade_id(cell) in task.points and marks(cell)["points"]:
            try:
                run(cell["source"], names)
            except Failure as failure:
                yield grade_id(cell), failure.name
            else:
                yield grade_id(cell), None
