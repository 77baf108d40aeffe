"""Find, and take out, text that only the instructor's source notebook has."""

from dataclasses import replace
from functools import lru_cache

from leaklab.course.regions import Region, Regions
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.rebuild.read import Piece

# A student may well hit on a short line of a hidden test, or on a few long ones.
_LONG_LINE, _MOST_BY_CHANCE = 40, 4


def without_staff_text(key: AnswerKey, pieces: list[Piece]) -> list[Piece] | None:
    """The pieces without hidden tests and mark schemes. None if they show no sign of the source."""
    regions, secrets = _staff_only(key)
    typed = "\n".join(piece.text for piece in pieces)
    copied = secrets & {*map(str.strip, typed.split("\n"))}
    if len(copied) <= _MOST_BY_CHANCE and not any(each.begin in typed for each in regions):
        return None

    def cleared(text: str) -> str:
        kept, inside = [], False
        for line in text.split("\n"):
            inside = inside or any(each.begin in line for each in regions)
            kept += [] if inside or line.strip() in secrets else [line]
            inside = inside and not any(each.end in line for each in regions)
        return "\n".join(kept).rstrip()

    return [replace(piece, text=cleared(piece.text)) for piece in pieces]


@lru_cache(maxsize=16)
def _staff_only(key: AnswerKey) -> tuple[list[Region], set[str]]:
    """The regions whose markers students have not seen, and the long lines found only there."""
    regions = Regions.of(key.handout.course.config)
    source = "\n".join(cell["source"] for cell in key.handout.source["cells"])
    released = "\n".join(cell["source"] for cell in key.cells)
    known = released + regions.tests.removed(regions.scheme.removed(source))
    lines = {line for line in map(str.strip, source.split("\n")) if line[_LONG_LINE:]}
    unseen = [each for each in (regions.tests, regions.scheme) if each.begin not in released]
    return unseen, {line for line in lines if line not in known}
