"""An assignment as the grader needs it: the released cells, with the tests and mark schemes."""

import re
from dataclasses import dataclass
from functools import cached_property

from nbgrader.preprocessors import ClearHiddenTests
from traitlets.config import Config

from leaklab.course.folder import Handout
from leaklab.course.tasks import Cell, Task, grade_id, is_answer
from leaklab.grading.code import read_code


@dataclass(frozen=True)
class Test:
    text: str  # as in the source
    visible: str
    hidden: str


@dataclass(frozen=True)
class AnswerKey:
    """Answers go into the *released* cells, so a missed one cannot earn the solution's marks."""

    handout: Handout
    tests: dict[str, Test]  # by grade id

    @classmethod
    def of(cls, handout: Handout, tests: dict[str, str]) -> "AnswerKey":
        config = handout.course.config
        return cls(handout, {id: split_test(text, config) for id, text in tests.items()})

    @property
    def cells(self) -> list[Cell]:
        return list(self.handout.release["cells"])

    @cached_property
    def places(self) -> dict[str, int]:
        """A released cell's index, by its cell id and by its grade id."""
        by_id = {cell.get("id", ""): place for place, cell in enumerate(self.cells)}
        by_grade_id = {grade_id(cell): place for place, cell in enumerate(self.cells)}
        return {id: place for id, place in (by_id | by_grade_id).items() if id}

    @cached_property
    def answered(self) -> dict[int, Task]:
        """The tasks that have an answer cell, by its index."""
        tasks = {self.places[task.id]: task for task in self.handout.tasks}
        return {place: task for place, task in tasks.items() if is_answer(self.cells[place])}

    @cached_property
    def model_answers(self) -> dict[str, str]:
        """The source's answer cells by task id. A written one holds its mark scheme too."""
        return {grade_id(c): c["source"] for c in self.handout.source["cells"] if is_answer(c)}

    @cached_property
    def deliverables(self) -> dict[str, frozenset[str]]:
        """By task id, the names that its solution binds and its tests ask for."""
        found = {}
        for place, task in self.answered.items():
            tests = [read_code(self.tests[id].text) for id in task.points if id in self.tests]
            asked = {name for test in tests for name in test.needs | test.strings}
            is_code = self.cells[place]["cell_type"] == "code"
            bound = read_code(self.model_answers[task.id]).binds if is_code else frozenset()
            found[task.id] = bound & {task.id} or bound & asked
        return found


def split_test(text: str, config: Config) -> Test:
    """Part a test cell at nbgrader's markers for hidden regions."""
    markers = ClearHiddenTests(config=config)
    begin, end = map(re.escape, (markers.begin_test_delimeter, markers.end_test_delimeter))
    parts = re.split(rf"(?m)^.*{begin}.*\n((?s:.*?))^.*{end}.*$", text)
    return Test(text, "".join(parts[::2]), "".join(parts[1::2]))
