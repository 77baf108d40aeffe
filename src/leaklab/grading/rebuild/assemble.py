"""Rebuild a submission: the released notebook, with the student's own text put in its places."""

from dataclasses import dataclass

from leaklab.course.tasks import grade_id, is_test, marks
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import is_stub, read_code, statements_of
from leaklab.grading.rebuild.match import Work, match
from leaklab.grading.rebuild.place import Placing
from leaklab.grading.rebuild.read import Piece
from leaklab.scores.record import Note, Role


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


@dataclass(frozen=True)
class Rebuilt:
    parts: list[Part]
    notes: list[Note]  # a guess names its task in `grade`, or "" for the whole notebook
    doubts: dict[str, str]  # by task id: a guess only if the task then loses points
    ran_cleanly: set[int]  # released cells that ran without error on the student's machine


def rebuild(key: AnswerKey, pieces: list[Piece]) -> Rebuilt:
    matched = match(key, pieces)
    placing = Placing(key, matched)
    placing.notes += (Note("repair", text) for text in dict.fromkeys(matched.repairs))
    answers = {
        place: placing.written(place, task)
        if key.cells[place]["cell_type"] != "code"
        else placing.coded(place, task)
        for place, task in key.answered.items()
    }
    placing.notice_blanks(answers)
    if by_position := sum(bool(answers[p]) for p in answers if p not in matched.present):
        text = f"Found {by_position} answer(s) by name or position; their cells had lost their ids."
        placing.notes.append(Note("repair", text))
    parts = _supply_names(_assemble(key, placing.work, answers), placing)
    return Rebuilt(parts, placing.notes, placing.doubts, matched.ran_cleanly)


def _assemble(key: AnswerKey, extras: list[Work], answers: dict[int, str]) -> list[Part]:
    cells = key.cells
    owners = _owners(key)
    stubs = [cells[place]["source"] for place in key.answered]

    def following(place: int) -> list[Part]:
        task = owners.get(place + 1 if place + 1 in answers else place, "")
        return [
            Part(
                "extra",
                each.is_code,
                each.text,
                task,
                is_stub=each.is_code and any(is_stub(each.text, stub) for stub in stubs),
            )
            for each in extras
            if each.after == place
        ]

    parts = following(-1)
    for place, cell in enumerate(cells):
        is_code, text, task = cell["cell_type"] == "code", cell["source"], owners.get(place, "")
        if place in answers:
            blank = is_stub(answers[place], text) if is_code else not answers[place]
            parts.append(Part("answer", is_code, answers[place] or text, task, place, blank))
        elif is_test(cell):
            test = key.tests[grade_id(cell)]
            role: Role = "test" if marks(cell)["points"] or test.hidden else "check"
            parts.append(Part(role, True, test.text, task, place))
        else:
            parts.append(Part("given", is_code, text, task, place))
        parts += following(place)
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


def _supply_names(parts: list[Part], placing: Placing) -> list[Part]:
    """Copy up a helper or an import that an answer needs, and that stands only further down."""
    supplied: list[Part] = []
    bound: set[str] = set()

    def supply(needs: frozenset[str], below: list[Part], task: str) -> None:
        for name in sorted(needs):
            if name in bound or not (lines := _lines_that_make(name, below, supplied)):
                continue
            bound.add(name)
            text = "\n".join(lines)
            supply(read_code(text).needs, below, task)
            supplied.append(Part("extra", True, text, task))
            placing.notes.append(Note("repair", f"Copied `{name}` up to the answer that uses it."))
            placing.doubts[task] = f"it needs `{name}`, which was copied up from further down"

    running = [part for part in parts if part.is_code and not part.is_stub]
    for part in parts:
        if part in running:
            code = read_code(part.text)
            if part.is_students and part.task:
                below = [each for each in running[running.index(part) + 1 :] if each.is_students]
                again = {
                    n
                    for each in below
                    if each.role == "extra"
                    for n in read_code(each.text).defines
                }
                if names := sorted(again & code.uses - code.binds):
                    placing.doubts[part.task] = (
                        f"`{names[0]}`, which it uses, is defined again below"
                    )
                supply(code.needs, below, part.task)
            bound |= code.binds
        supplied.append(part)
    return supplied


def _lines_that_make(name: str, below: list[Part], above: list[Part]) -> list[str]:
    """From the last cell below that binds the name; or else any `import *` that may."""
    for part in reversed(below):
        if name in (code := read_code(part.text)).binds:
            lines = {line: read_code(line) for line in statements_of(part.text)}
            # A table of values may be filled by the lines after it; a function is whole.
            is_whole = name in code.defines or any(
                line.startswith(("import ", "from ")) for line in lines if name in lines[line].binds
            )
            return [
                line
                for line, each in lines.items()
                if name in each.binds or (name in each.uses and not (is_whole or each.defines))
            ]
    if any("import *" in part.text for part in above if part.is_code):
        return []
    starred = (statements_of(part.text) for part in below if "import *" in part.text)
    return [line for lines in starred for line in lines if line.endswith("import *")]
