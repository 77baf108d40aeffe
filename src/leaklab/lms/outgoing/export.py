"""Write what goes back to an LMS: the table of grades, its own sheet, and feedback."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from leaklab.course.folder import Course
from leaklab.errors import UserError
from leaklab.files import write_atomically
from leaklab.lms.origin import origins
from leaklab.lms.outgoing.feedback import Packed, pack_feedback
from leaklab.lms.outgoing.fill import Filled, fill
from leaklab.lms.outgoing.grades import DEFAULT_FILE, Totals, results_in, write_grades
from leaklab.lms.sheets import Sheet, read_sheet
from leaklab.lms.systems import Lms
from leaklab.scores.results import Status
from leaklab.scores.saving import save_penalties
from leaklab.scores.totals import totals


@dataclass(frozen=True)
class Exported:
    table: Path
    by_assignment: Totals
    sheet: Path | None  # the filled copy
    filled: list[Filled]
    packed: list[Packed]


def export(
    course: Course,
    names: Sequence[str] = (),
    *,
    to: Path | None = None,
    sheet: Path | None = None,
    column: str | None = None,
    feedback_zip: bool = False,
) -> Exported:
    if column and not sheet:
        raise UserError("--column names a column of the LMS's sheet, so it needs --sheet.")
    table, given = to or Path(DEFAULT_FILE), read_sheet(sheet) if sheet else None
    with course.locked():
        assignments = course.released(names)
        with course.gradebook() as gradebook:
            by_assignment = [(each, totals(gradebook, each)) for each in assignments]
            save_penalties(gradebook, results_in(by_assignment))
        begun: Totals = [
            (each, found)
            for each, found in by_assignment
            if names or any(result.status is not Status.MISSING for result in found)
        ]
        copy, filled = None, []
        if given:
            begun = _belonging(given, begun, column)
            filled = [fill(given, each, found, column) for each, found in begun]
            if len({each.title for each in filled}) < len(filled):
                raise _name_one(begun)
            stem = begun[0][0].name if len(begun) == 1 else "all"
            copy = course.root / "uploads" / f"{stem}-grades.csv"
            if len({path.resolve() for path in (given.path, table, copy)}) < 3:
                raise UserError(f"Export writes {table} and {copy}. Give your sheet another name.")
            write_atomically(copy, given.serialised())
        write_grades(table, by_assignment)
        packed = [pack_feedback(*each) for each in begun if given or feedback_zip]
    return Exported(table, by_assignment, copy, filled, packed)


def _belonging(sheet: Sheet, begun: Totals, column: str | None) -> Totals:
    """The assignments to fill in. A Moodle worksheet is for just one."""
    if not begun:
        raise UserError("No work has been collected, so there is nothing to fill in.")
    if sheet.lms is Lms.MOODLE and len(begun) > 1:
        listed = {(Lms.MOODLE, person.key) for person, _ in sheet.students}
        begun = [
            (each, found)
            for each, found in begun
            if any((origin.lms, origin.key) in listed for origin in origins(each).values())
        ] or begun
    if len(begun) > 1 and (column or sheet.lms is Lms.MOODLE):
        raise _name_one(begun)
    return begun


def _name_one(begun: Totals) -> UserError:
    return UserError(f"Name one assignment: {' or '.join(each.name for each, _ in begun)}.")
