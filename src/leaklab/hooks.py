"""Hand the work of nbgrader's commands and buttons over to leaklab."""

from nbgrader.converters import BaseConverter
from nbgrader.exchange.default import ExchangeReleaseFeedback

from leaklab.course.folder import Assignment, Course
from leaklab.course.handover import HandOver
from leaklab.errors import UserError


class Release(HandOver):
    def work(self, converter: BaseConverter, assignments: list[Assignment]) -> None:
        from leaklab.commands.release import release_all

        if not converter.create_assignment:
            converter.config.GenerateAssignment.create_assignment = False
        release_all(assignments, converter.log.info, save_tests=not converter.no_database)


class Solutions(HandOver):
    def work(self, converter: BaseConverter, assignments: list[Assignment]) -> None:
        from leaklab.course.solutions import write_solutions

        for assignment in assignments:
            converter.log.info("Wrote %s", write_solutions(assignment))


class Grade(HandOver):
    def work(self, converter: BaseConverter, assignments: list[Assignment]) -> None:
        from leaklab.commands.grade import grade_and_refresh, grading_summary

        students = converter.coursedir.student_id
        graded = grade_and_refresh(assignments, students=students, force=converter.force)
        for line in grading_summary(graded):
            converter.log.info("%s", line)
        # nbgrader's way to say that some work got no score is to fail once the rest is done.
        if problems := [
            f"{result.student.id}, {name}: {result.problem}"
            for name, results in graded.results.items()
            for result in results
            if result.problem
        ]:
            raise UserError(f"No score for {'. '.join(problems)}.")


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Keeps the exchange from handing a student a page that a later mark has outdated."""

    def copy_files(self) -> None:
        from leaklab.lms.exchange import release_pages  # every nbgrader command loads this class

        try:
            release_pages(self, Course.for_nbgrader(self.coursedir, self.config))
        except UserError as error:
            self.fail(str(error))
