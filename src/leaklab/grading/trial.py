"""Grade the course's own notebooks, such as its solutions and samples, and store nothing."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass, replace

from leaklab.course.settings import Grading
from leaklab.course.tasks import Notebook
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.examiner import Examiner, rebuilt_from
from leaklab.grading.judge import Judge
from leaklab.grading.rebuild.assemble import Part
from leaklab.grading.sandboxes import sandbox_for_own_code
from leaklab.scores.record import Note, Verdict


@dataclass(frozen=True)
class Trial:
    scores: dict[str, float | None]  # by grade id
    verdicts: dict[str, Verdict]
    notes: list[Note]
    errors: dict[str, str]  # for staff, by the grade id of each test or visible check that failed


class Trials:
    """Use it in a `with` block. Any thread may ask it to grade."""

    def __init__(self, settings: Grading) -> None:
        self._settings = settings

    def __enter__(self) -> "Trials":
        self._cleanup = contextlib.ExitStack()
        self._sandbox = self._cleanup.enter_context(sandbox_for_own_code(self._settings))
        return self

    def __exit__(self, *_: object) -> None:
        self._sandbox.stop()
        self._cleanup.close()

    def grade(
        self,
        key: AnswerKey,
        notebook: Notebook,
        *,
        only: Collection[str] | None = None,
        seed: int | None = None,
        solved_files: bool = True,
    ) -> Trial:
        """`only` names the tasks to test, which spares running the rest.

        Without `solved_files`, the files that students complete are as they were released.
        """
        rebuilt, settings = rebuilt_from(key, notebook), self._settings
        if only is not None:
            rebuilt = replace(rebuilt, parts=_testing_only(rebuilt.parts, only))
        if seed is not None:
            settings = Grading(config=settings.config, seed=seed)
        assignment = key.handout.assignment
        files = assignment.solved_files() if solved_files else assignment.given_files()
        found = Examiner(self._sandbox, settings).examine(key, rebuilt, files, controls=False)
        return Trial(found.scores, found.verdicts, found.notes, _errors(found.judge))


def _testing_only(parts: list[Part], tasks: Collection[str]) -> list[Part]:
    last = max(
        (i for i, p in enumerate(parts) if p.task in tasks and p.role != "given"), default=-1
    )
    return [
        replace(part, is_stub=True)
        if part.role in ("test", "check") and part.task not in tasks
        else part
        for part in parts[: last + 1]
    ]


def _errors(judge: Judge) -> dict[str, str]:
    errors, first = {}, ""
    for index, part in enumerate(judge.parts):
        reply, tested = judge.cell(index), judge.tests.get(index)
        if tested and (tested.lost or tested.score is None):
            errors[tested.id] = tested.cause + first
        elif part.role == "check" and part.place is not None and not reply.clean:
            errors[judge.key.id_at(part.place)] = reply.cause + first
        elif not (first or tested or reply.clean or part.place is None):
            cell = judge.key.id_at(part.place) or judge.key.cells[part.place].get("id", "")
            first = f"; above it, the cell {cell!r} stopped with {reply.cause}"
    return errors
