"""Change what people have given: each change is one transaction, and is kept in the history.

None of this needs the course's lock, so a marker never waits behind a grading run.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from nbgrader import api

from leaklab.course.folder import Assignment, Handout
from leaklab.errors import UserError
from leaklab.scores.decisions import Decision, decided, given_to, holds_on, sight_of
from leaklab.scores.gradebook import Entry, read_entries
from leaklab.scores.history import NOTHING, Author, Change, Given, Place, changes, lock, log
from leaklab.scores.holds import given_now, last_given
from leaklab.scores.record import GradingRecord, read_record
from leaklab.scores.rescoring import NEW_GRADING, NEW_SCHEME, regraded, rescored
from leaklab.scores.results import Result, Status, Student, as_last_graded
from leaklab.scores.rows import Rows
from leaklab.scores.schemes import schemes_of

_FORMGRADER = Author("formgrader")


class Conflict(UserError):
    """What the marker saw is no longer what is there, so nothing was saved."""


class Marks:
    def __init__(self, gradebook: api.Gradebook, handout: Handout) -> None:
        self.gradebook, self.handout = gradebook, handout
        self.rows = Rows(gradebook, handout)
        self.schemes = schemes_of(handout)

    def decide(self, decisions: Sequence[Decision], author: Author) -> list[int]:
        """Save all of them or none. Returns the ids of the changes, for `undo`."""
        made = []
        with self._transaction():
            found = self._read(*(decision.student for decision in decisions))
            for decision in decisions:
                result = found[decision.student]
                if (given := self._checked(decision, result)) is not None:
                    made.append(self._write(result, decision.task, given, author))
            after = self._flag(found)
            for student in (decision.student for decision in decisions if not decision.task):
                _check_scored(found[student], after[student])
        return made

    def undo(self, ids: Sequence[int], who: str) -> list[str]:
        """Put back what each change replaced, unless it has changed since. Returns the students."""
        with self._transaction():
            made = list(map(self._change, ids))
            found = self._read(*(change.place.student for change in made))
            for change in made:
                result = found[change.place.student]
                if given_to(result, change.place.task) != change.given:
                    raise Conflict(f"It was not undone: {_newer(result, change.place.task)}.")
                history = changes(self.gradebook, **change.place._asdict())
                earlier = [NOTHING, *(each.given for each in history if each.id < change.id)]
                self._write(result, change.place.task, earlier[-1], Author(who, "undone"))
            self._flag(found)
        return list(found)

    def restore(self, id: int, author: Author, seen: str | None = None) -> list[int]:
        """Bring back an earlier mark. If it was for another answer, the score is held."""
        with self._transaction():
            change = self._change(id)
            found = self._read(change.place.student)
            result, task = found[change.place.student], change.place.task
            self._compare(result, task, seen)
            each, given = result.task(task), change.given
            if each and given.worth == each.task.max_score:
                given = rescored(each.task, given, self.schemes[task])
            made = self._write(result, task, given, author)
            self._flag(found)
        return [made]

    def adjust(self, student: str, points: float, author: Author, seen: int | None = None) -> None:
        """Add to a student's total for the assignment, in place of any earlier adjustment.

        `seen` is the id of that one, or 0. The student is shown the author's reason.
        """
        if not math.isfinite(points) or abs(points) > self.handout.assignment.max_score:
            raise UserError("An adjustment cannot be larger than the assignment's points.")
        if not author.why.strip():
            raise UserError("An adjustment needs a reason, which the student will see.")
        with self._transaction():
            entry = self._read(student)[student].entry
            last = entry.adjustment if entry else None
            if seen is not None and last and last.id != seen:
                raise Conflict(f"{last.author.who} has just adjusted this total.")
            place = Place(self.handout.assignment.name, "", student, "")
            log(self.gradebook, place, Given(points=points, comment=author.why.strip()), author)

    def give_everyone(self, task: str, author: Author, *, giving: bool = True) -> None:
        """Full points for a task, late work included. The marks beneath are left as they are."""
        if task not in self.schemes:
            raise UserError(f"{self.handout.label} has no task {task!r}.")
        if not author.why.strip():
            raise UserError("Give a reason, for the history.")
        with self._transaction():
            log(self.gradebook, self.rows.place("", task), Given(points=float(giving)), author)

    def rescore(self) -> int:
        """Follow an edited mark scheme. Marks whose task has other points wait to be regraded."""
        count = 0
        with self._transaction():
            for student, entry in read_entries(self.gradebook, self.handout).items():
                for task in self.handout.tasks:
                    last = last_given(entry, task.id)
                    given = rescored(task, last, self.schemes[task.id])
                    is_untouched = given_now(task, None, entry) == last
                    if given != last and last.worth == task.max_score and is_untouched:
                        self.rows.set_given(student, entry.notebook_id, task, given, NEW_SCHEME)
                        count += 1
        return count

    def catch_up(self, student: str) -> Entry | None:
        """Keep what the formgrader has just saved, and show again any hold that it hid."""
        with self._transaction():
            self._flag(self._read(student))
        return read_entries(self.gradebook, self.handout, [student]).get(student)

    def carry_over(
        self, student: str, entry: Entry, before: GradingRecord | None, record: GradingRecord
    ) -> bool:
        """Within a grading's own transaction. Returns whether anything was written."""
        wrote = self._keep_unlogged(student, entry, before)
        for task in () if record.problem else self.handout.tasks:
            old = given_now(task, before, entry)
            given = regraded(task, old, self.schemes[task.id], before, record)
            if given != old:
                author = NEW_SCHEME if old.items else NEW_GRADING
                self.rows.set_given(student, entry.notebook_id, task, given, author)
                wrote = True
        return wrote

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            lock(self.gradebook)
            yield
            self.gradebook.db.commit()
        finally:
            self.gradebook.db.rollback()

    def _read(self, *students: str) -> dict[str, Result]:
        records = {id: read_record(self.handout.autograded(id)) for id in students}
        found = self._with_entries(records)
        for student, result in found.items():
            if not (result.tasks and result.entry):
                raise UserError("This work has no grading to mark. Run `leaklab grade`.")
            self._keep_unlogged(student, result.entry, result.record)
        return found

    def _with_entries(self, records: Mapping[str, GradingRecord | None]) -> dict[str, Result]:
        entries = read_entries(self.gradebook, self.handout, records.keys())
        bare = (
            Result(Student(id), Status.NOT_GRADED, records[id], entries.get(id)) for id in records
        )
        return {result.student.id: as_last_graded(self.handout, result) for result in bare}

    def _keep_unlogged(self, student: str, entry: Entry, record: GradingRecord | None) -> bool:
        now = {task.id: given_now(task, record, entry) for task in self.handout.tasks}
        unlogged = [task for task, given in now.items() if given != last_given(entry, task)]
        for task in unlogged:
            log(self.gradebook, self.rows.place(student, task), now[task], _FORMGRADER)
        return bool(unlogged)

    def _checked(self, decision: Decision, result: Result) -> Given | None:
        """None if that is what stands already, as when a save is sent twice."""
        task, record = decision.task, result.record
        each = result.task(task)
        if record is None or (task and not (each and task in record.answers)):
            raise UserError(f"This work was not graded with a task {task!r}. Run `leaklab grade`.")
        if decision.seen and not decision.seen.startswith(self._sight(result, task).split("-")[0]):
            self._compare(result, task, decision.seen)
        given = decided(decision, result, record, self.schemes.get(task))
        if given == given_to(result, task):
            return None
        self._compare(result, task, decision.seen)
        if each and given.comment and not self.rows.can_comment_on(each.task):
            raise UserError(f"{each.task.title} has no answer cell to put a comment on.")
        return given

    def _sight(self, result: Result, task: str) -> str:
        return sight_of(result, task, self.schemes.get(task))

    def _compare(self, result: Result, task: str, seen: str | None) -> None:
        now = self._sight(result, task)
        if seen is None or seen == now:
            return
        if seen.split("-")[0] != now.split("-")[0]:
            raise Conflict("The answer, its tests or its mark scheme changed while you read it.")
        raise Conflict(f"While you read it, {_newer(result, task)}.")

    def _write(self, result: Result, task: str, given: Given, author: Author) -> int:
        student, each = result.student.id, result.task(task)
        if each and result.entry:
            return self.rows.set_given(student, result.entry.notebook_id, each.task, given, author)
        return log(self.gradebook, self.rows.place(student, task), given, author)

    def _flag(self, found: Mapping[str, Result]) -> dict[str, Result]:
        """Returns the results as they now are."""
        after = self._with_entries({id: result.record for id, result in found.items()})
        for result in after.values():
            if result.entry:
                self.rows.set_flags(result.entry, result)
        return after

    def _change(self, id: int) -> Change:
        where = {"assignment": self.handout.assignment.name, "notebook": self.handout.name}
        for change in changes(self.gradebook, id=id, **where):
            return change
        raise UserError(f"{self.handout.label} has no change {id} in its history.")


def rescore(assignment: Assignment) -> int:
    """Make marks follow the released mark schemes. Returns how many changed."""
    with assignment.course.gradebook() as gradebook:
        return sum(Marks(gradebook, handout).rescore() for handout in assignment.handouts)


def _check_scored(before: Result, after: Result) -> None:
    if any(note.kind == "trouble" for note in holds_on(before, "")):
        for each in after.tasks:
            if not each.task.by_hand and any(note.kind == "trouble" for note in each.holds):
                raise UserError(f"{each.task.title} has no automatic score, so it needs yours.")


def _newer(result: Result, task: str) -> str:
    given = given_to(result, task)
    last = result.entry.latest.get(task) if result.entry else None
    who = last.author.who if last and last.given == given else "someone in the formgrader"
    return f"{who} changed it" if given.score is None else f"{who} gave it {given.score:g}"
