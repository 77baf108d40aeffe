"""Recognise an answer that is outside nbgrader's markers: by its label, or because it is a copy."""

import re
from dataclasses import dataclass

from leaklab.course.regions import Regions
from leaklab.course.tasks import Cell, is_answer, is_test, nbgrader_meta

ASKS = re.compile(
    r"(?i)\?|\b(?:you|your|please)\b|(?:^|[.:\n])\W*(?:write|explain|describe|show|state|give|find"
    r"|prove|derive|plot|draw|compute|calculate|discuss|compare|implement|make|use|add|list"
    r"|choose|justify|create|build|summari[sz]e|answer|solve|verify|check|complete)\b"
)
OTTER_SOLUTION = re.compile(r"(?m)(?<=[^#\s])[ \t]*(#+ *SOLUTION(?: NO PROMPT)?)[ \t\r]*$")
_OTTER_CELL = re.compile(r"(?i)\A\s*(#+ *hidden +tests? *#*|## *ignore *##) *\n\s*\S")
# Jupyter Book used this line too, for cells that only set things up.
_OTTER_TEST = re.compile(r"\A\s*(# *HIDDEN) *\n\s*\S")
_EMPHASIS = r"(?:[*_ ]|</?\w+>)*"
_LABEL = re.compile(rf"(?im)^[#> ]*+{_EMPHASIS}(solution|answer(?: key)?){_EMPHASIS}(?::|$)")
_CODE_LABEL = re.compile(r"(?i)\A\s*#+ *(solution) *:? *\n")
# A rubric under a main heading is a section for students to read.
_RUBRIC_LABEL = re.compile(
    rf"(?i)\A(?!##? )[#>\s]*+{_EMPHASIS}((?:grading |marking )?rubric"
    rf"|(?:mark|marking|grading) (?:scheme|guide|notes)){_EMPHASIS}[:\n]"
)
_PLACEHOLDER = re.compile(r"(?i)\A\W*+.*\b(?:your|here|below)\b")
_DISTINCTIVE_LENGTH = 80  # a shorter solution could well be a line of a helper too
_DISTINCTIVE_FUNCTION = 25  # with its `def` line


@dataclass(frozen=True)
class ClearedText:
    """What a release clears. A copy may differ in spaces, quotes, comments and added lines."""

    lines: frozenset[bytes]
    definitions: frozenset[bytes] = frozenset()  # its cell's `def` and `class` lines

    def is_in(self, content: bytes) -> bool:
        """Even by chance. `content` must be `squeezed`."""
        return bool(self.lines) and all(line in content for line in self.lines)

    def is_copied_in(self, content: bytes, *, is_code: bool = True) -> bool:
        if is_code and ClearedText(self.definitions).is_in(content):
            is_long = sum(map(len, self.lines | self.definitions)) >= _DISTINCTIVE_FUNCTION
        else:
            is_long = sum(map(len, self.lines)) >= _DISTINCTIVE_LENGTH
        return is_long and self.is_in(content)

    def is_most_of(self, code: str) -> bool:
        """Whether the code does little but set the same variable in the same way."""
        lines = _lines(code)
        assigns = any(re.match(rb"[\w,]+=", line) for line in self.lines)
        return assigns and self.lines <= lines and len(lines) <= 2 * len(self.lines)


def solutions_in(cells: list[Cell], regions: Regions) -> list[ClearedText]:
    found = []
    for cell in filter(is_answer, cells):
        text = regions.scheme.removed(cell["source"])
        definitions = _lines("\n".join(re.findall(r"(?m)^(?:def|class) \w+[(:].*", text)))
        parts = regions.solution.texts(text) or [text]
        found.append(ClearedText(_lines("".join(parts)), definitions))
        found += [ClearedText(_lines(part)) for part in parts if len(parts) > 1]
    return found


def unmarked_answer(cells: list[Cell], index: int, shown: str, regions: Regions) -> str:
    """How `shown`, the part of a cell that students get, gives an answer away; or nothing."""
    cell = cells[index]
    is_code, is_untyped = cell["cell_type"] == "code", not _has_type(cell, "locked")
    if is_answer(cell) and regions.solution.begin not in cell["source"]:
        return ""  # nbgrader clears all of it
    if marker := _otter_marker(cells, index, shown, regions):
        return (
            f"has otter-grader's `{marker}`, which nbgrader ignores, so students would get its "
            "text. Use nbgrader's markers and cell types, or delete that comment if the text is "
            "meant for students."
        )
    if label := _label(cells, index, shown):
        return (
            f"has text labelled “{label}”, and students would get it. Move it into an answer cell, "
            "or reword the label if it is meant for students."
        )
    if not is_untyped:
        return ""
    content, solutions = squeezed(shown.encode()), solutions_in(cells, regions)
    others = [
        ClearedText(_lines(text))
        for each in cells
        for text in regions.tests.texts(each["source"]) + regions.scheme.texts(each["source"])
    ]
    if any(each.is_copied_in(content, is_code=is_code) for each in solutions + others) or (
        is_code and any(each.is_most_of(shown) for each in solutions)
    ):
        return (
            "repeats a solution, hidden test or mark scheme, and students would get it. Delete "
            "the cell, or make it “Read-only” if it is meant for students."
        )
    return ""


def squeezed(content: bytes) -> bytes:
    return content.translate(None, b" \t\r\n'\"")


def _lines(text: str) -> frozenset[bytes]:
    code = re.sub(r"(?m)#.*|^\s*(?:from \S+ )?import .*", "", text)
    return frozenset(map(squeezed, code.encode().splitlines())) - {b""}


def _has_type(cell: Cell, *more: str) -> bool:
    return any(map(nbgrader_meta(cell).get, ("solution", "grade", "task", *more)))


def _otter_marker(cells: list[Cell], index: int, shown: str, regions: Regions) -> str:
    cell = cells[index]
    patterns = [OTTER_SOLUTION]
    if cell["cell_type"] == "code" and regions.tests.begin not in cell["source"]:
        patterns.append(_OTTER_CELL)
        if is_test(cell) or any("# BEGIN TESTS" in each["source"] for each in cells[:index]):
            patterns.append(_OTTER_TEST)
    return next((found[1] for each in patterns if (found := each.search(shown))), "")


def _label(cells: list[Cell], index: int, shown: str) -> str:
    """`SOLUTION` in capitals counts anywhere. Other labels count only beside a task's cells."""
    cell, above, below = cells[index], cells[:index][-1:], cells[index + 1 :][:1]
    if cell["cell_type"] == "code":
        found = None if is_answer(cell) else _CODE_LABEL.match(shown)
    else:
        found = _RUBRIC_LABEL.match(shown) or _LABEL.search(shown)
    if not found or not re.search(r"[^\W_]", rest := shown[found.end() :]):
        return ""
    before = "".join(each["source"] for each in above if not _has_type(each))
    if _PLACEHOLDER.match(rest) or "example" in (before + shown[: found.start()]).lower():
        return ""
    follows_task = any(map(_has_type, above))
    if follows_task and not shown[: found.start()].strip():
        is_answer_text = True
    else:  # here it may well be part of a question
        is_beside = follows_task or any(map(is_answer, below))
        is_answer_text = is_beside and found.re is not _RUBRIC_LABEL and not ASKS.search(rest)
    counts = found[1] == "SOLUTION" or (is_answer_text and not _has_type(cell, "locked"))
    return found[1] if counts else ""
