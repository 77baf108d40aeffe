"""How each task went, in the one reading that a student's page and the class report share."""

from dataclasses import dataclass
from enum import StrEnum

from leaklab.checks.verdicts import SYMPTOMS
from leaklab.course.tasks import Task
from leaklab.scores.record import LIMIT_MISTAKES, Verdict
from leaklab.scores.results import Result, TaskResult
from leaklab.scores.schemes import Item

# Failures that any task can have, and that say nothing of what the student misunderstood.
_SYMPTOMS = {*SYMPTOMS, "cell-error"}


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
    is_gift: bool = False  # everyone gets its points
    items: tuple[tuple[Item, bool], ...] = ()  # of the mark scheme, if it was used: ticked or not

    @property
    def badge(self) -> tuple[str, str]:
        """A style and its words."""
        if self.state is State.WAITING:
            return "waiting", "not marked yet"
        if not self.task.max_score:
            return "not-attempted", "not scored"
        if self.state is State.FAILED:
            return ("partly", "partly right") if self.points > 0 else ("failed", "not right")
        return self.state, "full marks" if self.state is State.PASSED else "not attempted"

    @property
    def remark(self) -> str:
        if self.is_gift:
            return "Everyone gets the points for this task."
        return "A marker set the score of this task." if self.overridden else ""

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
    return list(map(_progress, result.tasks))


def _progress(result: TaskResult) -> Progress:
    task = result.task
    if result.waiting:
        # Its mark and comment may be for an earlier answer, and its verdicts for the wrong cell.
        return Progress(task, State.WAITING)
    if result.is_gift:
        return Progress(task, State.PASSED, result.points, comment=result.comment, is_gift=True)
    given = result.given
    mistakes: dict[str, Verdict] = {}
    for test, verdict in result.verdicts.items():
        by_hand = given.scores.get(test)
        if verdict.outcome == "failed" and (by_hand is None or by_hand < task.points[test]):
            mistakes.setdefault(verdict.mistake, verdict)
    if round(task.max_score - result.points, 6) <= 0:
        state = State.PASSED
    else:
        state = State.FAILED if result.attempted or result.points else State.NOT_ATTEMPTED
    found = tuple(mistakes.values())
    items = tuple((item, place in given.ticks) for place, item in enumerate(given.items))
    return Progress(
        task, state, result.points, found, result.comment, result.overridden, items=items
    )
