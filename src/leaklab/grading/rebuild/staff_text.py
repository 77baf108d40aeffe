"""Find, and take out, text that only the instructor's source notebook has."""

from collections.abc import Iterator
from dataclasses import replace

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme

from leaklab.course.tasks import Cell
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.rebuild.read import Piece

# A student may well hit on a short line of a hidden test, or on a few long ones.
_LONG_LINE, _MOST_BY_CHANCE = 40, 4


def without_staff_text(key: AnswerKey, pieces: list[Piece]) -> list[Piece] | None:
    """The pieces without hidden tests and mark schemes. None if they show no sign of the source."""
    config = key.handout.course.config
    tests, scheme = ClearHiddenTests(config=config), ClearMarkScheme(config=config)
    begins = (tests.begin_test_delimeter, scheme.begin_mark_scheme_delimeter)
    ends = (tests.end_test_delimeter, scheme.end_mark_scheme_delimeter)

    def lines(text: str, *, secret: bool) -> Iterator[str]:
        inside = False
        for line in text.split("\n"):
            inside = inside or any(marker in line for marker in begins)
            if inside == secret:
                yield line
            inside = inside and not any(marker in line for marker in ends)

    def all_lines(cells: list[Cell], *, secret: bool) -> set[str]:
        return {line.strip() for cell in cells for line in lines(cell["source"], secret=secret)}

    source = key.handout.source["cells"]
    released = "\n".join(cell["source"] for cell in key.cells)
    typed = "\n".join(piece.text for piece in pieces)
    hidden = all_lines(source, secret=True) - all_lines(source, secret=False)
    hidden = {line for line in hidden if line[_LONG_LINE:] and line not in released}
    copied = hidden & {*map(str.strip, typed.split("\n"))}
    has_marker = any(marker in typed and marker not in released for marker in begins)
    if not has_marker and len(copied) <= _MOST_BY_CHANCE:
        return None
    kept = ([s for s in lines(p.text, secret=False) if s.strip() not in hidden] for p in pieces)
    return [replace(piece, text="\n".join(own).rstrip()) for piece, own in zip(pieces, kept)]
