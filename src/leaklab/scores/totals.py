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
    def adjustment(self) -> float:
        return self.results[0].adjustment

    @property
    def adjustment_reason(self) -> str:
        return self.results[0].adjustment_reason

    @property
    def score(self) -> float | None:
        """The final score, after any late penalty and adjustment."""
        if self.status is not Status.GRADED:
            return None
        return max(0.0, (self.points_so_far or 0.0) - self.late_penalty + self.adjustment)


def totals(
    gradebook: api.Gradebook, assignment: Assignment, only: str | None = None
) -> list[Total]:
    by_notebook = [results(gradebook, handout, only) for handout in assignment.handouts]
    return [Total(found[0].student, found) for found in zip(*by_notebook)]
