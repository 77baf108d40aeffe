"""Tell the student's own cells from the course's, and note where each of them stood."""

from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from leaklab.course.tasks import grade_id, is_test
from leaklab.grading.answer_key import AnswerKey, split_test
from leaklab.grading.code import read_code, statements_of
from leaklab.grading.rebuild.read import Piece
from leaklab.grading.rebuild.seams import rejoined, unmerged

_ALIKE = 85  # per cent, for a course cell that was edited and has lost its ids


@dataclass(eq=False)
class Work:
    """A cell that the student wrote, or what they added to one of the course's."""

    is_code: bool
    text: str
    after: int  # index of the released cell that it follows; -1 at the top
    claims: int | None = None  # index of the answer cell whose id it carries
    inside: bool = False  # it was typed into the course cell `after`
    joined: bool = False  # it was several cells


@dataclass(frozen=True)
class Matched:
    work: list[Work]  # in the student's order
    present: set[int]  # released cells that were found
    ran_cleanly: set[int]
    repairs: list[str]


def match(key: AnswerKey, pieces: list[Piece]) -> Matched:
    cells = key.cells
    parted = unmerged(key, pieces)
    joined = rejoined(parted)
    found = Matched([], set(), set(), [])
    if len(parted) > len(pieces):
        found.repairs.append("Parted cells that were merged.")
    if len(joined) < len(parted):
        found.repairs.append("Joined code that was split across cells.")
    by_id = [next((key.places[id] for id in p.ids if id in key.places), None) for p in joined]
    taken = set(by_id)
    after, furthest, moved = -1, -1, False
    for piece, place in zip(joined, by_id):
        if place in key.answered:
            if after < place and taken.isdisjoint(range(after + 1, place)):
                after = place - 1  # its prompt was deleted
            found.present.add(place)
            found.work.append(Work(piece.is_code, piece.text, after, place, joined=piece.joined))
            continue
        if place is None and piece.text:
            place = _recognise(key, piece, after, taken)
        if place is None:
            found.work.append(Work(piece.is_code, piece.text, after, joined=piece.joined))
            continue
        # A stray copy of a course cell says nothing of where we are in the notebook.
        if place not in found.present or after < place <= after + 2:
            after, moved, furthest = place, moved or place < furthest, max(furthest, place)
        found.present.add(place)
        taken.add(place)
        if piece.ran_cleanly:
            found.ran_cleanly.add(place)
        if not piece.as_released and _squeezed(piece.text) != _squeezed(cells[place]["source"]):
            label = grade_id(cells[place]) or cells[place]["source"].partition("\n")[0][:40]
            found.repairs.append(f"Restored the edited course cell “{label}”.")
            if added := _added(key, place, piece):
                found.work.append(Work(added.is_code, added.text, after, inside=True))
    if moved:
        found.repairs.append("Put moved course cells back in order.")
    if lost := len(cells) - len(found.present | set(key.answered)):
        found.repairs.append(f"Put back {lost} deleted course cell(s).")
    return replace(found, work=[work for work in found.work if work.text])


def _recognise(key: AnswerKey, piece: Piece, after: int, taken: set[int | None]) -> int | None:
    """The course cell that a piece with no known id is a copy, a part or an edit of."""
    text, cells = _squeezed(piece.text), key.cells
    # Nearest first, since two course cells can read the same.
    onward = [*range(after + 1, len(cells)), *range(after + 1)]
    course = {p: _squeezed(cells[p]["source"]) for p in onward if p not in key.answered}
    for place, released in course.items():
        if text == released:
            return place
    if piece.is_code and any(read_code(piece.text).binds & d for d in key.deliverables.values()):
        return None
    alike = [p for p in course if (cells[p]["cell_type"] == "code") == piece.is_code]
    for place in alike:
        is_part = place in (after, after + 1) and len(text) > 20 and text in course[place]
        is_extended = place not in taken and len(course[place]) > 20 and course[place] in text
        if is_part or is_extended:
            return place
    scores = {p: fuzz.ratio(text, course[p], score_cutoff=_ALIKE) for p in alike if p not in taken}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else None


def _added(key: AnswerKey, place: int, piece: Piece) -> Piece | None:
    """What the student typed into a course cell: an import, a helper, or even an answer."""
    cell, text = key.cells[place], piece.text
    if is_test(cell):
        text = split_test(text, key.handout.course.config).visible
    if cell["cell_type"] == "code" and read_code(text).tree is not None:
        released = set(statements_of(cell["source"]))
        new = [statement for statement in statements_of(text) if statement not in released]
        return Piece(True, "\n".join(new)) if new else None
    released = {line.strip() for line in cell["source"].splitlines()} - {""}
    new = [line for line in text.splitlines() if line.strip() not in released]
    return Piece(piece.is_code, "\n".join(new).strip("\n")) if any(map(str.strip, new)) else None


def _squeezed(text: str) -> str:
    return " ".join(text.split())
