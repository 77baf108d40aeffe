"""Where each student stands on an assignment. Grading, feedback, reports and exports all ask here.

It joins three things that can each change alone: the submitted files, the record of their last
grading, and the gradebook. A score counts only while all three agree.
"""

import json
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select

from leaklab.course.folder import Handout
from leaklab.course.handed_in import digest_of
from leaklab.course.tasks import Task
from leaklab.scores.gradebook import Entry, Mark, read_entries
from leaklab.scores.holds import is_open
from leaklab.scores.record import GradingRecord, Note, Verdict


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


@dataclass(frozen=True)
class Result:
    student: Student
    status: Status
    record: GradingRecord | None = None  # of the last grading, which may be out of date
    entry: Entry | None = None
    tasks: tuple[TaskResult, ...] = ()  # empty unless there are points
    concerns: tuple[Note, ...] = ()  # notes that still need a person
    late_penalty: float = 0.0

    @property
    def problem(self) -> str:
        return self.record.problem if self.record and self.status is Status.UNREADABLE else ""

    @property
    def points_so_far(self) -> float | None:
        """Before any late penalty. None for work that has no points at all."""
        return sum(task.points for task in self.tasks) if self.tasks else None

    @property
    def score(self) -> float | None:
        """The final score, after any late penalty."""
        if self.status is not Status.GRADED:
            return None
        return (self.points_so_far or 0.0) - self.late_penalty


def results(gradebook: api.Gradebook, handout: Handout, only: str | None = None) -> list[Result]:
    """A result for each student whom the course knows, by id; or for the one student `only`."""
    entries = read_entries(gradebook, handout, only)
    penalties = AssignLatePenalties(config=handout.course.config)
    penalties.init_plugin()
    found = []
    for student in _students(gradebook, handout, only):
        result = _result(handout, student, entries.get(student.id))
        late = result.entry.seconds_late if result.entry else 0.0
        if late > 0 and (points := result.points_so_far) is not None:
            asked = penalties.plugin_inst.late_submission_penalty(student.id, points, late)
            result = replace(result, late_penalty=max(0.0, min(asked or 0.0, points)))
        found.append(result)
    return found


def read_record(path: Path) -> GradingRecord | None:
    """The record in an autograded notebook, if there is a whole one."""
    try:
        return GradingRecord.of(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def _students(gradebook: api.Gradebook, handout: Handout, only: str | None) -> list[Student]:
    row = api.Student
    query = select(row.id, row.first_name, row.last_name, row.email, row.lms_user_id)
    if only is not None:
        found = gradebook.db.execute(query.where(row.id == only)).first()
        return [Student(*found) if found else Student(only)]
    known = {
        id: Student(id) for id in handout.course.matching("submitted", "*", handout.assignment.name)
    }
    known |= {found.id: Student(*found) for found in gradebook.db.execute(query)}
    left_out = handout.course.layout.student_id_exclude.split(",")
    return [known[id] for id in sorted(known) if id not in left_out]


def _result(handout: Handout, student: Student, entry: Entry | None) -> Result:
    folder, record = (
        handout.submitted(student.id),
        read_record(handout.autograded(student.id)),
    )
    result = Result(student, Status.NOT_GRADED, record, entry)
    if record is None:
        return result if folder.is_dir() else replace(result, status=Status.MISSING)
    # With the submitted folder archived away, the last grading stands.
    if folder.is_dir() and (record.work, record.edition) != (digest_of(folder), handout.edition):
        return result
    if record.problem:
        return replace(result, status=Status.UNREADABLE)
    if entry is None or record.scores != {id: mark.automatic for id, mark in entry.marks.items()}:
        return result

    concerns = tuple(note for note in record.notes if is_open(note, entry))
    held: dict[str, str] = {note.grade: note.kind for note in concerns if note.kind != "override"}
    tasks = tuple(_task_result(task, record, entry, held) for task in handout.tasks)
    if held.keys() - {""}:
        status = Status.NEEDS_REVIEW
    else:
        status = Status.NEEDS_MARKING if any(task.waiting for task in tasks) else Status.GRADED
    return replace(result, status=status, tasks=tasks, concerns=concerns)


def _task_result(
    task: Task, record: GradingRecord, entry: Entry, held: dict[str, str]
) -> TaskResult:
    marks = {id: entry.marks[id] for id in task.points if id in entry.marks}
    verdicts = {id: record.verdicts[id] for id in marks if id in record.verdicts}
    scores = [_score(mark, outdated=held.get(id) == "changed") for id, mark in marks.items()]
    if task.by_hand:
        attempted = record.scores.get(task.id) is None
    else:
        attempted = any(verdict.outcome != "not-attempted" for verdict in verdicts.values())
    return TaskResult(
        task,
        points=sum(filter(None, scores), 0.0),
        waiting=None in scores or not held.keys().isdisjoint(marks),
        overridden=any(marks[id].by_hand not in (None, marks[id].automatic) for id in verdicts),
        verdicts=verdicts,
        attempted=attempted,
        comment=entry.comments.get(task.id, ""),
    )


def _score(mark: Mark, *, outdated: bool) -> float | None:
    if outdated:
        return mark.automatic
    score = mark.automatic if mark.by_hand is None else mark.by_hand
    return None if score is None else score + (mark.extra_credit or 0.0)
