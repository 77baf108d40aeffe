"""Turn a sandbox's replies into the score of each test."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.plan import name_of
from leaklab.grading.rebuild.assemble import RebuiltCell
from leaklab.sandbox.plan import Replies, Reply

_UNRUN = Reply(limit="notebook-time")


@dataclass(frozen=True)
class TestResult:
    """How one test cell went."""

    id: str
    points: float
    score: float | None  # None if the test itself went wrong
    reply: Reply  # the one that decided it
    is_forged: bool = False

    @property
    def lost(self) -> bool:
        return self.score is not None and (self.score < self.points or not self.reply.clean)

    @property
    def cause(self) -> str:
        """Why it lost points, for staff."""
        given = f"a score of {self.score or 0:g}"
        if self.reply.points is not None:
            given += ", which the test's code gives. Make its points match the cell's"
        if warned := self.reply.stderr:
            given = f"text on stderr, which nbgrader counts as a failure: {warned[0][:300]}"
        return self.reply.cause or given


@dataclass(frozen=True, eq=False)
class ScoredRun:
    key: AnswerKey
    cells: list[RebuiltCell]
    replies: Replies  # of the run that the student sees
    plain: Replies  # of the run for plain hidden tests

    @cached_property
    def tests(self) -> dict[int, TestResult]:
        """By the cell's index."""
        return {
            index: self._result(index, cell.released_index)
            for index, cell in enumerate(self.cells)
            if cell.role == "test" and cell.released_index is not None and not cell.is_stub
            if self.key.test_at(cell.released_index).gives_verdict
        }

    @cached_property
    def failed_tasks(self) -> list[str]:
        """The tasks that were attempted and lost points."""
        lost = (self.cells[index].task for index, result in self.tests.items() if result.lost)
        return [task for task in dict.fromkeys(lost) if not self.is_blank(task)]

    def scores(self) -> dict[str, float | None]:
        """By grade id. A written answer has None, unless it is blank."""
        tested = {each.id: each.score for each in self.tests.values()}
        return {
            id: tested.get(id, 0.0 if id in self.key.tests or self.is_blank(task.id) else None)
            for task in self.key.tasks
            for id in task.points
        }

    def task_scores(self, task: str) -> dict[str, float | None]:
        """None for a test that went wrong or never ran."""
        own = self.tests_of(task).values()
        return {t.id: None if t.reply.limit == "notebook-time" else t.score for t in own}

    def points(self, task: str) -> float:
        return sum(result.score or 0 for result in self.tests_of(task).values())

    def errors(self) -> dict[str, str]:
        """For staff: why each test or visible check failed, by grade id."""
        errors, first = {}, ""
        for index, cell in enumerate(self.cells):
            reply, result = self.reply(index), self.tests.get(index)
            if result and (result.lost or result.score is None):
                errors[result.id] = result.cause + first
            elif cell.role == "check" and not reply.clean:
                errors[self.key.id_at(cell.released_index)] = reply.cause + first
            elif not (first or result or reply.clean or cell.released_index is None):
                released = self.key.cells[cell.released_index]
                name = self.key.id_at(cell.released_index) or released.get("id", "")
                first = f"; above it, the cell {name!r} stopped with {reply.cause}"
        return errors

    def with_task_from(self, other: "ScoredRun", task: str) -> "ScoredRun":
        """This run, with one task's results taken from another run of the same cells."""
        own = [index for index, cell in enumerate(self.cells) if cell.task == task]
        names = {name_of(kind, index) for kind in ("cell", "hidden", "planted") for index in own}
        replies = self.replies | {n: r for n, r in other.replies.items() if n in names}
        plain = self.plain | {n: r for n, r in other.plain.items() if n in names}
        return replace(self, replies=replies, plain=plain)

    def with_plots(self, drawn: Replies) -> "ScoredRun":
        """This run, with the visible checks' outputs from a run that showed their plots."""
        checks = {name_of("cell", i) for i, cell in enumerate(self.cells) if cell.role == "check"}
        shown = {
            name: replace(self.replies.get(name, drawn[name]), outputs=drawn[name].outputs)
            for name in checks & drawn.keys()
        }
        return replace(self, replies=self.replies | shown)

    def answer(self, task: str) -> str:
        return next((p.text for p in self.cells if p.task == task and p.role == "answer"), "")

    def added_code(self) -> str:
        """The code cells that the student added, or else all of their code."""
        own = [cell for cell in self.cells if cell.is_students and cell.runs]
        return "\n\n".join(cell.text for cell in [p for p in own if p.role == "extra"] or own)

    def tests_of(self, task: str) -> dict[int, TestResult]:
        return {i: result for i, result in self.tests.items() if self.cells[i].task == task}

    def reply(self, index: int) -> Reply:
        return self.replies.get(name_of("cell", index), Reply())

    def own_cells(self, task: str) -> list[int]:
        return [i for i, p in enumerate(self.cells) if p.task == task and p.is_students]

    def is_blank(self, task: str) -> bool:
        return any(p.task == task and p.role == "answer" and p.is_stub for p in self.cells)

    def _result(self, index: int, released_index: int) -> TestResult:
        id, test = self.key.id_at(released_index), self.key.test_at(released_index)
        points = float(self.key.cells[released_index]["metadata"]["nbgrader"]["points"])
        score, reply = points, Reply()
        if test.has_plain_code:
            reply = self.plain.get(name_of("cell", index), _UNRUN)
            try:
                score = score_as_nbgrader(reply, points)
            except ValueError as error:
                return TestResult(id, points, None, Reply(trouble=str(error)))
            if score and self.plain.get(name_of("planted", index), _UNRUN).clean:
                return TestResult(id, points, 0.0, reply, is_forged=True)
        if test.is_confined:
            hidden = self.replies.get(name_of("hidden", index), _UNRUN)
            given = hidden.points
            if given is not None and given > points and not math.isclose(given, points):
                text = f"a score of {given:g}, but its cell is worth {points:g}"
                return TestResult(id, points, None, Reply(trouble=text))
            if given is None or hidden.limit:
                given = points if hidden.clean else 0.0
            reply = hidden if score == points or not hidden.clean else reply
            score = min(score, points if math.isclose(given, points) else given)
        return TestResult(id, points, None if reply.trouble else score, reply)

    def reported(self) -> dict[str, dict[str, float]]:
        """The numbers that the tests chose to show, by task id and then by label."""
        found: dict[str, dict[str, float]] = {}
        for index, result in self.tests.items():
            for label, number in result.reply.reported.items():
                if label in self.key.safe_strings(result.id):
                    found.setdefault(self.cells[index].task, {})[label] = number
        return found

    def cases(self) -> dict[str, str]:
        """The case that the tests used, by each id that they found in the notebook."""
        replies = (result.reply for result in self.tests.values())
        return {typed: case for reply in replies for typed, case in reply.cases.items()}


def line_at(cells: list[RebuiltCell], name: str, number: int) -> tuple[int, str] | None:
    """The cell's index and the text of a line that a traceback names, unless it is a test's."""
    found = re.fullmatch(r"<cell (\d{1,6})>", name)
    if not found or int(found[1]) >= len(cells) or cells[int(found[1])].role == "test":
        return None
    lines = cells[int(found[1])].text.split("\n")
    return (int(found[1]), lines[number - 1].strip()) if 0 < number <= len(lines) else None


def score_as_nbgrader(reply: Reply, points: float) -> float:
    """The rule of nbgrader's `determine_grade`: stderr fails, and a final number is the score."""
    for output in reply.outputs if reply.clean else ():
        match output:
            case {"name": "stderr"}:
                return 0.0
            case {"output_type": "execute_result", "data": {"text/plain": str(text)}} if text:
                try:
                    given = float(text)
                except ValueError:
                    return points
                if given > points:
                    raise ValueError("partial credit cannot be greater than the cell's points")
                return given if given >= 0 else points
    return points if reply.clean else 0.0
