"""One submission's way: choose, rebuild and plan; run; judge and save."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from leaklab.course.handed_in import handed_in, timestamp_of
from leaklab.course.settings import Grading
from leaklab.course.tasks import marks
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.autograded import graded_notebook, notice_notebook, serialised
from leaklab.grading.code import reach_in
from leaklab.grading.judge import Judge
from leaklab.grading.plan import plan
from leaklab.grading.rebuild.assemble import Rebuilt, rebuild
from leaklab.grading.rebuild.choose import choose
from leaklab.grading.rebuild.scratch import without_interference
from leaklab.sandbox.execute import Run, execute
from leaklab.sandbox.launch import Launcher
from leaklab.sandbox.plan import Plan
from leaklab.scores.holds import reconciled
from leaklab.scores.record import GradingRecord, Note
from leaklab.scores.results import read_record
from leaklab.scores.saving import Saver


@dataclass(frozen=True)
class Prepared:
    key: AnswerKey
    rebuilt: Rebuilt
    plan: Plan
    second_plan: Plan | None
    files: dict[str, Path]  # to copy beside the notebook


@dataclass(frozen=True)
class Attempt:
    prepared: Prepared
    plan: Plan
    run: Run


def prepare(key: AnswerKey, student: str, settings: Grading) -> Prepared:
    """Raises Unreadable for work that cannot be given a score."""
    handout = key.handout
    timestamp_of(handout.submitted(student))
    chosen = choose(handout, student, settings.file_mb)
    rebuilt = rebuild(key, chosen.pieces)
    notes = [*chosen.notes, *rebuilt.notes]
    for name, path in chosen.beside.items():
        if path.suffix == ".py" and (word := reach_in(path.read_text("utf-8", "replace"))):
            notes.append(Note("reach", f"{name} reaches for the grader, with `{word}`."))
    first = plan(key, rebuilt.parts, skip_demonstrations=settings.skip_demonstrations)
    quiet = without_interference(key, rebuilt.parts)
    second = plan(key, quiet, skip_demonstrations=settings.skip_demonstrations) if quiet else None
    folder = handout.release_path.parent
    given = {str(p.relative_to(folder)): p for p in handed_in(folder) if p.suffix != ".ipynb"}
    return Prepared(key, replace(rebuilt, notes=notes), first, second, chosen.beside | given)


def attempt(key: AnswerKey, student: str, launcher: Launcher) -> Attempt:
    """The step that waits on a kernel, and so runs in a thread."""
    prepared = prepare(key, student, launcher.settings)

    def run(each: Plan) -> tuple[Attempt, list[float]]:
        done = execute(launcher, each, prepared.files)
        lost = [
            float(marks(prepared.key.cells[part.place])["points"])
            for index, part in enumerate(prepared.rebuilt.parts)
            if part.role == "test" and part.place is not None and not done.passed(index, each)
        ]
        return Attempt(prepared, each, done), lost

    first, lost = run(prepared.plan)
    if lost and prepared.second_plan:
        second, lost_again = run(prepared.second_plan)
        if sum(lost_again) < sum(lost):
            return second
    return first


def finish(
    outcome: Attempt, student: str, stamp: GradingRecord, saver: Saver, settings: Grading
) -> None:
    """`stamp` holds the digests of what was graded, and by what."""
    prepared = outcome.prepared
    key, parts = prepared.key, prepared.rebuilt.parts
    judge = Judge(key, prepared.rebuilt, outcome.plan, outcome.run, settings)
    verdicts, notes = judge.verdicts(), judge.notes()
    if outcome.plan is prepared.second_plan:
        notes.append(Note("repair", "Left out scratch lines that overwrote names in use."))
    blank = {part.task for part in parts if part.role == "answer" and part.is_stub}
    scores: dict[str, float | None] = {}
    for task in key.handout.tasks:
        for id, points in task.points.items():
            if id in key.tests:
                scores[id] = points if id in verdicts and verdicts[id].outcome == "passed" else 0.0
            else:
                scores[id] = 0.0 if task.id in blank else None
    record = replace(
        stamp, verdicts=verdicts, scores=scores, answers=_digests(prepared), notes=tuple(notes)
    )
    before, entry = read_record(key.handout.autograded(student)), saver.entry(student)
    record = reconciled(key.handout, record, before, entry)
    notebook = graded_notebook(judge, record)
    saver.save_scores(student, record, before, entry)
    saver.save_notebook(student, serialised(notebook))


def refuse(key: AnswerKey, problem: str, student: str, stamp: GradingRecord, saver: Saver) -> None:
    """Record why there is no score, and carry over what earlier marks by hand were given for."""
    before = read_record(key.handout.autograded(student))
    record = replace(stamp, problem=problem)
    if before:
        kept = tuple(note for note in before.notes if note.kind in ("changed", "override"))
        record = replace(record, answers=before.answers, scores=before.scores, notes=kept)
    saver.save_scores(student, replace(record, scores={}), before, saver.entry(student))
    saver.save_notebook(student, serialised(notice_notebook(key, record)))


def _digests(prepared: Prepared) -> dict[str, str]:
    """By task, a digest of what a marker read, give or take white space, and what it was worth."""
    texts: dict[str, list[str]] = {
        task.id: [repr(task.points)] for task in prepared.key.handout.tasks
    }
    for part in prepared.rebuilt.parts:
        if part.task and part.role == "answer" and not part.is_stub:
            texts[part.task] += part.text.split()
    return {id: hashlib.sha256(" ".join(t).encode()).hexdigest()[:16] for id, t in texts.items()}
