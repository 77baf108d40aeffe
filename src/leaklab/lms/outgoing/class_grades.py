"""A whole class's standings on one assignment, with the warnings that an export gives."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from nbgrader import api

from leaklab.course.folder import Assignment
from leaklab.scores.extensions import read_deadlines
from leaklab.scores.results import Standing, Status, standings
from leaklab.scores.saving import save_penalties

_MOST_NAMED = 50


@dataclass(frozen=True)
class ClassGrades:
    assignment: Assignment
    standings: list[Standing]
    unknown_ids: list[str]  # that have an extension, and that no student has

    @property
    def handed_in(self) -> list[Standing]:
        return [each for each in self.standings if each.status is not Status.MISSING]

    def warnings(self) -> Iterator[str]:
        name, by_warning = self.assignment.name, defaultdict(list)
        for each in self.standings:
            if warning := each.lateness.warning:
                is_held = any(note.kind == "late" for r in each.results for note in r.concerns)
                by_warning[warning].append(each.student.id + " (score withheld)" * is_held)
        for warning, ids in by_warning.items():
            more = len(ids) - _MOST_NAMED
            rest = f", and {more} more with this note in the table" if more > 0 else ""
            yield f"{name}: {warning} This concerns {', '.join(ids[:_MOST_NAMED])}{rest}."
        if late := [each for each in self.standings if each.late_penalty]:
            # Every one is named, because most downloads do not show extensions.
            names = ", ".join(f"{each.student.id} (-{each.late_penalty:g})" for each in late)
            yield (
                f"{name}: a late penalty applies to {names}. If any of them has an extension, "
                f"enter it with `leaklab due {name} WHEN --student ID`, and export again."
            )
        for each in self.standings:
            if each.status is Status.MISSING and (problem := each.results[0].problem):
                yield f"{name}: {each.student.id} has no score: {problem}."
        if early := sum(each.is_withheld for each in self.standings):
            yield (
                f"{name}: results are withheld from {early} student(s) until their due date has "
                "passed. Their scores are in the table for staff, but go into no sheet. "
                f"`leaklab due {name}` shows the dates. Export again after them."
            )
        for id in self.unknown_ids:
            yield f"{name}: {id} has an extension, but no student has that id."


def class_grades(
    gradebook: api.Gradebook, assignment: Assignment, only: Collection[str] = ()
) -> ClassGrades:
    """This also updates the late penalties that the formgrader shows."""
    found = standings(gradebook, assignment)
    save_penalties(gradebook, (result for each in found for result in each.results))
    extended = read_deadlines(gradebook, assignment.name).extended
    unknown_ids = sorted(extended.keys() - {each.student.id for each in found})
    wanted = [each for each in found if not only or each.student.id in only]
    return ClassGrades(assignment, wanted, unknown_ids)
