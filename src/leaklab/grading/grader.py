"""Grade one notebook: from an answer key and a file to scores, hints and reasons for a hold.

Releasing, `check`, `grade`, `try` and Gradescope all come here. Nothing is stored, and any thread
may call these functions.
"""

import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from leaklab.course.bank import filled
from leaklab.course.tasks import Notebook
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.failure_messages import gave_no_answer, verdicts_for
from leaklab.grading.hold_reasons import notes_on
from leaklab.grading.plan import plan, plan_for_plots, testing_only, without_plot_checks
from leaklab.grading.rebuild.assemble import RebuiltCell, RebuiltNotebook, rebuild
from leaklab.grading.rebuild.choose import choose
from leaklab.grading.rebuild.read import submitted_cells
from leaklab.grading.rebuild.scratch import without_interference
from leaklab.grading.rebuild.side_files import SideFiles
from leaklab.grading.scoring import ScoredRun, TestResult
from leaklab.grading.static_analysis import read_code
from leaklab.sandbox.plan import Sandbox
from leaklab.scores.record import Note, Verdict, Version

_MOST_ALTERNATIVE_RUNS = 12
_LONGEST_EVIDENCE = 5000  # characters
_control_lock = threading.Lock()


@dataclass(frozen=True)
class GradedNotebook:
    run: ScoredRun
    scores: dict[
        str, float | None
    ]  # by grade id. None waits for a person, or for a test to be fixed
    verdicts: dict[str, Verdict]
    notes: list[Note]
    versions: list[Version]

    @property
    def errors(self) -> dict[str, str]:
        return self.run.errors()


def grade_submission(
    key: AnswerKey, submission: Path, sandbox: Sandbox, *, with_plots: bool = False
) -> GradedNotebook:
    """`submission` is a student's folder, or a notebook file. Raises Unreadable if it has no score.

    `with_plots` also draws the plots of failed tasks, for a feedback page.
    """
    chosen = choose(key, submission)
    rebuilt = rebuild(key, chosen.cells)
    runs = _Runs(key, sandbox, key.provided_files | chosen.files.used)
    run = runs.run(rebuilt.cells, plots_later=with_plots)
    run, notes, versions = _without_scratch_errors(runs, run)
    if with_plots and (drawing := plan_for_plots(key, run.cells, runs.files, run.failed_tasks)):
        run = run.with_plots(sandbox.run(drawing))
    notes = [*chosen.notes, *rebuilt.notes, *notes]
    notes += notes_on(run, rebuilt, chosen.files)
    scores = run.scores()
    for id, note in _against_controls(run, sandbox):
        notes.append(note)
        scores[id] = None
    doubts, alternatives = _unsettled_doubts(runs, run, rebuilt, notes)
    notes = [replace(n, evidence=n.evidence[:_LONGEST_EVIDENCE]) for n in (*doubts, *notes)]
    notes = list(dict.fromkeys(notes))
    return GradedNotebook(run, scores, verdicts_for(run, scores), notes, [*alternatives, *versions])


def grade_sample(
    key: AnswerKey,
    notebook: Notebook,
    sandbox: Sandbox,
    *,
    only: Collection[str] | None = None,
    solved_files: bool = True,
) -> GradedNotebook:
    """Grade a notebook of the course's own, such as the solution, in one run.

    `only` names the tasks to test. Without `solved_files`, the files that students complete are
    as they were released.
    """
    # A model answer in Markdown may quote its rubric, and no test reads it.
    written = (task.id for i, task in key.answered.items() if key.cells[i]["cell_type"] != "code")
    notebook = filled(notebook, dict.fromkeys(written, "Model answer."))
    rebuilt = rebuild(key, submitted_cells(notebook["cells"]))
    files = key.solved_files if solved_files else key.provided_files
    run = _Runs(key, sandbox, files).run(rebuilt.cells, only)
    scores, notes = run.scores(), [*rebuilt.notes, *notes_on(run, rebuilt, SideFiles())]
    return GradedNotebook(run, scores, verdicts_for(run, scores), notes, [])


@dataclass(frozen=True)
class _Runs:
    key: AnswerKey
    sandbox: Sandbox
    files: dict[str, Path]

    def run(
        self,
        cells: list[RebuiltCell],
        only: Collection[str] | None = None,
        *,
        plots_later: bool = False,
    ) -> ScoredRun:
        cells = cells if only is None else testing_only(cells, only)
        shown = plan(self.key, cells, self.files, plain=False)
        replies = plain = self.sandbox.run(
            without_plot_checks(cells, shown) if plots_later else shown
        )
        tests = (self.key.test_at(p.released_index) for p in cells if p.role == "test" and p.runs)
        if any(test.is_plain_and_hidden for test in tests):
            plain = self.sandbox.run(plan(self.key, cells, self.files, plain=True))
        return ScoredRun(self.key, cells, replies, plain)


def _without_scratch_errors(
    runs: _Runs, run: ScoredRun
) -> tuple[ScoredRun, list[Note], list[Version]]:
    """Run again without scratch lines that overwrite names in use, if a task lost points.

    The second run counts only for a task that gave no answer in the first. If it gave a wrong
    one, the second would be a second guess, so a person decides.
    """
    notes, versions = list[Note](), list[Version]()
    quiet, lines = without_interference(runs.key, run.cells)
    if not (lines and run.failed_tasks):
        return run, notes, versions
    again, evidence = runs.run(quiet), "\n".join(lines)
    for task in run.failed_tasks:
        if again.points(task) <= run.points(task):
            continue
        title = runs.key.title(task)
        if gave_no_answer(run, task):
            run = run.with_task_from(again, task)
            text = "Left out scratch lines that overwrote names in use."
            notes.append(Note("repair", text, evidence=evidence))
        else:
            text = f"{title}: it gives another answer without scratch lines that overwrite names."
            notes.append(Note("guess", text, task, evidence=evidence))
            left_out = "".join(f"# Without: {line}\n" for line in evidence.split("\n"))
            versions.append(Version(task, left_out + run.answer(task), again.task_scores(task)))
    return run, notes, versions


def _unsettled_doubts(
    runs: _Runs, run: ScoredRun, rebuilt: RebuiltNotebook, notes: list[Note]
) -> tuple[list[Note], list[Version]]:
    """Run the other readings of each doubted answer. If all score the same, nobody need choose."""
    holds, versions, runs_left = list[Note](), list[Version](), _MOST_ALTERNATIVE_RUNS
    held = {note.task for note in notes if note.kind != "repair"}
    certain = {doubt.task for doubt in rebuilt.doubts if doubt.holds_full_marks}
    for task in sorted(runs.key.tasks, key=lambda task: task.id not in certain):
        lost = task.id in run.failed_tasks
        doubts = [d for d in rebuilt.doubts if d.task == task.id and (lost or d.holds_full_marks)]
        if not doubts and task.id not in held:
            continue
        alternatives = [
            alternative for alternative in rebuilt.alternatives if alternative.task == task.id
        ]
        tried = [
            Version(
                task.id,
                alternative.text,
                runs.run(alternative.cells, {task.id}).task_scores(task.id),
            )
            for alternative in alternatives[:runs_left]
        ]
        runs_left -= len(tried)
        own = run.task_scores(task.id)
        if own and len(tried) == len(alternatives) and all(each.scores == own for each in tried):
            doubts = [doubt for doubt in doubts if not doubt.is_choice]
        if doubts:
            doubt = max(reversed(doubts), key=lambda doubt: doubt.holds_full_marks)
            text = f"{task.title}: {doubt.text}."
            holds.append(Note("guess", text, task.id, evidence=doubt.evidence))
        versions += tried if doubts or task.id in held else []
    return holds, versions


def _against_controls(run: ScoredRun, sandbox: Sandbox) -> Iterator[tuple[str, Note]]:
    """A failure is evidence only if the solution passes the same test on this machine.

    A plain test can be fooled, so it should also treat a blank answer as it does in the release.
    """
    key = run.key
    for index, result in run.tests.items():
        task = run.cells[index].task
        if run.is_blank(task):
            is_suspect = result.score and _tests_only_stubs(run, index)
            if is_suspect and not _control(key, sandbox, result.id, solved=False).score:
                text = f"{key.title(task)}: {result.id} passes, though the answer is untouched."
                yield result.id, Note("reach", text, task, evidence=run.added_code())
        elif result.lost and not key.is_proved_here:
            model = _control(key, sandbox, result.id, solved=True)
            if model.lost or model.score is None:
                text = f"{key.title(task)}: the solution fails {result.id} too, with {model.cause}."
                yield result.id, Note("trouble", text, task)


def _control(key: AnswerKey, sandbox: Sandbox, test: str, *, solved: bool) -> TestResult:
    with _control_lock:
        tests = _control_run(key, sandbox, solved).tests  # type: ignore[arg-type]
    return next(each for each in tests.values() if each.id == test)


@lru_cache(maxsize=32)
def _control_run(key: AnswerKey, sandbox: Sandbox, solved: bool) -> ScoredRun:
    notebook = key.solution if solved else key.release
    return grade_sample(key, notebook, sandbox, solved_files=solved).run


def _tests_only_stubs(run: ScoredRun, index: int) -> bool:
    """Whether it is a plain test that uses nothing of the student's own making."""
    test, task = run.key.tests[run.tests[index].id], run.cells[index].task
    # An answer with no test of its own may be tested here, by a file or an output that it made.
    above = takewhile(lambda p: p.role != "test" or p.task == task, run.cells[index::-1])
    if any(cell.role == "answer" and cell.runs for cell in above):
        return False
    own = (read_code(cell.text).binds for cell in run.cells if cell.is_students and cell.runs)
    return test.has_plain_code and all(map(read_code(test.text).needs.isdisjoint, own))
