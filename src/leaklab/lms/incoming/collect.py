"""Bring a download into submitted/, keeping whatever it replaces."""

import re
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import count
from pathlib import Path

from leaklab.course.folder import Assignment
from leaklab.course.handed_in import digest_of, is_notebook
from leaklab.errors import UserError
from leaklab.lms.incoming.download import open_download
from leaklab.lms.incoming.layouts import Sorted, Upload, sort_files
from leaklab.lms.incoming.staging import stage, write_timestamp
from leaklab.lms.origin import Origin
from leaklab.lms.roster import Person, enrol
from leaklab.lms.sheets import Sheet, read_sheet
from leaklab.lms.systems import Lms
from leaklab.lms.times import read_time, time_zone


class Change(StrEnum):
    NEW = "new"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    OLDER = "older"  # than what was collected before, which stays


@dataclass(frozen=True)
class Arrival:
    student: str
    change: Change
    origin: Origin  # of the latest attempt in the download
    remarks: list[str]


@dataclass(frozen=True)
class Collected:
    files: Sorted
    arrivals: list[Arrival]
    zone: str


@dataclass(frozen=True)
class _Staged:
    folder: Path
    origin: Origin


def collect(
    assignment: Assignment, path: Path, worksheet: Path | None = None, *, force: bool = False
) -> Collected:
    """`force` takes work that looks older, or looks like another assignment's."""
    course = assignment.course
    if assignment.submitted("any").resolve().is_relative_to(path.resolve()):
        raise UserError(f"{path} holds this course's submitted work. Give an LMS's download.")
    zone, sheet = time_zone(course), read_sheet(worksheet) if worksheet else None
    with open_download(path) as found, course.locked():
        files = sort_files(found, assignment)
        if not files.uploads:
            raise UserError(
                f"None of the {len(found)} file(s) in {path} is a student's work. Give an LMS's "
                "download, or a folder of STUDENT.ipynb files or of STUDENT/ folders."
            )
        if not force:
            _check_assignment(assignment, files.uploads, path)
        people, uploads = _with_sheet(files, sheet)
        room = course.workroom / "collecting"
        shutil.rmtree(room, ignore_errors=True)
        try:
            # Everything is unpacked first, so that a damaged zip changes nothing.
            staged = defaultdict(list)
            for index, attempt in enumerate(_attempts(uploads)):
                folder = room / str(index)
                origin = stage(
                    folder, files.lms, attempt, assignment.handouts[0].source_path.name, zone
                )
                staged[origin.key].append(_Staged(folder, origin))
            with course.gradebook() as gradebook:
                ids = enrol(gradebook, assignment, files.lms, people)
            arrivals = [_place(assignment, ids[key], each, force) for key, each in staged.items()]
        finally:
            shutil.rmtree(room, ignore_errors=True)
    return Collected(files, sorted(arrivals, key=lambda arrival: arrival.student), zone.key)


def _check_assignment(assignment: Assignment, uploads: list[Upload], path: Path) -> None:
    """The wrong zip would replace a whole class's work. One student's wrong file is no sign."""
    names = Counter(upload.path.name.casefold() for upload in uploads if is_notebook(upload.path))
    own = {handout.name for handout in assignment.handouts}
    for other in assignment.course.handouts():
        alike = names[other.source_path.name.casefold()]
        if other.name not in own and alike > max(2, names.total() / 2):
            raise UserError(
                f"{path} looks like {other.label}: {alike} notebooks are {other.source_path.name}. "
                f"To collect it as {assignment.name} all the same, add --force."
            )


def _with_sheet(files: Sorted, sheet: Sheet | None) -> tuple[list[Person], list[Upload]]:
    """Who is in the download, and their files with any time and late mark from the sheet."""
    people = {upload.key: Person(upload.key, upload.name) for upload in files.uploads}
    if sheet is None:
        return list(people.values()), files.uploads
    if sheet.lms is not files.lms:
        raise UserError(f"{sheet.path} is from {sheet.lms}, but the download is not.")
    listed = {person.key: (person, row) for person, row in sheet.students if person.key in people}
    if not listed:
        raise UserError(
            f"{sheet.path} lists nobody who is in the download. Give this assignment's own sheet."
        )
    uploads = []
    for upload in files.uploads:
        if upload.key in listed:
            person, row = listed[upload.key]
            people[upload.key] = replace(person, name=person.name or upload.name)
            time = read_time(sheet.cell(row, "last modified (submission)"))
            late = bool(re.search(r"\blate\b", sheet.cell(row, "status"), re.IGNORECASE))
            upload = replace(upload, time=time, late=upload.late or late)
        uploads.append(upload)
    return list(people.values()), uploads


def _attempts(uploads: list[Upload]) -> list[list[Upload]]:
    """Files by student and time, the earliest first. With a time unread, there is no order."""
    undated = {upload.key for upload in uploads if upload.time is None}
    attempts = defaultdict(list)
    for upload in uploads:
        time = upload.time if upload.time and upload.key not in undated else datetime.min
        attempts[upload.key, time].append(upload)
    return [attempts[each] for each in sorted(attempts)]


def _place(assignment: Assignment, student: str, attempts: list[_Staged], force: bool) -> Arrival:
    *earlier, latest = attempts
    folder = assignment.submitted(student)
    shelf = assignment.course.root / "replaced" / student / assignment.name
    new, old = latest.origin, Origin.read(folder)
    shelved = {origin.digest for each in shelf.glob("*") if (origin := Origin.read(each))}
    change = _change(folder, old, new, shelved, force)
    kept = shelved | {new.digest if change is not Change.OLDER else "", old.digest if old else ""}
    for attempt in attempts if change is Change.OLDER else earlier:
        if attempt.origin.digest not in kept:
            _move(attempt.folder, _next_place(shelf))
    if change is Change.NEW:
        _move(latest.folder, folder)
    elif change is Change.REPLACED:
        _swap(latest.folder, folder, _next_place(shelf))
    elif change is Change.UNCHANGED:
        _refresh(folder, old, new)

    remarks = [f"the latest of {len(attempts)} attempts counts"] if earlier else []
    if new.lms == Lms.MOODLE and change is Change.REPLACED and old and "" != old.time == new.time:
        remarks.append("new files, but the same time: collect again with a fresh worksheet")
    return Arrival(student, change, new, remarks)


def _change(
    folder: Path, old: Origin | None, new: Origin, shelved: set[str], force: bool
) -> Change:
    if not folder.exists():
        return Change.NEW
    order = _order(old, new) if old and not force else 0
    if order < 0:
        return Change.OLDER
    if new.digest == (old.digest if old else digest_of(folder)):
        return Change.UNCHANGED
    # The LMS does not say which came first, so go by what was seen before, and the files' dates.
    if old and not (force or order) and (new.digest in shelved or new.saved < old.saved):
        return Change.OLDER
    return Change.REPLACED


def _order(old: Origin, new: Origin) -> int:
    """By the LMS's own evidence: 1 if `new` came later, -1 if earlier, and 0 if it is silent."""
    if old.time and new.time:
        # Without the zone, which may have been corrected in between.
        return (new.time[:19] > old.time[:19]) - (new.time[:19] < old.time[:19])
    if old.file_id and new.file_id:
        return (new.file_id > old.file_id) - (new.file_id < old.file_id)
    return 0


def _refresh(folder: Path, old: Origin | None, new: Origin) -> None:
    """The same files may come with a new time or late mark."""
    if old:
        new = replace(new, saved=max(old.saved, new.saved))
        if old.time and not new.time:  # Moodle's download, this time without its worksheet
            new = replace(new, time=old.time, late=old.late)
    if old is None or old.time != new.time:
        write_timestamp(folder, new)
    if old != new:
        new.write(folder)


def _next_place(shelf: Path) -> Path:
    return next(place for number in count(1) if not (place := shelf / str(number)).exists())


def _swap(staged: Path, folder: Path, kept: Path) -> None:
    _move(folder, kept)
    try:
        _move(staged, folder)
    except BaseException:
        if not folder.exists():
            _move(kept, folder)
        raise


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
