"""Put the seams between cells back where they belong: undo a student's merges and splits."""

import ast
import re
from dataclasses import replace

from leaklab.course.tasks import grade_id
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import is_indented, read_code
from leaklab.grading.rebuild.read import MOST_CELLS, Piece

_MOST_FRAGMENTS = 6
_SHORTEST_COURSE_TEXT = 15  # characters; a student may well type anything shorter


def unmerged(key: AnswerKey, pieces: list[Piece]) -> list[Piece]:
    """Cut out each missing prompt or visible check that stands whole inside another cell.

    The course's other code is left where it is, since the lines after it may use its names.
    """
    checks = {id for id, test in key.tests.items() if not test.hidden}
    found = {piece.text for piece in pieces}
    is_code = {
        text: cell["cell_type"] == "code"
        for place, cell in enumerate(key.cells)
        if grade_id(cell) in checks or (cell["cell_type"] != "code" and place not in key.answered)
        if len(text := cell["source"].strip()) >= _SHORTEST_COURSE_TEXT and text not in found
    }
    missing = "|".join(map(re.escape, sorted(is_code, key=len, reverse=True))) or "(?!)"
    parted: list[Piece] = []
    for piece in pieces:
        texts = [] if piece.as_released else re.split(f"(?m)^({missing})$", piece.text)
        texts = [text.strip("\n") for text in texts if text.strip()]
        own = [text for text in texts if text not in is_code]
        # Code that runs as it stands can hold the course's words in a string.
        if len(texts) < 2 or (_runs(piece) and not all(read_code(text).runs for text in own)):
            parted.append(piece)
            continue
        ids = tuple(id for id in piece.ids if key.places.get(id) in key.answered)
        parted += (
            Piece(is_code.get(text, piece.is_code), text, ids * (own == [text]), mended="merged")
            for text in texts
        )
    return parted if len(parted) <= MOST_CELLS else pieces


def rejoined(pieces: list[Piece]) -> list[Piece]:
    """A cell that cannot stand alone continues the nearest unfinished one that it completes."""
    joined: list[Piece] = []
    for piece in pieces:
        joined.append(piece)
        for count in range(2, min(len(joined), _MOST_FRAGMENTS) + 1) if _is_fragment(piece) else ():
            first, *rest = joined[-count:]
            if not _is_unfinished(first) or _begins_anew(piece, first):
                continue
            fragments = [first, *filter(_is_fragment, rest)]
            ids = tuple(id for each in fragments for id in each.ids)
            whole = Piece(True, "\n".join(each.text for each in fragments), ids)
            if not _is_fragment(whole):
                between = (each for each in rest if each not in fragments)
                joined[-count:] = [replace(whole, mended="split"), *between]
                break
    return joined


def _is_unfinished(piece: Piece) -> bool:
    """Whether the code breaks off inside a statement, or in a block that has not returned."""
    if not _runs(piece):
        return piece.is_code
    block = [getattr(last, "body", []) for last in read_code(piece.text).statements[-1:]]
    return any(body and not isinstance(body[-1], ast.Return) for body in block)


def _begins_anew(piece: Piece, above: Piece) -> bool:
    """Whether an indented cell that can run alone, as IPython allows, is meant to."""
    code, before = read_code(piece.text), read_code(above.text)
    is_function = code.defines and not re.search(r"def \w+\(\s*self\b", piece.text)
    return code.runs and before.runs and bool(is_function or code.uses & before.defines)


def _runs(piece: Piece) -> bool:
    return piece.is_code and read_code(piece.text).runs


def _is_fragment(piece: Piece) -> bool:
    return piece.is_code and (is_indented(piece.text) or not _runs(piece))
