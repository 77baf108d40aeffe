"""Holds that do not come from grading: from what the LMS said, or for another student's case.

They depend on the LMS, the roster and the rest of the class, so they are worked out on reading.
"""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from nbgrader import api
from sqlalchemy import select

from leaklab.course.case_ids import Sender, case_holds
from leaklab.course.folder import Handout
from leaklab.course.origin import FILE, Origin
from leaklab.scores.lateness import LateRule
from leaklab.scores.record import Note, read_record

_DAMAGED = (
    f"The submission's {FILE} is damaged, so its owner, lateness and extension are unknown. "
    "Collect the same download again, with its sheet. Or check them in the LMS, and confirm."
)
_DRAFT = "Moodle lists this work as a draft: the student uploaded it, but did not submit it."
_UNREAD_DATE = (
    "This work looks late, but Moodle's worksheet has a date that could not be read. If it is an "
    "extension, enter it with `leaklab due --student`. If not, confirm the score, with its penalty."
)


def submission_holds(
    gradebook: api.Gradebook, handout: Handout, student: str, time: datetime | None
) -> Iterator[Note]:
    origin = Origin.read(handout.submitted(student))
    if origin and origin.is_damaged:
        yield Note("trouble", _DAMAGED)
    if origin and origin.is_draft:
        yield Note("draft", _DRAFT, evidence=origin.status)
    if origin and origin.has_unread_date and time:
        rule = LateRule(gradebook, handout.assignment)
        late_by = rule.lateness(student, origin, time, is_graded=True).late_by
        if rule.penalty(student, handout.assignment.max_score, late_by):
            yield Note("late", _UNREAD_DATE, evidence=origin.status)
    # Reading the whole class once for each student would be too slow.
    known = gradebook.db.info.setdefault(__name__, {})
    if handout.source_path not in known:
        known[handout.source_path] = case_holds(_senders(gradebook, handout))
    if reason := known[handout.source_path].get(student):
        yield Note("case", reason)


def forget_case_holds(gradebook: api.Gradebook) -> None:
    """The next question reads the class again."""
    gradebook.db.info.pop(__name__, None)


def _senders(gradebook: api.Gradebook, handout: Handout) -> Iterator[Sender]:
    if not (handout.assignment.source_folder / "private" / "cases").is_dir():
        return
    handed_in = set(handout.course.matching("submitted", "*", handout.assignment.name))
    row = api.Student
    for id, email, lms_id in gradebook.db.execute(select(row.id, row.email, row.lms_user_id)):
        path = handout.autograded(id)
        if id not in handed_in or not path.is_file():
            yield Sender(id, (email, lms_id), attempted=False)
            continue
        facts, origin = path.stat(), Origin.read(handout.submitted(id))
        typed, attempted = _typed_ids(path, (facts.st_ino, facts.st_mtime_ns, facts.st_size))
        logins, group = (origin.logins, origin.group) if origin else ([], "")
        yield Sender(id, (email, lms_id, *logins), typed, attempted, group)


@lru_cache(maxsize=10_000)
def _typed_ids(notebook: Path, version: tuple[int, ...]) -> tuple[dict[str, str], bool]:
    """The cases by typed id, and whether any task is answered. `version` is for the cache."""
    record = read_record(notebook)
    if record is None:
        return {}, False
    is_tried = any(verdict.outcome != "not-attempted" for verdict in record.verdicts.values())
    return record.cases, is_tried or None in record.scores.values()
