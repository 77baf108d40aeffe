"""Enter final scores in an LMS's own sheet, and say who did not get one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from leaklab.course.folder import Assignment
from leaklab.errors import UserError
from leaklab.lms.origin import Origin, origins
from leaklab.lms.outgoing.columns import Column, find_column
from leaklab.lms.outgoing.grades import as_text
from leaklab.lms.roster import fold
from leaklab.lms.sheets import Row, Sheet, number, plain
from leaklab.lms.systems import Lms
from leaklab.scores.results import Status, Student
from leaklab.scores.totals import Total


@dataclass(frozen=True)
class Filled:
    assignment: str
    title: str  # of the column
    maximum: float
    entered: int
    remarks: list[tuple[str, str]]  # who, and what of them


def fill(
    sheet: Sheet, assignment: Assignment, found: Sequence[Total], title: str | None = None
) -> Filled:
    """Changes the sheet's rows in place."""
    column = find_column(sheet, assignment, title)
    if not assignment.max_score:
        raise UserError(f"{assignment.name} is worth no points, so there is nothing to scale.")
    owners = _owners(sheet, found, origins(assignment))
    if not owners:
        raise UserError(
            f"{sheet.path} lists nobody who handed in {assignment.name}. "
            "Give the sheet for this class and assignment."
        )
    entered, remarks = 0, []
    for person, row in sheet.students:
        who, results = f"{person.name} ({person.key})".strip(), owners.get(person.key, [])
        if not results:
            remark = "in the sheet, with no work here"
        elif len(results) > 1:
            remark = f"not filled: fits {' and '.join(r.student.id for r in results)}"
        elif (score := results[0].score) is None:
            remark = f"not filled: {results[0].status}"
        elif not (remark := _why_kept(sheet, row, column)):
            remark = _enter(sheet, row, column, score / assignment.max_score)
            entered += 1
        if remark:
            remarks.append((who, remark))
        # Neither LMS imports a name, so this changes nothing there.
        for index in sheet.name_columns:
            row[index] = as_text(row[index])
    matched = {result.student.id for results in owners.values() for result in results}
    remarks += [
        (
            f"{r.student.name} ({r.student.id})",
            "has work here, but no row of their own in the sheet",
        )
        for r in found
        if r.status is not Status.MISSING and r.student.id not in matched
    ]
    return Filled(assignment.name, sheet.header[column.index], column.maximum, entered, remarks)


def _owners(
    sheet: Sheet, found: Sequence[Total], collected: dict[str, Origin]
) -> dict[str, list[Total]]:
    """Whose work each row stands for, by the row's key."""
    keys, by_handle = {person.key for person, _ in sheet.students}, defaultdict(set)
    for person, _ in sheet.students:
        for handle in person.handles + [person.key] * (sheet.lms is Lms.CANVAS):
            by_handle[fold(handle)].add(person.key)
    owners = defaultdict(list)
    for result in found:
        student, origin = result.student, collected.get(result.student.id)
        # An LMS's own id is final: by address, another assignment's worksheet would match too.
        if origin and origin.lms == sheet.lms:
            fits = {origin.key} & keys
        elif sheet.lms is Lms.CANVAS and student.lms_user_id:
            fits = {student.lms_user_id} & keys
        else:
            fits = {key for name in _known_as(student) for key in by_handle[fold(name)]}
        if len(fits) == 1 and result.status is not Status.MISSING:
            owners[fits.pop()].append(result)
    return owners


def _known_as(student: Student) -> list[str]:
    return [student.id, student.email] if student.email else [student.id]


def _why_kept(sheet: Sheet, row: Row, column: Column) -> str:
    cell = row[column.index].strip()
    if cell and number(cell) is None:
        return f"kept {cell}"
    if plain(sheet.cell(row, "grade can be changed")) == "no":
        return "not filled: the grade is locked"
    return ""


def _enter(sheet: Sheet, row: Row, column: Column, fraction: float) -> str:
    grade, remarks = round(fraction * column.maximum, 2), []
    if sheet.lms is Lms.MOODLE and grade > column.maximum:
        remarks.append(f"{grade:g} cut to {column.maximum:g}, or Moodle would skip it")
        grade = column.maximum
    before = number(row[column.index])
    if before != grade:
        row[column.index] = f"{grade:.2f}".replace(".", column.decimal_mark)
        if before is not None:
            remarks.append(f"changed from {before:g} to {grade:g}")
    return "; ".join(remarks)
