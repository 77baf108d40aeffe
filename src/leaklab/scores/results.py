"""Each student's status, late penalty and final score. Only `standings` decides them.

It joins three things that can change separately: the submitted files, the record of their last
grading, and the gradebook. A score counts only while all three agree.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache, cached_property

from nbgrader import api
from sqlalchemy import select

from leaklab.course.folder import Assignment, Handout
from leaklab.course.handed_in import digest_of, misplaced_beside, timestamp_of
from leaklab.course.origin import Origin
from leaklab.course.tasks import Task
from leaklab.errors import Unreadable
from leaklab.scores.gradebook import Entry, read_entries
from leaklab.scores.history import NO_MARK, ManualMark
from leaklab.scores.holds import (
    concerns_of,
    current_mark,
    is_hold,
    last_mark,
    open_notes,
    with_holds_placed,
)
from leaklab.scores.lateness import Lateness, LateRule
from leaklab.scores.record import GradingRecord, Note, Verdict, read_record
from leaklab.scores.submission_holds import forget_case_holds

_ARCHIVED = (
    "the score is out of date: the assignment has changed, and the submitted folder is no longer "
    "there to grade again"
)
_GONE = (
    "this work was graded, but its folder in submitted/ has been renamed or removed. Put it back "
    "to keep the score and the marks, or delete its folder in autograded/"
)


class Status(StrEnum):
    GRADED = "graded"  # the only status with a final score
    NEEDS_MARKING = "needs-marking"  # a written answer is not marked yet
    NEEDS_REVIEW = "needs-review"  # the score waits on a note; see `Result.concerns`
    UNREADABLE = "unreadable"  # see `Result.problem`
    NOT_GRADED = "not-graded"  # new, or it or its tests changed since it was graded
    MISSING = "missing"  # known to the course, and handed nothing in


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.first_name, self.last_name))) or self.id


@dataclass(frozen=True)
class TaskResult:
    task: Task
    points: float  # so far
    waiting: bool  # for a person, so `points` is not final
    overridden: bool  # a person has set the score of one of its tests
    verdicts: dict[str, Verdict]  # by a scored test's grade id; none for a written task
    attempted: bool
    comment: str  # the marker's
    mark: ManualMark = NO_MARK
    concerns: tuple[Note, ...] = ()
    is_gift: bool = False  # everyone gets its points

    @property
    def holds(self) -> list[Note]:
        return list(filter(is_hold, self.concerns))


@dataclass(frozen=True)
class Result:
    """One student's part of a `Standing`, for one notebook."""

    student: Student
    status: Status
    record: GradingRecord | None = None  # of the last grading, which may be out of date
    entry: Entry | None = None
    tasks: tuple[TaskResult, ...] = ()  # empty unless there are points
    concerns: tuple[Note, ...] = ()  # notes that still need a person
    late_penalty: float = 0.0
    problem: str = ""  # why there is no score, if grading again would not give one
    is_resubmitted: bool = False  # the files are not those that were graded
    adjustment: float = 0.0  # this notebook's share of the adjustment to the assignment's total
    adjustment_reason: str = ""
    due: datetime | None = None  # the student's own, with any extension; UTC, as in nbgrader

    @property
    def is_before_due(self) -> bool:
        """Until a due date is set and has passed, the student must see no withheld result."""
        return self.due is None or datetime.now(UTC) <= self.due.replace(tzinfo=UTC)

    @property
    def points_so_far(self) -> float | None:
        """Before any late penalty or adjustment. None for work that has no points at all."""
        return sum(task.points for task in self.tasks) if self.tasks else None

    @property
    def score_so_far(self) -> float:
        """After any late penalty and adjustment, whether or not it is final."""
        return max(0.0, (self.points_so_far or 0.0) - self.late_penalty + self.adjustment)

    @property
    def score(self) -> float | None:
        """The final score, or None if there is none yet."""
        return self.score_so_far if self.status is Status.GRADED else None

    def task(self, id: str) -> TaskResult | None:
        return self._by_id.get(id)

    @cached_property
    def _by_id(self) -> dict[str, TaskResult]:
        return {each.task.id: each for each in self.tasks}


@dataclass(frozen=True)
class Standing:
    """Where one student stands on a whole assignment. Each number is a sum over its notebooks."""

    student: Student
    results: tuple[Result, ...]  # in the order of `Assignment.handouts`
    lateness: Lateness
    origin: Origin | None

    @property
    def status(self) -> Status:
        """That of the notebook that is furthest from a final score."""
        return max((result.status for result in self.results), key=list(Status).index)

    @property
    def score_so_far(self) -> float:
        return sum(result.score_so_far for result in self.results)

    @property
    def score(self) -> float | None:
        return self.score_so_far if self.status is Status.GRADED else None

    @property
    def is_withheld(self) -> bool:
        """Whether the score would give away a result before a due date that has been set."""
        early = (result for result in self.results if result.due and result.is_before_due)
        return any(each.task.is_withheld for result in early for each in result.tasks)

    @property
    def points_so_far(self) -> float | None:
        points = [each.points_so_far for each in self.results if each.points_so_far is not None]
        return sum(points) if points else None

    @property
    def late_penalty(self) -> float:
        return sum(result.late_penalty for result in self.results)

    @property
    def adjustment(self) -> float:
        return sum(result.adjustment for result in self.results)

    @property
    def adjustment_reason(self) -> str:
        return self.results[0].adjustment_reason


def standings(
    gradebook: api.Gradebook, assignment: Assignment, only: str | None = None
) -> list[Standing]:
    """For each student whom the course knows, in order of id; or for the one student `only`."""
    forget_case_holds(gradebook)
    handouts, rule = assignment.handouts, LateRule(gradebook, assignment)
    entries = [read_entries(gradebook, each, None if only is None else [only]) for each in handouts]
    is_archived = cache(lambda: not assignment.course.matching("submitted", "*", assignment.name))
    found = []
    for student in students_of(gradebook, handouts[0], only):
        parts = [
            _result(handout, student, by_student.get(student.id), is_archived)
            for handout, by_student in zip(handouts, entries)
        ]
        origin = Origin.read(assignment.submitted(student.id))
        entry = next((part.entry for part in parts if part.tasks), None)
        time = entry.timestamp if entry else None
        lateness = rule.lateness(student.id, origin, time, is_graded=entry is not None)
        parts = [_with_penalty(part, rule, lateness) for part in parts]
        found.append(Standing(student, tuple(_share_adjustment(parts)), lateness, origin))
    return found


def results(gradebook: api.Gradebook, handout: Handout, only: str | None = None) -> list[Result]:
    """One notebook's part of `standings`."""
    index = [each.name for each in handout.assignment.handouts].index(handout.name)
    return [each.results[index] for each in standings(gradebook, handout.assignment, only)]


def as_last_graded(handout: Handout, result: Result) -> Result:
    """With the tasks of its last grading, even if that is out of date. Its status is unchanged.

    Markers work from this while a class is graded again. Each mark records which answer it is for.
    """
    record, entry = result.record, result.entry
    if result.tasks or record is None or entry is None or record.problem:
        return result
    holds = with_holds_placed(handout, replace(record, notes=entry.holds)).notes
    whole = open_notes(replace(record, notes=record.notes + holds), "", last_mark(entry, ""))
    tasks = tuple(_task_result(task, record, entry, bool(whole)) for task in handout.tasks)
    limits = (note for note in record.notes if note.kind == "limit")
    concerns = (*limits, *whole, *(note for each in tasks for note in each.concerns))
    result = replace(result, tasks=tasks, concerns=concerns)
    if entry.adjustment and handout.name == handout.assignment.handouts[0].name:
        points, reason = entry.adjustment.mark.points, entry.adjustment.mark.comment
        return replace(result, adjustment=points, adjustment_reason=reason) if points else result
    return result


def students_of(
    gradebook: api.Gradebook, handout: Handout, only: str | None = None
) -> list[Student]:
    row = api.Student
    query = select(row.id, row.first_name, row.last_name, row.email, row.lms_user_id)
    if only is not None:
        found = gradebook.db.execute(query.where(row.id == only)).first()
        return [Student(*found) if found else Student(only)]
    known = {
        id: Student(id) for id in handout.course.matching("submitted", "*", handout.assignment.name)
    }
    known |= {found.id: Student(*found) for found in gradebook.db.execute(query)}
    others = set(handout.course.matching("submitted", "*", ".")) - known.keys()
    known |= {id: Student(id) for id in others if _misplaced(handout, id)}
    left_out = handout.course.layout.student_id_exclude.split(",")
    return [known[id] for id in sorted(known) if id not in left_out]


def _result(
    handout: Handout, student: Student, entry: Entry | None, is_archived: Callable[[], bool]
) -> Result:
    record = read_record(handout.autograded(student.id))
    result = Result(student, Status.NOT_GRADED, record, entry)
    folder = handout.submitted(student.id)
    try:
        is_there = folder.is_dir()
        work = digest_of(folder) if is_there and record else ""
    except OSError as error:
        problem = f"the submitted folder cannot be read ({error.strerror})"
        return replace(result, status=Status.UNREADABLE, problem=problem)
    if record is None:
        if is_there:
            return result
        return replace(result, status=Status.MISSING, problem=_misplaced(handout, student.id))
    if is_there and record.work != work:
        return replace(result, is_resubmitted=True)
    if not is_there and not is_archived():
        return replace(result, status=Status.MISSING, problem=_GONE)
    # If the whole class's folders were archived, the last grading counts until the tests change.
    if record.edition != handout.edition:
        return result if is_there else replace(result, problem=_ARCHIVED)
    if record.problem:
        return replace(result, status=Status.UNREADABLE, problem=record.problem)
    if entry is None or not _agree(handout, student.id, record, entry):
        return result
    result = as_last_graded(handout, result)
    if any(map(is_hold, result.concerns)):
        return replace(result, status=Status.NEEDS_REVIEW)
    is_waiting = any(each.waiting for each in result.tasks)
    return replace(result, status=Status.NEEDS_MARKING if is_waiting else Status.GRADED)


def _misplaced(handout: Handout, student: str) -> str:
    """For a student with no submitted folder: names work that was put beside it by hand."""
    folder = handout.submitted(student)
    if folder.name == handout.assignment.name and (found := misplaced_beside(folder)):
        return (
            f"{folder.parent.name}/{found} is not in an assignment's folder. If it is the work "
            f"for this assignment, move the notebook to {folder.parent.name}/{folder.name}/"
        )
    return ""


def _agree(handout: Handout, student: str, record: GradingRecord, entry: Entry) -> bool:
    """Whether the gradebook holds this grading. A restored backup may hold an earlier one."""
    try:
        time = timestamp_of(handout.autograded(student).parent)
    except Unreadable:
        return False
    return time == entry.timestamp and all(
        id in entry.marks and id in record.scores and entry.marks[id].automatic == record.scores[id]
        for task in handout.tasks
        for id in task.points
    )


def _with_penalty(result: Result, rule: LateRule, lateness: Lateness) -> Result:
    result = replace(result, due=lateness.due)
    if (points := result.points_so_far) is None:
        return result
    id, late_by = result.student.id, lateness.late_by
    result = replace(result, late_penalty=rule.penalty(id, points, late_by))
    least_late = late_by - lateness.uncertainty
    if lateness.uncertainty and rule.penalty(id, points, least_late) < result.late_penalty:
        hold = Note("late", str(lateness.warning))
        return replace(result, status=Status.NEEDS_REVIEW, concerns=(*result.concerns, hold))
    return result


def _share_adjustment(parts: Sequence[Result]) -> Iterator[Result]:
    """The first notebook takes the adjustment. What would take it below 0 goes to the next."""
    left, reason = parts[0].adjustment, parts[0].adjustment_reason
    for part in parts:
        lowest = part.late_penalty - (part.points_so_far or 0.0)
        share = left if part is parts[-1] else max(left, lowest)
        left -= share
        yield replace(part, adjustment=share, adjustment_reason=reason)


def _task_result(task: Task, record: GradingRecord, entry: Entry, is_all_held: bool) -> TaskResult:
    mark = current_mark(task, record, entry)
    is_gift = task.id in entry.gifts
    concerns = tuple(concerns_of(task, record, mark))
    counted = NO_MARK if any(note.kind == "changed" for note in concerns) else mark
    scores = [counted.scores.get(id, record.scores.get(id)) for id in task.points]
    verdicts = {id: record.verdicts[id] for id in task.points if id in record.verdicts}
    waiting = None in scores or any(map(is_hold, concerns)) or (is_all_held and not task.by_hand)
    if task.by_hand:
        attempted = record.scores.get(task.id) is None
    else:
        attempted = None in scores or any(v.outcome != "not-attempted" for v in verdicts.values())
    earned = task.max_score if is_gift else sum(filter(None, scores), 0.0)
    return TaskResult(
        task,
        points=round(earned + sum(counted.extra.values()), 6),
        waiting=waiting and not is_gift,
        overridden=not task.by_hand
        and any(score != record.scores.get(id) for id, score in counted.scores.items()),
        verdicts=verdicts,
        attempted=attempted,
        comment=counted.comment if is_gift else mark.comment,
        mark=mark,
        concerns=() if is_gift else concerns,
        is_gift=is_gift,
    )
