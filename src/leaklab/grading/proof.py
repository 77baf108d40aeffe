"""Try a draft on the real grader: its solution, its untouched release, and its sample answers."""

import json
import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from leaklab.course.bank import Sample, filled, read_bank
from leaklab.course.draft import Draft, solution
from leaklab.course.edition import digest
from leaklab.course.folder import Course, Handout
from leaklab.course.settings import Grading
from leaklab.course.tasks import Notebook, Task
from leaklab.errors import UserError
from leaklab.files import file_digest, files_in, write_atomically
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.batch import cores
from leaklab.grading.trial import Trial, Trials


@dataclass(frozen=True)
class Judged:
    task: str
    sample: Sample
    fault: str  # how the verdict differs from the sample's label, if it does


class Prover(ExitStack):
    """Starts the grader once, and only if something has to run."""

    def __init__(self, course: Course) -> None:
        super().__init__()
        self.settings = Grading.of(course.config)

    def prove(self, draft: Draft) -> list[str]:
        """Remarks for the instructor. Raises UserError unless the solution earns every point."""
        assignment = draft.assignment
        files = [file_digest(path) for path in files_in(assignment.release_folder).values()]
        proved = digest([files, self.settings.values(), version("leaklab")])
        memo = assignment.course.workroom / "proved" / f"{assignment.name}.json"
        known = json.loads(memo.read_bytes()) if memo.is_file() else {}
        if proved not in known:
            known = {proved: list(self._remarks(draft))}
            write_atomically(memo, json.dumps(known))
        return list(known[proved])

    def judge_samples(self, draft: Draft, folder: Path) -> list[Judged]:
        """Each sample takes the place of one answer in the solution."""
        running, unclaimed = [], read_bank(folder)
        for handout in draft.solved.handouts:
            key, solved = AnswerKey.of(handout, draft.tests(handout)), solution(handout)
            tasks = {task.id: task for task in handout.tasks if task.has_answer}
            own = read_bank(folder / handout.name)
            _refuse_strays(own.keys() - tasks.keys(), folder / handout.name)
            for id, samples in (read_bank(folder) | own).items():
                if id in tasks:
                    unclaimed.pop(id, None)
                    running += [
                        (
                            key,
                            tasks[id],
                            each,
                            self._start(key, filled(solved, {id: each.text}), id),
                        )
                        for each in (samples if _automatic(key, tasks[id]) else ())
                    ]
        _refuse_strays(set(unclaimed), folder)
        return [
            Judged(task.id, sample, _misjudged(key, task, sample, trial.result()))
            for key, task, sample, trial in tqdm(running, leave=False, disable=None, unit="answer")
        ]

    def _remarks(self, draft: Draft) -> Iterator[str]:
        running = []
        for handout, solved in zip(draft.assignment.handouts, draft.solved.handouts):
            if tests := draft.tests(handout):
                key = AnswerKey.of(handout, tests)
                best = self._start(AnswerKey.of(solved, tests), solution(solved))
                untouched = self._start(key, handout.release)
                running.append((handout, key, best, untouched))
        for handout, key, best, untouched in running:
            points = {
                id: p for task in handout.tasks for id, p in task.points.items() if id in key.tests
            }
            yield from _check_solution(handout, points, best.result())
            if free := {id: s for id in points if (s := untouched.result().scores.get(id))}:
                yield (
                    f"Handed in untouched, {handout.source_path.name} earns "
                    f"{sum(free.values()):g} point(s), in {', '.join(free)}."
                )
            if plain := [id for id in points if points[id] and not key.tests[id].is_guide]:
                yield (
                    f"Plain tests in {handout.source_path.name}, which students' code could fake "
                    f"as under nbgrader: {', '.join(plain)}."
                )

    def _start(self, key: AnswerKey, notebook: Notebook, task: str = "") -> Future[Trial]:
        trials, threads = self._grader
        return threads.submit(trials.grade, key, notebook, only={task} if task else None)

    @cached_property
    def _grader(self) -> tuple[Trials, ThreadPoolExecutor]:
        trials = self.enter_context(Trials(self.settings))
        threads = ThreadPoolExecutor(cores())
        self.callback(threads.shutdown, cancel_futures=True)
        return trials, threads


def _check_solution(handout: Handout, points: dict[str, float], trial: Trial) -> Iterator[str]:
    name = handout.source_path.name
    for id, worth in points.items():
        score, error = trial.scores.get(id), " ".join(trial.errors.get(id, "").split())
        if worth and not _is_full(score, worth):
            earns = "gets no score" if score is None else f"earns {score:g} of {worth:g}"
            own = ", ".join(sorted(handout.assignment.students_files))
            hint = f" With exclude_overwriting, {own} needs its solution, between markers."
            raise UserError(
                f"in {name}, the solution {earns} in the cell {id!r}"
                f"{': ' if error else ''}{error.rstrip('.')}.{hint if own else ''}"
            )
        if error:
            yield f"In {name}, the solution fails {id!r}, which has no points: {error}"


def _automatic(key: AnswerKey, task: Task) -> dict[str, float]:
    return {id: points for id, points in task.points.items() if points and id in key.tests}


def _is_full(score: float | None, worth: float) -> bool:
    return score is not None and math.isclose(score, worth)


def _misjudged(key: AnswerKey, task: Task, sample: Sample, trial: Trial) -> str:
    points = _automatic(key, task)
    if broken := [id for id in points if trial.scores.get(id) is None]:
        return f"{broken[0]} gives it no score: {trial.errors.get(broken[0], 'the test broke')}"
    lost = [id for id, worth in points.items() if not _is_full(trial.scores[id], worth)]
    if sample.right:
        return f"it loses points in {lost[0]}: {trial.errors.get(lost[0], '')}" if lost else ""
    if not lost:
        return "it earns every point"
    # Only a marking guide can name a mistake.
    named = [trial.verdicts[id].mistake for id in lost if key.tests[id].is_guide]
    return f"it is named {', '.join(named)}" if named and sample.label not in named else ""


def _refuse_strays(ids: set[str], folder: Path) -> None:
    if ids:
        raise UserError(f"{folder} has samples for {min(ids)!r}, but no answer cell has that id.")
