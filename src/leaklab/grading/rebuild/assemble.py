"""Rebuild a submission: the released notebook, with the student's own text put in its places."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile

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
from leaklab.grading.rebuild.match import Matched, match
from leaklab.grading.rebuild.place import Placing
from leaklab.grading.rebuild.read import Piece
from leaklab.grading.rebuild.staff_text import without_staff_text
from leaklab.scores.record import Note, Role

MOST_RIVALS = 3
_MOST_COPIED = 50
_MOST_BLOCKS = 200
_FROM_SOURCE = Note(
    "guess", "It holds text that only the source notebook has, such as a hidden test."
)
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
class Rival:
    """A version of an answer that the student also wrote, and that is not the graded one."""

    task: str
    text: str
    parts: list[Part]  # the notebook, were this version graded


@dataclass(frozen=True)
class Rebuilt:
    parts: list[Part]
    notes: list[Note]  # a guess names its task in `grade`, or "" for the whole notebook
    doubts: dict[str, str]  # by task id: a guess only if the task then loses points
    ran_cleanly: set[int]  # released cells that ran without error on the student's machine
    rivals: list[Rival]


def rebuild(key: AnswerKey, pieces: list[Piece]) -> Rebuilt:
    cleared = without_staff_text(key, pieces)
    matched = match(key, cleared or pieces)
    placing = Placing(key, matched)
    notes = [_FROM_SOURCE, *placing.notes] if cleared else placing.notes
    assembled = _assemble(key, matched, placing)
    parts, copied = _with_names_supplied(assembled, matched.retired)
    doubts = placing.doubts | _oddities(placing, assembled)
    for name, id in copied.items():
        notes.append(Note("repair", f"Copied `{name}` up to the answer that uses it."))
        doubts.setdefault(id, f"it needs `{name}`, which was copied up from elsewhere")
    for task, following in pairwise(key.handout.tasks):
        if task.id in doubts and not task.points:  # it shares the next task's tests
            doubts.setdefault(following.id, doubts[task.id])
    rivals = list(islice(_rivals(placing, assembled, matched.retired), MOST_RIVALS))
    return Rebuilt(parts, list(dict.fromkeys(notes)), doubts, matched.ran_cleanly, rivals)


def _rivals(placing: Placing, parts: list[Part], retired: list[str]) -> Iterator[Rival]:
    """Those of tasks that are sure to wait for a person come first."""
    held, tasks = {note.grade for note in placing.notes}, placing.key.answered
    for place in sorted(placing.versions, key=lambda place: tasks[place].id not in held):
        versions = dict.fromkeys(placing.versions[place])
        distinct: dict[object, str] = {}
        for text in versions if len(versions) > 1 else ():
            distinct.setdefault(statements_of(text) or text, text)
        for text in list(distinct.values())[1:]:
            rest = (part for part in parts if part.role != "extra" or part.text not in versions)
            swapped = [replace(part, text=text) if part.place == place else part for part in rest]
            supplied, _ = _with_names_supplied(swapped, [*retired, *versions])
            yield Rival(tasks[place].id, text, supplied)


def _assemble(key: AnswerKey, matched: Matched, placing: Placing) -> list[Part]:
    answers = placing.answers
    cells, owners = key.cells, _owners(key)
    stubs = [cells[place]["source"] for place in key.answered]
    names = frozenset[str]().union(*key.deliverables.values())
    following: dict[int, list[Part]] = defaultdict(list)
    for each in placing.work:
        leads_in = each.after + 1 in answers and each.after not in {*answers, *placing.task_cells}
        task = owners.get(each.after + leads_in, "")
        blank = each.is_code and any(is_stub(each.text, stub) for stub in stubs)
        text = without_hollow(each.text, names) if each.is_code and not blank else each.text
        following[each.after].append(Part("extra", each.is_code, text, task, is_stub=blank))

    parts = following[-1]
    for place, cell in enumerate(cells):
        is_code, text, task = cell["cell_type"] == "code", cell["source"], owners[place]
        if is_code and place in placing.untouched and (given := _given_code(text)):
            parts.append(Part("given", True, given, task))
        if place in matched.rewritten:
            parts.append(Part("extra", True, matched.rewritten[place], task))
        elif place in answers:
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


def _given_code(stub: str) -> str:
    """What an untouched stub does before it raises. Later cells may count on it."""
    reached = takewhile(lambda line: not line.startswith("raise "), statements_of(stub))
    return "\n".join(line for line in reached if "NotImplementedError" not in line)


def _owners(key: AnswerKey) -> dict[int, str]:
    """The task of each released cell from a task's answer or first test to the next heading."""
    starts = {key.places[task.id]: task.id for task in key.handout.tasks}
    starts |= {key.places[id]: task.id for task in key.handout.tasks for id in task.points}
    owners, task = {}, ""
    for place, cell in enumerate(key.cells):
        is_heading = cell["cell_type"] == "markdown" and cell["source"].startswith("#")
        owners[place] = task = starts.get(place, "" if is_heading else task)
    return owners


def _oddities(placing: Placing, parts: list[Part]) -> dict[str, str]:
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
        if part.place is None:
            continue
        asked = placing.names[part.place]
        if any(is_indented(text) or not code.runs for text in fragments):
            doubts[part.task] = "the answer breaks off, if a cell that does not run is its end"
        if names := sorted(asked & (overwritten | below)):
            doubts[part.task] = f"another cell also defines or changes `{names[0]}`"
        blocks = () if code.runs else map(read_code, _BLOCK.split(part.text, _MOST_BLOCKS))
        if any(block.runs and block.binds & asked for block in blocks):
            doubts[part.task] = "the answer does not run, and is mixed up with other text"
    return doubts


def _with_names_supplied(parts: list[Part], spare: list[str]) -> tuple[list[Part], dict[str, str]]:
    """Copy up each cell, from below or from `spare`, that a task needs. Says for which task."""
    tested = {part.task for part in parts if part.role in ("test", "check")}
    own = [part.text for part in parts if part.is_students and part.runs]
    makers = {name: text for text in (*spare, *own) for name in read_code(text).binds}
    starred = next((text for text in own if "import *" in text), "")
    supplied: list[Part] = []
    bound, ran, copied = set[str](), {""}, dict[str, str]()

    def add(part: Part) -> None:
        ran.add(part.text if part.runs else "")
        code = read_code(part.text if part.runs else "")
        bound.update(code.binds)
        for name in sorted(code.needs) if part.is_students and part.task in tested else ():
            text = makers.get(name, starred)
            if name not in bound and text not in ran and len(copied) < _MOST_COPIED:
                copied[name] = part.task
                add(Part("extra", True, text, part.task))
        supplied.append(part)

    for part in parts:
        add(part)
    return supplied, copied
