"""Enter final scores in an LMS's own sheet, and say who did not get one."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, tzinfo

from leaklab.course.folder import Assignment
from leaklab.course.origin import MEMBER, Lms, Origin, origins
from leaklab.course.time_zone import time_zone
from leaklab.errors import UserError
from leaklab.lms.identity import Person
from leaklab.lms.outgoing.class_grades import ClassGrades
from leaklab.lms.outgoing.columns import canvas_assignments, find_column
from leaklab.lms.owners import Disagreement, Owners
from leaklab.lms.sheets import LmsSheet
from leaklab.scores.results import Standing
from leaklab.tables import Row, as_text, number, plain

Remarks = list[tuple[str, str]]  # who, and what happened to their grade


def assignments_for(
    sheet: LmsSheet, begun: list[Assignment], column: str | None
) -> list[Assignment]:
    """Which of the assignments to fill in. A Moodle worksheet is for just one."""
    if sheet.lms is Lms.MOODLE:
        # Moodle numbers students anew for each assignment. By address, any worksheet would fit.
        listed = {each.name: len(_listed(sheet, each)) for each in begun[0].course.assignments()}
        own = max(listed, key=listed.__getitem__)
        begun = [each for each in begun if listed[each.name] == listed[own]]
        if not begun:
            raise UserError(f"{sheet.path} is the worksheet of {own}, going by its numbers.")
    is_ambiguous = len(begun) > 1 and (column or sheet.lms is Lms.MOODLE)
    if is_ambiguous or len({find_column(sheet, each, column) for each in begun}) < len(begun):
        raise UserError(f"Name one assignment: {' or '.join(each.name for each in begun)}.")
    return begun


def update_from_worksheet(sheet: LmsSheet, assignment: Assignment) -> None:
    """Moodle may have granted an extension since the work was collected."""
    collected = origins(assignment) if sheet.lms is Lms.MOODLE else {}
    owners = Owners(sheet, {origin.label for origin in collected.values()})
    for id, old in collected.items():
        try:
            keys = _own_rows(owners, old) if old.lms == Lms.MOODLE else []
        except Disagreement:
            continue  # `fill` names them
        new = _updated(old, sheet, keys[0], time_zone(assignment.course)) if keys else old
        if new != old:
            new.write(assignment.submitted(id))


def _updated(old: Origin, sheet: LmsSheet, key: str, zone: tzinfo | None) -> Origin:
    """The sheet may be an old one, so it never takes an extension away."""
    new = sheet.with_submission_details(old, key, zone)
    if old.time and new.time and old.time != new.time:
        if old.time[:19] != new.time[:19]:  # the row is about another attempt
            return old
        # The time zone was set since. The time and the due date must be on the same clock.
        new = sheet.with_submission_details(old, key, datetime.fromisoformat(old.time).tzinfo)
    is_same_attempt = bool(old.time and new.time)
    if old.due > new.due or not new.time:
        new = replace(new, due=max(old.due, new.due), late=old.late)
    if old.has_unread_date and not (new.has_unread_date or new.due > old.due):
        new = replace(new, status=old.status, has_unread_date=True)
    is_draft = new.is_draft or (old.is_draft and not is_same_attempt)
    return replace(new, time=old.time, is_draft=is_draft)


def fill(sheet: LmsSheet, grades: ClassGrades, title: str | None = None) -> tuple[str, Remarks]:
    """Changes the sheet's rows. Returns a summary of what was entered, and remarks."""
    assignment = grades.assignment
    column, maximum = find_column(sheet, assignment, title)
    if not assignment.max_score:
        raise UserError(f"{assignment.name} is worth no points, so there is nothing to scale.")
    by_row, without_row = _match(sheet, grades)
    if not by_row:
        raise UserError(
            f"{sheet.path} lists nobody who handed in {assignment.name}. "
            "Collect the work first, and give the sheet for this class and assignment."
        )
    entered, remarks = 0, []
    for person, row in sheet.students:
        found, cell = by_row.get(person.key, []), row[column].strip()
        if not found:
            remark = "" if sheet.is_test_student(row) else "in the sheet, with no work here"
        elif len(found) > 1:
            remark = f"not filled: fits {' and '.join(each.student.id for each in found)}"
        elif (score := found[0].score) is None:
            is_draft = found[0].origin and found[0].origin.is_draft
            remark = f"not filled: {found[0].status}{' (a draft)' if is_draft else ''}"
        elif found[0].is_withheld:
            remark = "not filled: withheld until the due date"
        elif _is_outdated(sheet, person.key, found[0].origin):
            remark = "not filled: Moodle has a later submission. Collect and grade again"
        elif cell and number(cell) is None:
            remark = f"kept {cell}"
        elif plain(sheet.cell(row, "grade can be changed")) == "no":
            remark = "not filled: the grade is locked"
        else:
            remark = _enter(sheet, row, column, score / assignment.max_score * maximum, maximum)
            remark = "; ".join(filter(None, (remark, _kept_extension(sheet, person.key, found[0]))))
            entered += 1
        if remark:
            remarks.append((f"{person.name} ({person.key})".strip(), remark))
    # An English site would import 21,25 as 21. A decimal point is read in every language.
    for index in canvas_assignments(sheet) or [column]:
        for row in sheet.rows:
            if "," in row[index] and (grade := number(row[index])) is not None:
                is_grouped = "." in row[index]
                row[index] = f"{grade:.2f}" if is_grouped else row[index].replace(",", ".")
    where = f"{assignment.name} in {sheet.header[column]!r}, out of {maximum:g}"
    return f"{entered} grade(s) for {where}", remarks + without_row


def for_upload(sheet: LmsSheet) -> bytes:
    # Neither LMS imports a name, so this changes nothing there.
    for _, row in sheet.students:
        for index in sheet.name_columns:
            row[index] = as_text(row[index])
    is_refused = sheet.lms is Lms.CANVAS and sheet.separator == "\t"
    return (replace(sheet, separator=",") if is_refused else sheet).serialised()


def _listed(sheet: LmsSheet, assignment: Assignment) -> list[Origin]:
    """The assignment's work that came under one of the sheet's own ids."""
    collected = (origin for origin in origins(assignment).values() if origin.lms == sheet.lms)
    return [origin for origin in collected if origin.key.removeprefix(MEMBER) in sheet.by_key]


def _match(sheet: LmsSheet, grades: ClassGrades) -> tuple[dict[str, list[Standing]], Remarks]:
    """Whose work each row stands for, by the row's key; and who has no row, and why."""
    collected = (each.origin for each in grades.handed_in if each.origin)
    owners = Owners(sheet, {origin.label for origin in collected if origin.lms == sheet.lms})
    by_row, without_row = defaultdict(list), []
    for each in grades.handed_in:
        keys, why = [], "has work here, but no row of their own in the sheet"
        try:
            keys = _row_keys(owners, each)
        except Disagreement as disagreement:
            why = f"not filled: {disagreement}"
        for key in keys:
            by_row[key].append(each)
        if not keys:
            without_row.append((f"{each.student.name} ({each.student.id})", why))
    return by_row, without_row


def _row_keys(owners: Owners, standing: Standing) -> list[str]:
    origin, person = standing.origin, Person.in_roster(standing.student)
    # The LMS's own id decides: by address, another assignment's worksheet would match too.
    if origin and origin.lms == owners.sheet.lms:
        return _own_rows(owners, origin)
    if origin and origin.lms == Lms.GRADESCOPE:
        person = replace(person, logins=(*person.logins, *origin.logins))
        keys = owners.sheet.people.find_across(person)
    else:
        keys = owners.sheet.people.find(person)
    return keys if len(keys) == 1 else []


def _own_rows(owners: Owners, origin: Origin) -> list[str]:
    keys = (person.key for person in owners.of(origin.label))
    return [key.removeprefix(MEMBER) for key in keys if key == origin.key or not origin.is_member]


def _is_outdated(sheet: LmsSheet, key: str, origin: Origin | None) -> bool:
    if not (origin and origin.time and origin.lms == sheet.lms == Lms.MOODLE):
        return False
    return sheet.with_submission_details(origin, key, None).time[:19] > origin.time[:19]


def _kept_extension(sheet: LmsSheet, key: str, standing: Standing) -> str:
    origin = standing.origin
    if not (origin and origin.due and origin.lms == sheet.lms):
        return ""
    row = sheet.with_submission_details(origin, key, None)
    is_gone = row.time[:19] > row.due[:19] < origin.due[:19] and not row.has_unread_date
    advice = "keeps an extension that this sheet lacks. If it was withdrawn, collect with the sheet"
    return advice if is_gone else ""


def _enter(sheet: LmsSheet, row: Row, column: int, grade: float, maximum: float) -> str:
    grade, before, remarks = round(grade, 2), number(row[column]), []
    if sheet.lms is Lms.MOODLE and grade > maximum:
        remarks.append(f"{grade:g} cut to {maximum:g}, or Moodle would skip it")
        grade = maximum
    if before != grade:
        row[column] = f"{grade:.2f}"
        if before is not None:
            remarks.append(f"changed from {before:g} to {grade:g}")
        if sheet.lms is Lms.MOODLE and grade == 0:
            remarks.append("a grade of 0, which Moodle may skip: check it after the upload")
    return "; ".join(remarks)
