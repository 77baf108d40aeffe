"""Put the seams between cells back where they belong: undo a student's merges and splits."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from leaklab.course.tasks import grade_id, is_answer
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import is_indented, is_unfinished, read_code
from leaklab.grading.rebuild.read import MOST_CELLS, Piece

_MOST_FRAGMENTS = 12
_SHORTEST_COURSE_TEXT = 15  # characters; a student may well type anything shorter


def unmerged(key: AnswerKey, pieces: list[Piece]) -> list[Piece]:
    """Cut out each prompt or visible check that stands whole inside another cell.

    The course's other code is left where it is, since the lines after it may use its names.
    """
    checks = {id for id, test in key.tests.items() if not test.hidden}
    is_code = {
        text: cell["cell_type"] == "code"
        for cell in key.cells
        if grade_id(cell) in checks or (cell["cell_type"] != "code" and not is_answer(cell))
        if len(text := cell["source"].strip()) >= _SHORTEST_COURSE_TEXT
    }
    course_text = _any_of(tuple(is_code))
    parted: list[Piece] = []
    for piece in pieces:
        is_untouched = piece.as_released or piece.text in is_code
        texts = [] if is_untouched else course_text.split(piece.text)
        parts = [
            Piece(is_code.get(text, piece.is_code), text.strip("\n"), ran_cleanly=piece.ran_cleanly)
            for text in texts
            if text.strip()
        ]
        own = [part for part in parts if part.text not in is_code]
        # Code that runs as it stands can hold the course's words in a string.
        if len(parts) < 2 or (_runs(piece) and not all(map(_runs, own))):
            parts = [piece]
        elif len(own) == 1 and any(key.places.get(id) in key.answered for id in piece.ids):
            parts[parts.index(own[0])] = replace(own[0], ids=piece.ids)
        parted += parts
        if len(parted) > MOST_CELLS:
            return pieces
    return parted


@lru_cache(maxsize=32)
def _any_of(texts: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(texts, key=len, reverse=True)
    return re.compile(f"^({'|'.join(map(re.escape, longest_first)) or '(?!)'})$", re.MULTILINE)


def rejoined(pieces: list[Piece]) -> list[Piece]:
    """Undo splits that fall inside a statement. Whole statements run as well apart."""
    joined: list[Piece] = []
    for piece in pieces:
        joined.append(piece)
        if not piece.is_code or _is_whole(piece):
            continue
        for count, fragments in _ways_to_join(joined[-_MOST_FRAGMENTS:]):
            ids = tuple(id for part in fragments for id in part.ids)
            whole = Piece(True, "\n".join(part.text for part in fragments), ids, joined=True)
            if _is_whole(whole):
                joined[-count:] = [whole, *(p for p in joined[-count:] if p not in fragments)]
                break
    return joined


def _ways_to_join(recent: list[Piece]) -> Iterator[tuple[int, list[Piece]]]:
    """How many pieces to go back, and which of those the last one may continue. Likeliest first."""
    last = recent[-1]
    runs_alone = _runs(last)
    spans = [recent[-count:] for count in range(2, len(recent) + 1)]
    for span in spans:
        first = span[0]
        if runs_alone and (_begins_anew(last, first) or not all(p.is_code for p in span)):
            return
        if first.is_code and first.text:
            yield len(span), [part for part in span if part.is_code and part.text]
    if runs_alone:
        return
    # Or else other cells, such as a trial, have come between the halves.
    for first, *others in spans:
        if first.is_code and is_unfinished(first.text):
            yield len(others) + 1, [first, *(p for p in others if p.is_code and not _is_whole(p))]


def _begins_anew(piece: Piece, above: Piece) -> bool:
    """Whether an indented cell that can run alone, as IPython allows, is meant to."""
    code, before = read_code(piece.text), read_code(above.text)
    if before.tree is None:
        return False
    is_method = re.search(r"def \w+\(\s*self\b", piece.text)
    return not before.defines or bool(
        code.uses & before.defines or (code.defines and not is_method)
    )


def _runs(piece: Piece) -> bool:
    return piece.is_code and read_code(piece.text).tree is not None


def _is_whole(piece: Piece) -> bool:
    return _runs(piece) and not is_indented(piece.text)
