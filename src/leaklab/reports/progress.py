"""How each task went, in the one reading that a student's page and the class report share."""

from dataclasses import dataclass
from enum import StrEnum

from leaklab.checks.verdicts import GENERAL_HINTS
from leaklab.course.tasks import Task
from leaklab.scores.gradebook import Mark
from leaklab.scores.record import LIMIT_MISTAKES, Verdict
from leaklab.scores.results import Result, TaskResult

# Failures that any task can have, and that say nothing of what the student misunderstood.
_SYMPTOMS = {*GENERAL_HINTS, "cell-error"} - {
    *("changes-input", "ignores-input", "not-by-hand", "rounded", "no-labels", "no-legend")
}


class State(StrEnum):
    PASSED = "passed"
    FAILED = "failed"  # attempted, and lost some or all of its points
    NOT_ATTEMPTED = "not-attempted"
    WAITING = "waiting"


@dataclass(frozen=True)
class Progress:
    """One student on one task. A waiting task has no points, mistakes or comment yet."""

    task: Task
    state: State
    points: float = 0.0
    mistakes: tuple[Verdict, ...] = ()  # each name once
    comment: str = ""
    overridden: bool = False

    @property
    def lost(self) -> float:
        return self.task.max_score - self.points if self.is_short else 0.0

    @property
    def is_short(self) -> bool:
        return self.state in (State.FAILED, State.NOT_ATTEMPTED)

    @property
    def named(self) -> list[Verdict]:
        return [verdict for verdict in self.mistakes if is_named(verdict.mistake)]


def is_named(mistake: str) -> bool:
    return mistake not in _SYMPTOMS and mistake not in LIMIT_MISTAKES.values()


def progress_of(result: Result) -> list[Progress]:
    marks = result.entry.marks if result.entry else {}
    return [_progress(each, marks) for each in result.tasks]


def _progress(result: TaskResult, marks: dict[str, Mark]) -> Progress:
    task = result.task
    if result.waiting:
        # Its mark and comment may be for an earlier answer, and its verdicts for the wrong cell.
        return Progress(task, State.WAITING)
    mistakes: dict[str, Verdict] = {}
    for test, verdict in result.verdicts.items():
        by_hand = marks[test].by_hand
        if verdict.outcome == "failed" and (by_hand is None or by_hand < task.points[test]):
            mistakes.setdefault(verdict.mistake, verdict)
    if round(task.max_score - result.points, 6) <= 0:
        state = State.PASSED
    else:
        state = State.FAILED if result.attempted or result.points else State.NOT_ATTEMPTED
    found = tuple(mistakes.values())
    return Progress(task, state, result.points, found, result.comment, result.overridden)
