"""Read a written task's model answer and mark scheme from the source. Its items are the rubric."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions
from rapidfuzz import fuzz

from leaklab.course.folder import Handout
from leaklab.course.tasks import grade_id, is_answer

_LIST_MARK = r"(?:[-*+]|\d{1,3}[.)]) +"
_ITEM = re.compile(
    rf"(?:{_LIST_MARK})?\**([-+−]?(?:\d{{1,4}}(?:[.,]\d+)?|\.\d+)) *(?:points?|pts?|marks?)"
    r"\**:\**\s+(.+)",
    re.IGNORECASE | re.DOTALL,
)
_STARTS_ENTRY = re.compile(rf"\n(?=\n|{_LIST_MARK}|\**[-+−]?[\d.,]{{1,8}} *[A-Za-z]{{2,6}}\**:)")
_REWORDED = 60  # the least likeness, out of 100, of an item and its new wording


@dataclass(frozen=True)
class Item:
    """A line such as "0.5 points: names the route"."""

    points: float
    text: str


@dataclass(frozen=True)
class Scheme:
    model: str  # the answer, in the language of its cell
    is_code: bool
    items: tuple[Item, ...]
    guidance: str  # the mark scheme's other lines


def schemes_of(handout: Handout) -> dict[str, Scheme]:
    """By task id. A task that is tested has a model answer and no items."""
    hidden = ClearMarkScheme(config=handout.course.config)
    solution = ClearSolutions(config=handout.course.config)
    begin, end = hidden.begin_mark_scheme_delimeter, hidden.end_mark_scheme_delimeter
    region = re.compile(rf"(?m)^.*{re.escape(begin)}.*\n((?s:.*?))^.*{re.escape(end)}.*$")
    markers = (solution.begin_solution_delimeter, solution.end_solution_delimeter)
    cells = {grade_id(cell): cell for cell in handout.source["cells"]}
    found = {}
    for task in handout.tasks:
        cell = cells.get(task.id, {"source": "", "cell_type": "markdown", "metadata": {}})
        parts, is_code = region.split(cell["source"]), cell["cell_type"] == "code"
        lines = "".join(parts[::2]).splitlines() if is_answer(cell) else []
        model = "\n".join(line for line in lines if not any(mark in line for mark in markers))
        scheme = "\n".join(parts[1::2])
        scheme = re.sub(r"(?m)^[ \t]*#+ ?", "", scheme) if is_code else scheme
        found[task.id] = Scheme(model.strip(), is_code, *_entries(scheme))
    return found


def _entries(scheme: str) -> tuple[tuple[Item, ...], str]:
    items, others = [], []
    for entry in filter(None, map(str.strip, _STARTS_ENTRY.split(scheme))):
        if found := _ITEM.fullmatch(entry):
            points = float(found[1].replace("−", "-").replace(",", "."))
            items.append(Item(points, " ".join(found[2].split())))
        else:
            others.append(entry)
    return tuple(items), "\n\n".join(others)


def ticked_points(items: Sequence[Item], ticks: Iterable[int], worth: float) -> float:
    """A scheme of deductions alone counts down from full marks."""
    start = worth if items and all(item.points <= 0 for item in items) else 0.0
    return within(start + sum(items[tick].points for tick in ticks), worth)


def within(points: float, worth: float) -> float:
    return round(min(max(points, 0.0), worth), 6)


def moved_ticks(
    old: Sequence[Item], ticks: Iterable[int], new: Sequence[Item]
) -> tuple[int, ...] | None:
    """The same items' places in an edited scheme, or None if one of them is gone."""
    kept = {item.text for item in old}
    free = dict(enumerate(item.text for item in new))
    moved = []
    for tick in ticks:
        text = old[tick].text
        likeness = {
            place: fuzz.ratio(text, other)
            for place, other in free.items()
            if other == text or other not in kept
        }
        best = max(likeness, key=lambda place: (likeness[place], place == tick), default=None)
        if best is None or likeness[best] < _REWORDED:
            return None
        moved.append(best)
        del free[best]
    return tuple(sorted(moved))
