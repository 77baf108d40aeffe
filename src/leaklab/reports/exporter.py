"""Hand `nbgrader generate_feedback`, and the formgrader's button, over to leaklab's pages."""

from pathlib import Path

from nbgrader.converters import BaseConverter

from leaklab.course.converter_hook import ConverterHook
from leaklab.course.folder import Assignment, Handout
from leaklab.errors import UserError
from leaklab.reports.feedback import due_date_warning, write_pages


class FeedbackExporter(ConverterHook):
    """The converter's own loop would also copy out any file that a student's code had written."""

    def work(self, converter: BaseConverter, assignments: list[Assignment]) -> None:
        matched = set(map(Path, converter.assignments))  # autograded folders
        ungraded = [
            f"{student} ({assignment.name})"
            for assignment in assignments
            for handout in assignment.handouts
            for student in _write_matched(converter, handout, matched)
        ]
        if ungraded:
            raise UserError(
                f"No feedback for {', '.join(ungraded)}: leaklab has not graded the work as it "
                "now stands. Run `leaklab grade` first."
            )


def _write_matched(converter: BaseConverter, handout: Handout, matched: set[Path]) -> list[str]:
    """Returns the students who were asked for and can have no page."""
    graded = handout.course.matching("autograded", "*", handout.assignment.name)
    asked = {id for id in graded if handout.autograded(id).parent in matched}
    asked -= set(converter.coursedir.student_id_exclude.split(","))
    if not asked:
        return []
    with handout.course.gradebook() as gradebook:
        pages = write_pages(gradebook, handout, asked).pages
    for student in pages:
        converter.set_permissions(handout.assignment.name, student)
    converter.log.info("Wrote %d feedback page(s) for %s", len(pages), handout.assignment.name)
    if warning := due_date_warning(handout):
        converter.log.warning("%s", warning)
    return sorted(asked - pages.keys())
