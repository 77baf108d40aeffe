"""One notebook's graded work for the whole class, read once and then kept up to date."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from nbgrader import api

from leaklab.course.folder import Assignment, Handout
from leaklab.course.tasks import Task
from leaklab.errors import UserError
from leaklab.marking.ordering import alike_together
from leaklab.reports.shown import Block, Shown, shown_in
from leaklab.scores.decisions import given_to, holds_on
from leaklab.scores.gradebook import Entry, read_entries
from leaklab.scores.history import Given, changes, newest_id
from leaklab.scores.record import DAMAGE, GradingRecord, Note
from leaklab.scores.results import Result, Status, Student, as_last_graded
from leaklab.scores.schemes import schemes_of
from leaklab.scores.upgrade import ensure_history

_WORDS_COMPARED = 5000  # characters of an answer


@dataclass(frozen=True)
class Answer:
    id: str  # the same for identical answers to a task; it says nothing of whose they are
    text: str  # its start


@dataclass(frozen=True)
class _File:
    """What is kept of an autograded notebook."""

    version: tuple[int, ...]
    record: GradingRecord | None
    answers: dict[str, Answer]  # by the id of a task that is marked by hand


@dataclass(frozen=True)
class Card:
    """What one decision is about: a task of one student, or of several with the same answer."""

    handout: Handout
    task: str  # "" for the whole notebook
    results: list[Result]
    answer: str = ""

    @property
    def first(self) -> Result:
        return self.results[0]

    @property
    def students(self) -> list[str]:
        return [result.student.id for result in self.results]

    @cached_property
    def given(self) -> Given:
        return given_to(self.first, self.task)

    @cached_property
    def holds(self) -> list[Note]:
        return holds_on(self.first, self.task)

    @cached_property
    def is_waiting(self) -> bool:
        each = self.first.task(self.task)
        return bool(self.holds or (each and each.task.by_hand and each.waiting))


def handle_of(result: Result) -> str:
    """Stands for a student in addresses and forms, as in the formgrader, and gives no name away."""
    return result.entry.notebook_id if result.entry else ""


def work_for(task: Task | None, shown: Mapping[str, Shown]) -> list[Block]:
    """What a marker reads. A task with no answer cell, like a whole notebook, needs all of it."""
    whole = task is None or not task.has_answer
    parts = [each for id, each in shown.items() if whole or (task and id == task.id)]
    return [block for each in parts if each.answer for block in (*each.answer, *each.plots)]


class Pile:
    def __init__(self, handout: Handout) -> None:
        self.handout = handout
        self.tasks = {task.id: task for task in handout.tasks}
        self.schemes = schemes_of(handout)
        self.results: dict[str, Result] = {}  # as last graded, by student id
        self._files: dict[str, _File] = {}
        self._newest: int | None = None
        self._orders: dict[str, dict[str, int]] = {}
        self._cards: dict[str, list[Card]] = {}

    def refresh(self, gradebook: api.Gradebook, students: Collection[str] | None = None) -> None:
        """Read the class again; or only some students, and those whose marks have changed."""
        ensure_history(gradebook, self.handout.course)
        newest = newest_id(gradebook)
        if students is not None and self._newest is not None:
            since = changes(gradebook, self._newest, assignment=self.handout.assignment.name)
            students = {*students, *(change.place.student for change in since)}
        is_all = students is None or self._newest is None or "" in students
        if is_all or students:
            entries = read_entries(gradebook, self.handout, None if is_all else students)
            ids = {*entries, *self.results} if is_all else set(students or ())
            for id in sorted(ids - set(self.handout.course.layout.student_id_exclude.split(","))):
                self._update(id, entries.get(id))
        self._newest = newest

    def has_moved(self, gradebook: api.Gradebook, student: str) -> bool:
        """Whether what is kept of a student is out of date."""
        return self._differs(student, read_entries(gradebook, self.handout, [student]).get(student))

    def student_of(self, handle: str) -> str | None:
        return next((id for id, each in self.results.items() if handle_of(each) == handle), None)

    def cards(self, task: str) -> list[Card]:
        """The answers to a task that is marked by hand, similar ones together. None is blank."""
        if task not in self._cards:
            self._cards[task] = self._grouped(task)
        return self._cards[task]

    def held(self) -> list[Card]:
        """Open holds and settled ones, so that the queue keeps its length as it is worked off."""
        found = [
            Card(self.handout, task, [result])
            for result in self.results.values()
            if result.entry and result.record
            for task in {note.task for note in result.concerns if note.grade}
            | {task for task, change in result.entry.latest.items() if change.given.settles}
            if holds_on(result, task) or given_to(result, task).work == result.record.work
        ]
        places = {id: place for place, id in enumerate(("", *self.tasks))}
        known = (card for card in found if card.task in places)
        return sorted(known, key=lambda card: (places[card.task], handle_of(card.first)))

    def _differs(self, student: str, entry: Entry | None) -> bool:
        kept, record = self.results.get(student), self._file(student).record
        return kept is None or kept.entry != entry or kept.record is not record

    def _update(self, student: str, entry: Entry | None) -> None:
        if self._differs(student, entry):
            bare = Result(Student(student), Status.NOT_GRADED, self._files[student].record, entry)
            self.results[student], self._cards = as_last_graded(self.handout, bare), {}
            if not self.results[student].tasks:
                del self.results[student]

    def _grouped(self, task: str) -> list[Card]:
        groups: dict[tuple[str, str], list[Result]] = defaultdict(list)
        texts = {}
        for id, result in self.results.items():
            each, answer = result.task(task), self._files[id].answers.get(task)
            if each and answer and (each.attempted or each.holds or any(each.given.shown)):
                # Marks that differ are not merged, and each hold is a decision of its own.
                mark = (
                    repr(each.given.shown) + repr(each.given.ticks) if any(each.given.shown) else ""
                )
                groups[answer.id, id if each.holds else mark].append(result)
                texts[answer.id] = answer.text
        order = self._order(task, texts)
        cards = (Card(self.handout, task, found, id) for (id, _), found in groups.items())
        return sorted(cards, key=lambda card: order[card.answer])

    def _order(self, task: str, texts: Mapping[str, str]) -> dict[str, int]:
        if not texts.keys() <= self._orders.setdefault(task, {}).keys():
            ids = sorted(texts)
            order = alike_together([texts[id] for id in ids])
            self._orders[task] = {ids[index]: place for place, index in enumerate(order)}
        return self._orders[task]

    def _file(self, student: str) -> _File:
        path = self.handout.autograded(student)
        try:
            facts = path.stat()
            version = (facts.st_mtime_ns, facts.st_size, facts.st_ino)
            if student not in self._files or self._files[student].version != version:
                self._files[student] = self._read(version, json.loads(path.read_bytes()))
        except DAMAGE:
            self._files[student] = _File((), None, {})
        return self._files[student]

    def _read(self, version: tuple[int, ...], notebook: dict) -> _File:
        record = GradingRecord.of(notebook)
        written = [
            t for t in self.tasks.values() if t.by_hand and record and t.id in record.answers
        ]
        wanted = {task.id for task in written} if all(t.has_answer for t in written) else None
        shown = shown_in(self.handout, notebook["cells"], wanted)
        return _File(version, record, {t.id: self._answer(t, work_for(t, shown)) for t in written})

    def _answer(self, task: Task, blocks: Iterable[Block]) -> Answer:
        # Spacing means something in code, and nothing in prose.
        texts = [
            (
                block.kind,
                " ".join(block.content.split()) if block.kind == "markdown" else block.content,
            )
            for block in blocks
        ]
        said = json.dumps([self.handout.name, task.id, task.max_score, texts])
        text = " ".join(text[:_WORDS_COMPARED] for kind, text in texts if kind != "picture")
        # With a letter first, so that no spreadsheet takes it for a number.
        return Answer(f"x{hashlib.sha256(said.encode()).hexdigest()[:12]}", text[:_WORDS_COMPARED])


def piles_of(gradebook: api.Gradebook, assignment: Assignment) -> list[Pile]:
    piles = list(map(Pile, assignment.handouts))
    for pile in piles:
        pile.refresh(gradebook)
    if not any(pile.results for pile in piles):
        raise UserError(f"{assignment.name} has no graded work to mark. Run `leaklab grade` first.")
    return piles
