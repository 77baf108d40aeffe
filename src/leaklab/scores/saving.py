"""Save a grading: scores to the gradebook first, then the notebook that vouches for them.

Work counts as graded only when the two agree, so a run that dies between them is simply redone.
Nothing here clears a mark or a comment made by hand.
"""

from collections.abc import Iterable

from nbgrader import api
from sqlalchemy import bindparam, insert, select, update

from leaklab.course.folder import Handout
from leaklab.course.handed_in import copy_receipts, timestamp_of
from leaklab.files import write_atomically
from leaklab.scores.gradebook import Entry, read_entries
from leaklab.scores.holds import waiting_grades
from leaklab.scores.record import GradingRecord
from leaklab.scores.results import Result


class Saver:
    """Writes one assignment's scores, in one transaction a student."""

    def __init__(self, gradebook: api.Gradebook, handout: Handout) -> None:
        self.gradebook, self.handout = gradebook, handout
        notebook = handout.row_in(gradebook)
        self._ids = {"notebook": notebook.id, "assignment": notebook.assignment_id}
        self._graded = {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells}
        self._commented = {c.name: c.id for c in notebook.solution_cells + notebook.task_cells}

    def entry(self, student: str) -> Entry | None:
        """Read afresh, since a marker may be at work while we grade."""
        row = api.SubmittedAssignment
        query = select(row.id).filter_by(assignment_id=self._ids["assignment"], student_id=student)
        if self.gradebook.db.scalar(query) is None:
            return None
        return read_entries(self.gradebook, self.handout, student).get(student)

    def save_scores(
        self, student: str, record: GradingRecord, before: GradingRecord | None, entry: Entry | None
    ) -> None:
        session = self.gradebook.db.connection()
        if session.scalar(select(api.Student.id).filter_by(id=student)) is None:
            session.execute(insert(api.Student), {"id": student})
        if entry or not record.problem:
            owner = entry.notebook_id if entry else self._add_submission(student)
            waiting = waiting_grades(record, before, entry)
            grades = [
                {"cell": cell, "score": record.scores.get(id), "waits": id in waiting}
                for id, cell in self._graded.items()
            ]
            grade = update(api.Grade).filter_by(notebook_id=owner, cell_id=bindparam("cell"))
            values: dict[str, object] = {
                "auto_score": bindparam("score"),
                "needs_manual_grade": bindparam("waits"),
            }
            session.execute(grade.values(values), grades)
            if not record.problem:
                when = update(api.SubmittedAssignment).filter_by(
                    assignment_id=self._ids["assignment"], student_id=student
                )
                session.execute(
                    when.values(timestamp=timestamp_of(self.handout.submitted(student)))
                )
        self.gradebook.db.commit()

    def save_notebook(self, student: str, notebook: bytes) -> None:
        path = self.handout.autograded(student)
        copy_receipts(self.handout.submitted(student), path.parent)
        write_atomically(path, notebook)

    def _add_submission(self, student: str) -> str:
        """The rows of Gradebook.add_submission, without its commit or its object for each row."""
        session = self.gradebook.db.connection()
        submission, owner = api.new_uuid(), api.new_uuid()
        session.execute(
            insert(api.SubmittedAssignment),
            {"id": submission, "assignment_id": self._ids["assignment"], "student_id": student},
        )
        session.execute(
            insert(api.SubmittedNotebook),
            {"id": owner, "assignment_id": submission, "notebook_id": self._ids["notebook"]},
        )
        for table, cells in ((api.Grade, self._graded), (api.Comment, self._commented)):
            if rows := [{"notebook_id": owner, "cell_id": cell} for cell in cells.values()]:
                session.execute(insert(table), rows)
        return owner


def save_penalties(gradebook: api.Gradebook, found: Iterable[Result]) -> None:
    """nbgrader sets a penalty only as it autogrades, before written marks and most extensions."""
    for result in found:
        entry, notebook = result.entry, api.SubmittedNotebook
        if entry and result.tasks and result.late_penalty != (entry.late_penalty or 0.0):
            row = update(notebook).where(notebook.id == entry.notebook_id)
            gradebook.db.execute(row.values(late_submission_penalty=result.late_penalty or None))
    gradebook.db.commit()
