"""Read each task's model answer and rubric (nbgrader's "mark scheme") from the source notebook."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from textwrap import dedent

from leaklab.course.folder import Handout
from leaklab.course.regions import Regions
from leaklab.course.tasks import grade_id, is_answer

_BULLET = r"(?:[-*+]|\d{1,3}[.)]) +"
_FRACTION = r"(?:\d{1,4} +)?\d{1,2}/[1-9]\d?|(?:\d{1,4} *)?[¼½¾⅓⅔]"
_NUMBER = rf"[-+−]?(?:{_FRACTION}|\d{{1,4}}(?:[.,]\d+)?|\.\d+)"
_UNIT = r"(?i:points?|pts?|marks?)\b"
_POINTS = rf"(?:{_BULLET})?\**{_NUMBER} *{_UNIT}"
_ITEM = re.compile(rf"(?:{_BULLET})?\**({_NUMBER}) *{_UNIT}\**:\**\s+(.+)", re.DOTALL)
_STARTS_ENTRY = re.compile(
    rf"\n(?=\n|{_BULLET}|\**[-+−]?[\d.,]{{1,8}} *[A-Za-z]{{2,6}}\**:"
    rf"|[ \t]*{_POINTS}\**:)"
)


@dataclass(frozen=True)
class RubricItem:
    """A line such as "0.5 points: names the route". Its text is its identity."""

    points: float
    text: str

    @property
    def first_part(self) -> "RubricItem":
        """A stored mark may hold an item whose text runs on into the next item."""
        return RubricItem(self.points, re.split(rf" {_POINTS}\**:", self.text)[0])


@dataclass(frozen=True)
class Rubric:
    model: str  # the model answer, in the language of its cell
    is_code: bool
    items: tuple[RubricItem, ...]
    guidance: str  # the rubric's other lines
    counts_down: bool = False  # a score starts from full marks, not from 0


def rubrics_of(handout: Handout) -> dict[str, Rubric]:
    """By task id. A task that is tested has a model answer and no items."""
    regions, found = Regions.of(handout.course.config), {}
    cells = {grade_id(cell): cell for cell in handout.source["cells"]}
    for task in handout.tasks:
        cell = cells.get(task.id, {"source": "", "cell_type": "markdown", "metadata": {}})
        source, is_code = cell["source"], cell["cell_type"] == "code"
        model = regions.solution.unmarked(regions.scheme.removed(source)) if is_answer(cell) else ""
        text = "\n".join(regions.scheme.texts(source))
        items, guidance = parse_rubric(re.sub(r"(?m)^[ \t]*#+ ?", "", text) if is_code else text)
        items = items if task.by_hand else ()
        found[task.id] = Rubric(model.strip(), is_code, items, guidance, only_deducts(items))
    return found


def parse_rubric(text: str) -> tuple[tuple[RubricItem, ...], str]:
    """Its items, and its other lines."""
    items, others = [], []
    for entry in filter(None, map(str.strip, _STARTS_ENTRY.split(dedent(text)))):
        if found := _ITEM.fullmatch(entry):
            items.append(RubricItem(_value_of(found[1]), " ".join(found[2].split())))
        else:
            others.append(entry)
    return tuple(items), "\n\n".join(others)


def _value_of(number: str) -> float:
    """Of a number such as "0,5", "1 1/2" or "−½"."""
    spaced = re.sub(r"(?=[¼½¾⅓⅔])", " ", number.lstrip("-+−").replace(",", "."))
    parts = unicodedata.normalize("NFKC", spaced).replace("\N{FRACTION SLASH}", "/").split()
    size = float(sum(map(Fraction, parts)))
    return -size if number[0] in "-−" else size


def only_deducts(items: Sequence[RubricItem]) -> bool:
    return bool(items) and all(item.points <= 0 for item in items)


def most_points(items: Iterable[RubricItem]) -> float:
    return round(sum(max(item.points, 0) for item in items), 6)


def ticked_points(ticked: Iterable[RubricItem], worth: float, counts_down: bool) -> float:
    return within(counts_down * worth + sum(item.points for item in ticked), worth)


def within(points: float, worth: float) -> float:
    return round(min(max(points, 0.0), worth), 6)


def rubric_warnings(rubric: Rubric, worth: float) -> Iterator[str]:
    """What the rubric's author probably did not mean."""
    for line in rubric.guidance.splitlines():
        if re.match(_POINTS, line.lstrip()):
            yield f"“{line}” is not a rubric item. Write an item as “1 point: what earns it”."
    if rubric.items and not rubric.counts_down and (total := most_points(rubric.items)) != worth:
        yield f"the rubric's items add up to {total:g}, but the task is worth {worth:g}."
    texts = [item.text for item in rubric.items]
    for text in sorted({text for text in texts if texts.count(text) > 1}):
        yield f"two rubric items say “{text}”. Give each its own wording."
