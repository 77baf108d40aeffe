"""Count a class's results: scores, tasks, mistakes, and who needs a person."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from leaklab.course.tasks import Task
from leaklab.reports.progress import Progress, State, progress_of
from leaklab.scores.record import Verdict
from leaklab.scores.results import Result, Status, Student
from leaklab.scores.schemes import Item

_MOST_BINS = 25
_FEWEST_TO_SUSPECT = 3  # students; fewer say nothing about a task


@dataclass(frozen=True)
class Bin:
    """Students with at least `low` points, and fewer than the next bin's."""

    low: int
    final: int
    so_far: int

    @property
    def count(self) -> int:
        return self.final + self.so_far


@dataclass(frozen=True)
class MistakeTally:
    task: Task
    name: str
    hint: str
    students: list[Student]


@dataclass(frozen=True)
class ItemTally:
    item: Item
    given: int  # students
    of: int  # those who were marked by the mark scheme's items


@dataclass(frozen=True)
class TaskTally:
    task: Task
    counts: Counter[State]
    mean: float | None  # points, of the work that is marked
    named: list[MistakeTally]
    general: list[MistakeTally]  # of the students in `unexplained`
    unexplained: int  # students who failed a test, and made no named mistake
    strong: int  # students in the top quarter on the other tasks, who attempted this one
    strong_failed: int
    items: list[ItemTally]

    @property
    def attempted(self) -> int:
        return self.counts[State.PASSED] + self.counts[State.FAILED]

    @property
    def trips_the_strong(self) -> bool:
        return self.strong_failed >= max(_FEWEST_TO_SUSPECT, self.strong / 2)

    @property
    def fails_unexplained(self) -> bool:
        return self.unexplained >= max(_FEWEST_TO_SUSPECT, self.attempted / 4)


@dataclass(frozen=True)
class _Sitting:
    """One student on one task, beside their automatic points for the other tasks."""

    student: Student
    progress: Progress
    elsewhere: float


def histogram(scored: Sequence[Result], max_score: float) -> list[Bin]:
    """Points before any late penalty. Extra credit counts in the last bin."""
    width = max(1, math.ceil(max_score / _MOST_BINS))
    last = int(round(max_score, 6) // width)
    counts: Counter[tuple[int, bool]] = Counter()
    for result in scored:
        place = int(round(result.points_so_far or 0, 6) // width)
        counts[min(max(place, 0), last), result.status is Status.GRADED] += 1
    return [Bin(i * width, counts[i, True], counts[i, False]) for i in range(last + 1)]


def tally_tasks(tasks: Sequence[Task], scored: Sequence[Result]) -> list[TaskTally]:
    sittings = defaultdict(list)
    for result in scored:
        # Written marks are left out: how far the marking has got must not decide who is strong.
        automatic = {each.task.id: each.points for each in result.tasks if not each.task.by_hand}
        total = sum(automatic.values())
        for progress in progress_of(result):
            elsewhere = round(total - automatic.get(progress.task.id, 0), 6)
            sittings[progress.task.id].append(_Sitting(result.student, progress, elsewhere))
    return [_tally(task, sittings[task.id]) for task in tasks]


def ranked(mistakes: Sequence[MistakeTally]) -> list[MistakeTally]:
    return sorted(mistakes, key=lambda mistake: -len(mistake.students))


def needs(found: Sequence[Result]) -> dict[str, dict[Student, list[str]]]:
    """Students and what to tell staff of them, by a status or by the kind of a note."""
    groups: dict[str, dict[Student, list[str]]] = defaultdict(lambda: defaultdict(list))
    for result in found:
        for kind, text in _reasons(result):
            groups[kind][result.student].append(text)
    return dict(groups)


def _reasons(result: Result) -> Iterator[tuple[str, str]]:
    if not result.tasks:
        yield result.status, result.problem
    yield from ((note.kind, note.text) for note in result.concerns)
    if result.tasks and result.record and result.record.confinement == "none":
        yield "unconfined", ""
    for each in result.tasks:
        if each.waiting and each.task.by_hand:
            yield Status.NEEDS_MARKING, ""


def _tally(task: Task, sittings: list[_Sitting]) -> TaskTally:
    marked = [s.progress.points for s in sittings if s.progress.state is not State.WAITING]
    unexplained = [s for s in sittings if s.progress.mistakes and not s.progress.named]
    strong = Counter(s.progress.state for s in _top_quarter(sittings) if not task.by_hand)
    return TaskTally(
        task,
        counts=Counter(s.progress.state for s in sittings),
        mean=sum(marked) / len(marked) if marked else None,
        named=_mistakes(task, [(s.student, v) for s in sittings for v in s.progress.named]),
        general=_mistakes(task, [(s.student, v) for s in unexplained for v in s.progress.mistakes]),
        unexplained=len(unexplained),
        strong=strong[State.PASSED] + strong[State.FAILED],
        strong_failed=strong[State.FAILED],
        items=_items(sittings),
    )


def _items(sittings: list[_Sitting]) -> list[ItemTally]:
    marks = [mark for sitting in sittings for mark in sitting.progress.items]
    given = Counter(item for item, is_given in marks if is_given)
    return [ItemTally(item, given[item], of) for item, of in Counter(m[0] for m in marks).items()]


def _top_quarter(sittings: list[_Sitting]) -> list[_Sitting]:
    """With all who tie for its last place, unless that is on no points at all."""
    best = sorted((s.elsewhere for s in sittings), reverse=True)[: math.ceil(len(sittings) / 4)]
    return [s for s in sittings if s.elsewhere > 0 and s.elsewhere >= best[-1]]


def _mistakes(task: Task, made: list[tuple[Student, Verdict]]) -> list[MistakeTally]:
    found: dict[str, MistakeTally] = {}
    for student, verdict in made:
        name = verdict.mistake
        found.setdefault(name, MistakeTally(task, name, verdict.hint, [])).students.append(student)
    return ranked(list(found.values()))
