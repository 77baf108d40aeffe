"""Move a student's latest attempt into submitted/, and keep every other one in replaced/."""

import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from leaklab.course.folder import Assignment
from leaklab.course.handed_in import digest_of
from leaklab.course.origin import Lms, Origin

# How the latest attempt compares with what was there. An older one is not taken.
Outcome = Literal["new", "replaced", "unchanged", "older"]


def file_submission(
    assignment: Assignment, student: str, attempts: dict[Path, Origin], force: bool
) -> Outcome:
    """`attempts` are unpacked folders, the latest last."""
    folder, archive = assignment.submitted(student), _archive(assignment, student)
    *earlier, latest = attempts
    new, old = attempts[latest], Origin.read(folder)
    archived = {origin.digest for each in archive.glob("*") if (origin := Origin.read(each))}
    outcome = _outcome(folder, old, new, archived, force)
    if old and old.is_damaged and not force:
        # Only the same files with the same time show that this download is the one to go by.
        outcome = "unchanged" if digest_of(latest) == digest_of(folder) else "older"
    kept = archived | {new.digest if outcome != "older" else "", old.digest if old else ""}
    for path in attempts if outcome == "older" else earlier:
        if attempts[path].digest not in kept:
            _move(path, _unused_folder(archive))
    if outcome == "new":
        _move(latest, folder)
    elif outcome == "replaced":
        _swap(latest, folder, _unused_folder(archive))
    elif outcome == "unchanged":
        _update_origin(folder, old, new)
    return outcome


def set_aside(assignment: Assignment, student: str) -> None:
    _move(assignment.submitted(student), _unused_folder(_archive(assignment, student)))


def _archive(assignment: Assignment, student: str) -> Path:
    return assignment.course.root / "replaced" / student / assignment.name


def _outcome(
    folder: Path, old: Origin | None, new: Origin, archived: set[str], force: bool
) -> Outcome:
    if not folder.exists():
        return "new"
    is_same = new.digest == (old.digest if old else digest_of(folder))
    # If the student has changed groups, the age of the work says nothing.
    if old and not force and not (new.group and new.group != old.group):
        order = _order(old, new)
        # If the LMS does not say which came first, go by earlier downloads and the files' dates.
        seems_older = not is_same and (new.digest in archived or new.saved < old.saved)
        if order < 0 or (order == 0 and seems_older):
            return "older"
    return "unchanged" if is_same else "replaced"


def _order(old: Origin, new: Origin) -> int:
    """By the LMS's own evidence: 1 if `new` came later, -1 if earlier, and 0 if there is none."""
    if old.lms == new.lms == Lms.GRADESCOPE:
        return 1 if new.file_id >= old.file_id else -1
    if old.time and new.time:
        # Without the zone, which may have been corrected in between.
        return (new.time[:19] > old.time[:19]) - (new.time[:19] < old.time[:19])
    if old.file_id and new.file_id:
        return (new.file_id > old.file_id) - (new.file_id < old.file_id)
    return 0


def _update_origin(folder: Path, old: Origin | None, new: Origin) -> None:
    """The same files may come with a new time, late mark or due date."""
    if old:
        new = replace(new, saved=max(old.saved, new.saved))
        if set(new.logins) < set(old.logins):  # this time, the download came without the sheet
            new = replace(new, logins=old.logins, group=new.group or old.group)
        if not (new.status or new.time) and (old.status or old.time):
            new = replace(new, status=old.status, has_unread_date=old.has_unread_date)
            new = replace(new, due=old.due, is_draft=old.is_draft, late=old.late)
        if old.time and not new.time:  # no worksheet, or one in another language
            new = replace(new, time=old.time, late=old.late, due=old.due)
    if old is None or old.time != new.time:
        new.write_timestamp(folder)
    if old != new:
        new.write(folder)


def _unused_folder(archive: Path) -> Path:
    return next(path for number in count(1) if not (path := archive / str(number)).exists())


def _swap(unpacked: Path, folder: Path, kept: Path) -> None:
    _move(folder, kept)
    try:
        _move(unpacked, folder)
    except BaseException:
        if not folder.exists():
            _move(kept, folder)
        raise


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
