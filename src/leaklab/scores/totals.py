"""Where each student stands on a whole assignment, over all of its notebooks."""

from dataclasses import dataclass

from nbgrader import api

from leaklab.course.folder import Assignment
from leaklab.scores.results import Result, Status, Student, results

_FURTHEST_FROM_FINAL = list(reversed(Status))


@dataclass(frozen=True)
class Total:
    student: Student
    results: tuple[Result, ...]  # one for each notebook

    @property
    def status(self) -> Status:
        return min((result.status for result in self.results), key=_FURTHEST_FROM_FINAL.index)

    @property
    def points_so_far(self) -> float | None:
        points = [each.points_so_far for each in self.results if each.points_so_far is not None]
        return sum(points) if points else None

    @property
    def late_penalty(self) -> float:
        return sum(result.late_penalty for result in self.results)

    @property
    def score(self) -> float | None:
        """The final score, after any late penalty."""
        is_final = self.status is Status.GRADED
        return sum(result.score or 0.0 for result in self.results) if is_final else None


def totals(gradebook: api.Gradebook, assignment: Assignment) -> list[Total]:
    by_notebook = [results(gradebook, handout) for handout in assignment.handouts]
    return [Total(found[0].student, found) for found in zip(*by_notebook)]
