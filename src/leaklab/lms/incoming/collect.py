"""Bring a download into submitted/."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbgrader import api

from leaklab.course.folder import Assignment
from leaklab.course.handed_in import is_clutter, is_notebook
from leaklab.course.origin import FILE, MEMBER, FileLabel, Lms, Origin, origins
from leaklab.course.time_zone import time_zone
from leaklab.errors import UserError
from leaklab.lms.identity import Person, names_agree
from leaklab.lms.incoming.attempt import Attempt, merged
from leaklab.lms.incoming.download import DownloadedFile, open_download
from leaklab.lms.incoming.filing import Outcome, file_submission
from leaklab.lms.incoming.gradescope import METADATA
from leaklab.lms.incoming.layouts import recognise
from leaklab.lms.incoming.student_ids import enrol, is_graded, take_back
from leaklab.lms.incoming.unpacking import unpack
from leaklab.lms.owners import Disagreement, Owners
from leaklab.lms.roster import Roster
from leaklab.lms.sheets import LmsSheet
from leaklab.reports.feedback import write_pages

_INDEXES = {(Lms.BRIGHTSPACE, "index.html"): "ignored", (Lms.GRADESCOPE, METADATA): "taken"}


@dataclass
class CollectReport:
    lms: Lms
    # Each file of the download is "taken", "not taken", "ignored" or "not understood".
    files: dict[DownloadedFile, str]
    students: dict[str, tuple[Outcome, Origin]] = field(default_factory=dict)  # by student id
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    refused: list[str] = field(default_factory=list)  # why, for each person or group


def collect(
    assignment: Assignment, path: Path, sheet: LmsSheet | None = None, *, force: bool = False
) -> CollectReport:
    """`force` takes work that looks older, or that looks like another assignment's."""
    course = assignment.course
    if assignment.submitted("any").resolve().is_relative_to(path.resolve()):
        raise UserError(f"{path} holds this course's submitted work. Give an LMS's download.")
    with open_download(path) as files, course.gradebook() as gradebook:
        roster, before = Roster(gradebook, course), origins(assignment)
        known = [person for person, _ in sheet.students] if sheet else roster.known.people.values()
        attempts, report = _read(path, files, assignment, {person.lms_id for person in known})
        if not force:
            _check_assignment(assignment, attempts, path)
        attempts = list(_credited(assignment, attempts, sheet, before, report))
        report.files |= {f: "taken" for each in attempts for f in each.files if not f.problem}
        with _unpacked(assignment, attempts) as folders:
            for id, remark in take_back(roster, assignment, attempts, before):
                report.remarks[id].append(remark)
            latest = {each.person.key: each for each in attempts}
            ids = enrol(roster, assignment, report.lms, (each.person for each in latest.values()))
            gradebook.db.commit()
            claimed = {*before, *ids.values()}
            for key, id in ids.items():
                outcome = file_submission(assignment, id, folders[key], force)
                report.students[id] = outcome, list(folders[key].values())[-1]
                report.remarks[id] += _remarks(
                    latest[key], len(folders[key]), outcome, before.get(id)
                )
                if namesake := roster.namesake(id, latest[key].person, claimed):
                    report.remarks[id].append(f"new, though the roster's {namesake} has this name")
        _update_feedback(gradebook, assignment, before)
    return report


def _update_feedback(
    gradebook: api.Gradebook, assignment: Assignment, before: Mapping[str, Origin]
) -> None:
    """A new extension or status changes a score with no new grading, which would rewrite pages."""
    changed = [
        id
        for id, new in origins(assignment).items()
        if (old := before.get(id, new)) != new
        and (old.is_damaged or (old.digest, old.time) == (new.digest, new.time))
    ]
    for handout in assignment.handouts:
        if with_pages := [id for id in changed if handout.feedback(id).is_file()]:
            write_pages(gradebook, handout, with_pages)


def _read(
    path: Path, files: list[DownloadedFile], assignment: Assignment, lms_ids: set[str]
) -> tuple[list[Attempt], CollectReport]:
    clutter = {file for file in files if any(map(is_clutter, file.path.parts))}
    parts = recognise([f for f in files if f.is_regular and f not in clutter], assignment, lms_ids)
    attempts = merged(part for part in parts if all(own.parts for own in part.files.values()))
    if not attempts:
        raise UserError(
            f"None of the {len(files)} file(s) in {path} is a student's work. Give an LMS's "
            "download, or a folder of STUDENT.ipynb files or of STUDENT/ folders."
        )
    lms = Lms(attempts[0].origin.lms)
    ignored = clutter | {file for part in parts for file in part.files}
    kinds = {file: "ignored" if file in ignored else "not understood" for file in files}
    kinds = {file: _INDEXES.get((lms, file.path.name), kind) for file, kind in kinds.items()}
    return attempts, CollectReport(lms, kinds | {f: "not taken" for a in attempts for f in a.files})


def _check_assignment(assignment: Assignment, attempts: list[Attempt], path: Path) -> None:
    """The wrong zip would replace a whole class's work. One student's wrong file is no sign."""
    paths = {file: own for each in attempts for file, own in each.files.items()}.values()
    names = Counter(own.name.casefold() for own in paths if is_notebook(own))
    ours = set(map(str.casefold, _notebook_names(assignment)))
    for other in assignment.course.assignments():
        alike = sum(names[name] for name in set(map(str.casefold, _notebook_names(other))) - ours)
        if alike > max(2, names.total() / 2):
            raise UserError(
                f"{path} looks like {other.name}: {alike} notebooks are named for it. "
                f"To collect it as {assignment.name} anyway, add --force."
            )


def _notebook_names(assignment: Assignment) -> list[str]:
    return [handout.source_path.name for handout in assignment.handouts]


def _credited(
    assignment: Assignment,
    attempts: list[Attempt],
    sheet: LmsSheet | None,
    before: Mapping[str, Origin],
    report: CollectReport,
) -> Iterator[Attempt]:
    """Add what the sheet says. A group's attempt is repeated for each member."""
    if sheet and report.lms is Lms.GRADESCOPE:
        yield from (replace(each, person=sheet.completed(each.person)) for each in attempts)
        return
    if sheet and sheet.lms is not report.lms:
        raise UserError(f"{sheet.path} is from {sheet.lms}, but the download is not.")
    # Without a worksheet, a group's members are still known from the last time.
    in_sheet = {MEMBER + person.key for person, _ in sheet.students} if sheet else set()
    members, graded = defaultdict(list), set()
    for id, origin in before.items():
        if origin.is_member and origin.key not in in_sheet:
            members[origin.prefix].append(Person(origin.key))
        elif origin.lms == Lms.MOODLE and not origin.is_member and is_graded(assignment, id):
            graded.add(origin.prefix)
    labels = [FileLabel(each.origin.key, each.name) for each in attempts]
    owners, zone = Owners(sheet, labels) if sheet else None, time_zone(assignment.course)
    is_anyone_listed = False
    for label, attempt in zip(labels, attempts):
        try:
            listed = owners.of(label) if owners else []
        except Disagreement as disagreement:
            report.refused.append(str(disagreement))
            continue
        is_anyone_listed |= bool(listed)
        for person in listed or members[attempt.origin.prefix] or [attempt.person]:
            origin = attempt.origin
            if sheet and listed and report.lms is Lms.MOODLE:
                origin = sheet.with_submission_details(origin, person.key, zone)
            if person.key.startswith(MEMBER):
                origin = replace(origin, group=origin.prefix)
                if listed and origin.prefix in graded:  # as one student, whose id must not change
                    yield replace(attempt, origin=origin)
                    break
            elif not person.name:  # under blind marking
                first, last = attempt.person.first_name, attempt.person.last_name
                person = replace(person, first_name=first, last_name=last)
            elif report.lms is Lms.CANVAS and not names_agree(label.name, person.name):
                origin = replace(origin, group=label.name)
            yield replace(attempt, person=person, origin=origin)
    if sheet and not (is_anyone_listed or report.refused):
        raise UserError(
            f"{sheet.path} lists nobody who is in the download. Give this assignment's own sheet."
        )


@contextmanager
def _unpacked(
    assignment: Assignment, attempts: list[Attempt]
) -> Iterator[dict[str, dict[Path, Origin]]]:
    """Folders by key. Everything is unpacked first, so that a damaged zip changes nothing."""
    top, notebooks = assignment.course.workroom / "collecting", _notebook_names(assignment)
    shutil.rmtree(top, ignore_errors=True)
    try:
        folders: dict[str, dict[Path, Origin]] = defaultdict(dict)
        for index, attempt in enumerate(attempts):
            folder = top / str(index)
            folders[attempt.person.key][folder] = unpack(attempt, folder, notebooks)
        yield folders
    finally:
        shutil.rmtree(top, ignore_errors=True)


def _remarks(attempt: Attempt, count: int, outcome: Outcome, old: Origin | None) -> Iterator[str]:
    origin, person = attempt.origin, attempt.person
    if origin.group and origin.lms == Lms.CANVAS:
        yield f"filed as {origin.group!r}; only {person.name} is credited"
    elif origin.group and origin.lms == Lms.MOODLE and not person.key.startswith(MEMBER):
        yield f"graded already, so it stands for all of {attempt.name}"
    elif origin.group:
        yield f"in {attempt.name or 'a group'}"
    if outcome == "replaced":
        yield "replaced; the earlier files are in replaced/"
        is_same_time = old and (old.time, old.group) == (origin.time, origin.group)
        if origin.lms == Lms.MOODLE and origin.time and is_same_time:
            yield "new files, but the same time: collect again with a fresh worksheet"
    if outcome == "older" and old and old.is_damaged:
        yield f"NOT taken: the work here differs, and its {FILE} is damaged (--force takes it)"
    elif outcome == "older":
        yield "NOT taken: older than the work already here (--force takes it)"
    if origin.late:
        yield "late"
    if origin.is_draft:
        yield "a draft: its score is held until you confirm it in `leaklab mark`"
    if count > 1:
        yield f"the latest of {count} attempts counts"
    problems = {(own.parts[0], f.problem) for f, own in attempt.files.items() if f.problem}
    yield from (f"NOT taken: {name} ({problem})" for name, problem in sorted(problems))
