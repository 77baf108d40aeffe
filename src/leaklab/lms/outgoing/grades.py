"""The table of grades, which `leaklab export` and `nbgrader export` both write."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from leaklab.course.folder import Assignment, Course
from leaklab.errors import UserError
from leaklab.files import write_atomically
from leaklab.lms.origin import origins
from leaklab.scores.results import Result
from leaklab.scores.saving import save_penalties
from leaklab.scores.totals import Total, totals

DEFAULT_FILE = "grades.csv"
COLUMNS = (
    "student_id assignment status score max_score points_so_far late_submission_penalty late "
    "timestamp last_name first_name email lms_user_id note"
).split()

Totals = Sequence[tuple[Assignment, Sequence[Total]]]


class GradesExport(ExportPlugin):
    """Gives `nbgrader export` the table of `leaklab export`."""

    def export(self, gradebook: Gradebook) -> None:
        course, path = Course(self.parent.coursedir, self.config), Path(self.to or DEFAULT_FILE)
        wanted = set(map(str, self.student))
        try:
            with course.locked():
                by_assignment = [
                    (each, [r for r in totals(gradebook, each) if _is_among(r, wanted)])
                    for each in course.released(list(map(str, self.assignment)))
                ]
                save_penalties(gradebook, results_in(by_assignment))
            if unknown := wanted - {r.student.id for _, found in by_assignment for r in found}:
                raise UserError(f"There is no student {min(unknown)!r}.")
            write_grades(path, by_assignment)
        except (UserError, OSError) as error:
            self.parent.fail("%s", error)
        self.log.info("Exported grades to %s", path)


def write_grades(path: Path, by_assignment: Totals) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give --to the name of a file.")
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for assignment, found in by_assignment:
        writer.writerows(_rows(assignment, found))
    write_atomically(path, text.getvalue().encode(errors="replace"))


def results_in(by_assignment: Totals) -> Iterator[Result]:
    return (result for _, found in by_assignment for total in found for result in total.results)


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _is_among(result: Total, students: set[str]) -> bool:
    return not students or result.student.id in students


def _rows(assignment: Assignment, found: Sequence[Total]) -> Iterator[Mapping[str, str]]:
    marked_late = {id for id, origin in origins(assignment).items() if origin.late}
    for result in found:
        student, entry = result.student, next((r.entry for r in result.results if r.tasks), None)
        notes = [
            text for r in result.results for text in (r.problem, *(n.text for n in r.concerns))
        ]
        texts = {
            "student_id": student.id,
            "assignment": assignment.name,
            "status": result.status,
            "late": "yes" if student.id in marked_late or (entry and entry.seconds_late) else "",
            "timestamp": f"{entry.timestamp} UTC" if entry and entry.timestamp else "",
            "last_name": student.last_name,
            "first_name": student.first_name,
            "email": student.email,
            "lms_user_id": student.lms_user_id,
            "note": " ".join(filter(None, notes)),
        }
        numbers = {
            "score": result.score,
            "max_score": assignment.max_score,
            "points_so_far": result.points_so_far,
            "late_submission_penalty": result.late_penalty if entry else None,
        }
        yield {
            **{name: as_text(" ".join(text.splitlines())) for name, text in texts.items() if text},
            **{name: str(round(float(n), 4)) for name, n in numbers.items() if n is not None},
        }
