"""Rebuild a submission: the released notebook, with the student's own text put in its places."""

import re
from collections import defaultdict
from dataclasses import dataclass

from leaklab.course.tasks import grade_id, is_test, marks
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import (
    is_indented,
    is_stub,
    overwritten_by,
    read_code,
    statements_of,
    without_hollow,
)
from leaklab.grading.rebuild.match import Work, match
from leaklab.grading.rebuild.place import Placing
from leaklab.grading.rebuild.read import Piece
from leaklab.scores.record import Note, Role

_MOST_COPIED = 50
_BLOCK = re.compile(r"\n(?=[^\s)\]}])")  # before a line that begins a top-level statement


@dataclass(frozen=True, eq=False)
class Part:
    """One cell of the rebuilt notebook."""

    role: Role
    is_code: bool
    text: str
    task: str  # id of the task that it belongs to, or ""
    place: int | None = None  # index of its released cell; None for the student's extra cells
    is_stub: bool = False  # never run, so that it cannot displace an answer

    @property
    def is_students(self) -> bool:
        return self.role in ("answer", "extra")

    @property
    def runs(self) -> bool:
        return self.is_code and not self.is_stub


@dataclass(frozen=True)
class Rebuilt:
    parts: list[Part]
    notes: list[Note]  # a guess names its task in `grade`, or "" for the whole notebook
    doubts: dict[str, str]  # by task id: a guess only if the task then loses points
    ran_cleanly: set[int]  # released cells that ran without error on the student's machine


def rebuild(key: AnswerKey, pieces: list[Piece]) -> Rebuilt:
    matched = match(key, pieces)
    placing = Placing(key, matched)
    assembled = _assemble(key, placing.work, placing.answers)
    parts, copied = _with_names_supplied(assembled)
    for name, task in copied.items():
        placing.notes.append(Note("repair", f"Copied `{name}` up to the answer that uses it."))
        placing.doubts[task] = f"it needs `{name}`, which was copied up from further down"
    doubts = placing.doubts | _oddities(key, assembled)
    return Rebuilt(parts, list(dict.fromkeys(placing.notes)), doubts, matched.ran_cleanly)


def _assemble(key: AnswerKey, extras: list[Work], answers: dict[int, str]) -> list[Part]:
    cells, owners = key.cells, _owners(key)
    stubs = [cells[place]["source"] for place in key.answered]
    names = frozenset[str]().union(*key.deliverables.values())
    following: dict[int, list[Part]] = defaultdict(list)
    for each in extras:
        task = owners.get(each.after + 1 if each.after + 1 in answers else each.after, "")
        blank = each.is_code and any(is_stub(each.text, stub) for stub in stubs)
        text = without_hollow(each.text, names) if each.is_code and not blank else each.text
        following[each.after].append(Part("extra", each.is_code, text, task, is_stub=blank))

    parts = following[-1]
    for place, cell in enumerate(cells):
        is_code, text, task = cell["cell_type"] == "code", cell["source"], owners[place]
        if place in answers:
            blank = is_stub(answers[place], text) if is_code else not answers[place]
            parts.append(Part("answer", is_code, answers[place] or text, task, place, blank))
        elif is_test(cell):
            test = key.tests[grade_id(cell)]
            role: Role = "test" if marks(cell)["points"] or test.hidden else "check"
            parts.append(Part(role, True, test.text, task, place))
        else:
            parts.append(Part("given", is_code, text, task, place))
        parts += following[place]
    return parts


def _owners(key: AnswerKey) -> dict[int, str]:
    """The task of each released cell from a task's answer or first test to the next heading."""
    starts = {key.places[task.id]: task.id for task in key.handout.tasks}
    starts |= {key.places[id]: task.id for task in key.handout.tasks for id in task.points}
    owners, task = {}, ""
    for place, cell in enumerate(key.cells):
        is_heading = cell["cell_type"] == "markdown" and cell["source"].startswith("#")
        owners[place] = task = starts.get(place, "" if is_heading else task)
    return owners


def _oddities(key: AnswerKey, parts: list[Part]) -> dict[str, str]:
    """By task, a sign that the student's other cells hold some of the answer."""
    own = [part for part in parts if part.is_students and part.runs]
    extras = [part.text for part in own if part.role == "extra"]
    overwritten = {n for text in extras for s in statements_of(text) for n in overwritten_by(s)}
    fragments = [text for text in extras if not read_code(text).runs]
    below: set[str] = set()
    doubts = {}
    for part in reversed(own):
        code = read_code(part.text)
        if part.role == "extra":
            below |= code.defines
        if names := sorted(below & code.needs):
            doubts[part.task] = f"`{names[0]}`, which it uses, is defined again below"
        if part.role != "answer":
            continue
        if any(is_indented(text) or not code.runs for text in fragments):
            doubts[part.task] = "the answer breaks off, if a cell that does not run is its end"
        if names := sorted(key.deliverables[part.task] & (overwritten | below)):
            doubts[part.task] = f"another cell also defines or changes `{names[0]}`"
        blocks = () if code.runs else map(read_code, _BLOCK.split(part.text))
        if any(block.runs and block.binds & key.deliverables[part.task] for block in blocks):
            doubts[part.task] = "the answer does not run, and is mixed up with other text"
    return doubts


def _with_names_supplied(parts: list[Part]) -> tuple[list[Part], dict[str, str]]:
    """Copy up each cell that stands below a task which needs it. Gives the tasks too, by name."""
    own = [part.text for part in parts if part.is_students and part.runs]
    makers = {name: text for text in own for name in read_code(text).binds}
    starred = next((text for text in own if "import *" in text), "")
    supplied: list[Part] = []
    bound, ran, copied = set[str](), {""}, dict[str, str]()

    def add(part: Part) -> None:
        ran.add(part.text if part.runs else "")
        code = read_code(part.text if part.runs else "")
        bound.update(code.binds)
        for name in sorted(code.needs) if part.is_students and part.task else ():
            text = makers.get(name, starred)
            if name not in bound and text not in ran and len(copied) < _MOST_COPIED:
                copied[name] = part.task
                add(Part("extra", True, text, part.task))
        supplied.append(part)

    for part in parts:
        add(part)
    return supplied, copied
