"""Run a rebuilt notebook as often as it takes for its score to rest on evidence."""

import json
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from leaklab.course.bank import filled
from leaklab.course.draft import solution
from leaklab.course.settings import Grading
from leaklab.course.tasks import Notebook, grade_id
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.code import read_code
from leaklab.grading.doubts import notes_on
from leaklab.grading.judge import Judge, Tested
from leaklab.grading.plan import plan
from leaklab.grading.rebuild.assemble import Part, Rebuilt, rebuild
from leaklab.grading.rebuild.read import read_pieces
from leaklab.grading.rebuild.scratch import without_interference
from leaklab.sandbox.plan import Sandbox
from leaklab.scores.record import Note, Verdict, Version


@dataclass(frozen=True)
class Examined:
    judge: Judge
    scores: dict[str, float | None]  # by grade id. None waits for a person, or for a mended test
    verdicts: dict[str, Verdict]
    notes: list[Note]
    versions: list[Version]


class Examiner:
    """Any thread may use it."""

    def __init__(self, sandbox: Sandbox, settings: Grading) -> None:
        self.sandbox, self.settings = sandbox, settings
        self._controls: dict[tuple[Path, bool], Judge] = {}
        self._controlling = threading.Lock()

    def examine(
        self, key: AnswerKey, rebuilt: Rebuilt, files: dict[str, Path], *, controls: bool = True
    ) -> Examined:
        judge, notes = self._run(key, rebuilt.parts, files), list(rebuilt.notes)
        is_short = any(tested.lost for tested in judge.tests.values())
        if is_short and (quiet := without_interference(key, rebuilt.parts)):
            again = self._run(key, quiet, files, shown=rebuilt.parts)
            if again.total > judge.total:
                judge = again
                notes.append(Note("repair", "Left out scratch lines that overwrote names in use."))
        notes += notes_on(judge, rebuilt)
        scores = _scores(judge)
        for id, note in self._against_controls(judge) if controls else ():
            notes.append(note)
            scores[id] = None
        verdicts = {
            tested.id: judge.verdict(index)
            for index, tested in judge.tests.items()
            if scores[tested.id] is not None
        }
        versions = list(self._versions(key, rebuilt, files, notes))
        return Examined(judge, scores, verdicts, list(dict.fromkeys(notes)), versions)

    def _run(
        self,
        key: AnswerKey,
        parts: list[Part],
        files: dict[str, Path],
        shown: list[Part] | None = None,
    ) -> Judge:
        replies = plain = self.sandbox.run(plan(key, parts, files, self.settings, plain=False))
        if any(test.is_plain_and_hidden for test in key.tests.values()):
            plain = self.sandbox.run(plan(key, parts, files, self.settings, plain=True))
        return Judge(key, shown or parts, replies, plain, self.settings)

    def _against_controls(self, judge: Judge) -> Iterator[tuple[str, Note]]:
        """A failure is evidence only if the solution passes that test, here and now.

        And a plain test, which can be fooled, should treat a stub as it does in the release.
        """
        titles = {task.id: task.title for task in judge.key.handout.tasks}
        for index, tested in judge.tests.items():
            task = judge.parts[index].task
            if judge.is_blank(task):
                if not tested.score or not _tests_only_stubs(judge, index):
                    continue
                if not self._control(judge.key, tested.id, solved=False).score:
                    text = f"{titles[task]}: {tested.id} passes, though the answer is untouched."
                    yield tested.id, Note("reach", text, task)
            elif tested.lost:
                model = self._control(judge.key, tested.id, solved=True)
                if model.lost or model.score is None:
                    text = (
                        f"{titles[task]}: the solution fails {tested.id} too, with {model.cause}."
                    )
                    yield tested.id, Note("trouble", text, task)

    def _control(self, key: AnswerKey, test: str, *, solved: bool) -> Tested:
        with self._controlling:
            if (place := (key.handout.source_path, solved)) not in self._controls:
                handout, assignment = key.handout, key.handout.assignment
                parts = rebuilt_from(key, solution(handout) if solved else handout.release).parts
                files = assignment.solved_files() if solved else assignment.given_files()
                self._controls[place] = self._run(key, parts, files)
        return next(each for each in self._controls[place].tests.values() if each.id == test)

    def _versions(
        self, key: AnswerKey, rebuilt: Rebuilt, files: dict[str, Path], notes: list[Note]
    ) -> Iterator[Version]:
        """What each rival answer would score, where a person will have to choose."""
        held = {note.task for note in notes}
        for rival in (rival for rival in rebuilt.rivals if rival.task in held):
            judge = self._run(key, rival.parts, files)
            own = (t for index, t in judge.tests.items() if judge.parts[index].task == rival.task)
            yield Version(rival.task, rival.text, {tested.id: tested.score for tested in own})


def _tests_only_stubs(judge: Judge, index: int) -> bool:
    """Whether it is a plain test that uses nothing of the student's own making."""
    test, task = judge.key.tests[judge.tests[index].id], judge.parts[index].task
    # An answer with no test of its own may be tested here, by a file or an output that it made.
    above = takewhile(lambda p: p.role != "test" or p.task == task, judge.parts[index::-1])
    if any(part.role == "answer" and part.runs for part in above):
        return False
    own = (read_code(part.text).binds for part in judge.parts if part.is_students and part.runs)
    return test.has_plain_code and all(map(read_code(test.text).needs.isdisjoint, own))


def rebuilt_from(key: AnswerKey, notebook: Notebook) -> Rebuilt:
    """For a notebook of the course's own making. No test reads its written answers."""
    written = {task.id: "Model answer." for task in key.handout.tasks if task.by_hand}
    coded = {grade_id(cell) for cell in key.cells if cell["cell_type"] == "code"}
    notebook = filled(notebook, {id: text for id, text in written.items() if id not in coded})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, key.handout.source_path.name)
        path.write_text(json.dumps(notebook), encoding="utf-8")
        return rebuild(key, read_pieces(path, float("inf")))


def _scores(judge: Judge) -> dict[str, float | None]:
    tested = {each.id: each.score for each in judge.tests.values()}
    return {
        id: tested.get(id, 0.0 if id in judge.key.tests or judge.is_blank(task.id) else None)
        for task in judge.key.handout.tasks
        for id in task.points
    }
