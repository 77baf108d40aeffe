"""What is sent out about each student: their total, with where it came from and how late."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from nbgrader import api

from leaklab.course.folder import Assignment
from leaklab.lms.origin import Origin, origins
from leaklab.lms.outgoing.lateness import Lateness, LateRule
from leaklab.scores.results import Status, Student
from leaklab.scores.saving import save_penalties
from leaklab.scores.totals import Total, totals

_MOST_NAMED = 50


@dataclass(frozen=True)
class Account:
    total: Total
    origin: Origin | None
    lateness: Lateness

    @property
    def student(self) -> Student:
        return self.total.student

    @property
    def status(self) -> Status:
        """A penalty that may be our own error does not go out as final."""
        is_held = self.lateness.may_be_overcharged and self.total.status is Status.GRADED
        return Status.NEEDS_REVIEW if is_held else self.total.status

    @property
    def score(self) -> float | None:
        return self.total.score if self.status is Status.GRADED else None


@dataclass(frozen=True)
class Ledger:
    assignment: Assignment
    accounts: list[Account]
    strangers: list[str]  # ids that have an extension, and that no student has

    @property
    def handed_in(self) -> list[Account]:
        return [each for each in self.accounts if each.status is not Status.MISSING]

    def warnings(self) -> Iterator[str]:
        name, by_doubt = self.assignment.name, defaultdict(list)
        for each in self.accounts:
            if doubt := each.lateness.doubt:
                is_held = each.status is not each.total.status
                by_doubt[doubt].append(each.student.id + " (score withheld)" * is_held)
        for doubt, ids in by_doubt.items():
            more = len(ids) - _MOST_NAMED
            rest = f", and {more} more with this note in the table" if more > 0 else ""
            yield f"{name}: {doubt} This concerns {', '.join(ids[:_MOST_NAMED])}{rest}."
        for id in self.strangers:
            yield f"{name}: {id} has an extension, but no student has that id."


def settle(gradebook: api.Gradebook, assignment: Assignment, only: Collection[str] = ()) -> Ledger:
    """Brings the gradebook's late penalties up to date on the way."""
    found, rule = totals(gradebook, assignment), LateRule(gradebook, assignment)
    save_penalties(gradebook, (result for total in found for result in total.results))
    strangers = sorted(rule.deadlines.extended.keys() - {total.student.id for total in found})
    collected, accounts = origins(assignment), []
    for total in found:
        if not only or total.student.id in only:
            origin = collected.get(total.student.id)
            accounts.append(Account(total, origin, rule.judge(total, origin)))
    return Ledger(assignment, accounts, strangers)
