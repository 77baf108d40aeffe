"""Take over work that nbgrader itself graded, so that a mark for the same answer stands."""

from contextlib import suppress
from pathlib import Path

from leaklab.course.tasks import answers_in, read_notebook
from leaklab.grading.judge import Judge
from leaklab.scores.gradebook import Entry
from leaklab.scores.record import DAMAGE, GradingRecord


def stock_record(
    path: Path, judge: Judge, record: GradingRecord, entry: Entry | None
) -> GradingRecord | None:
    """What leaklab would have recorded of the notebook at `path`, which the marker read."""
    if entry is None:
        return None
    then = {}
    with suppress(*DAMAGE):
        then = answers_in(read_notebook(path))
    now = {part.task: part.text for part in judge.parts if part.role == "answer"}
    same = {task for task in then.keys() & now.keys() if then[task].split() == now[task].split()}
    if not same:
        return None
    if same == now.keys():  # a task cell's mark is for the notebook as a whole
        same = set(record.answers)
    return GradingRecord(
        work="",
        edition="",
        grader="",
        scores={id: mark.automatic for id, mark in entry.marks.items()},
        answers={task: record.answers[task] for task in same},
    )
