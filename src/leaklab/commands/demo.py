"""The whole cycle on a made-up class, whose answers and marks are model-written."""

import argparse
import json
import shutil
from datetime import date, timedelta
from pathlib import Path
from random import Random

from leaklab.commands.grade import grading_summary
from leaklab.commands.release import release_all
from leaklab.commands.terminal import table
from leaklab.course.bank import Sample, filled, read_bank, sample_answers
from leaklab.course.folder import Course, Handout
from leaklab.course.packaged import copy_course
from leaklab.course.tasks import Task
from leaklab.errors import UserError
from leaklab.files import write_atomically
from leaklab.grading.batch import grade
from leaklab.lms.set_due_date import set_deadline
from leaklab.reports import write_feedback, write_report
from leaklab.scores.history import Author
from leaklab.scores.marker_decisions import Decision
from leaklab.scores.marks import MarkWriter
from leaklab.scores.results import Result, results
from leaklab.scores.rubrics import Rubric

# Each student's chance of a right answer. None hands in the notebook untouched.
_CLASS = {
    **{"ada": 1.0, "bao": 0.9, "chidi": 0.7, "dana": 0.7},
    **{"emil": 0.6, "farah": 0.5, "gus": 0.3, "hana": None},
}
_LEFT_UNMARKED = "dana"
_SHOWN = ("emil", -1)  # whose feedback to open, and on which assignment: the last is digits-lab
_COMMENT = "A fair start. Now say which rows each number was learned from, and why that matters."


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("leaklab-demo"), help="default: leaklab-demo"
    )


def run(options: argparse.Namespace) -> None:
    folder = options.folder
    course = _new_course(folder)
    assignments = course.assignments()
    print(f"Releasing {len(assignments)} assignments in {folder}, and handing in sample work.")
    release_all(assignments, say=lambda line: None)
    assignments = course.assignments()  # afresh, since a release may rewrite its source
    for assignment in assignments:  # so that feedback withholds nothing
        set_deadline(assignment, f"{date.today() - timedelta(days=2)} UTC")
    handed_in = {handout.label: _hand_in(handout) for handout in course.handouts()}
    graded = grade(assignments, progress=True, own_code=True)
    print(*grading_summary(graded), sep="\n")

    print(f"\nMarking the written answers, except {_LEFT_UNMARKED}'s. Scores:")
    columns, reports = [], []
    for handout in course.handouts():
        marked = _mark(handout, handed_in[handout.label])
        columns.append([handout.label, *map(_score, marked)])
        write_feedback(handout)
        reports.append(write_report(handout)[0])
    print(*table(list(zip(["", *sorted(_CLASS)], *columns))), sep="\n")
    student, shown = _SHOWN
    print("\nOpen these in a browser:")
    pages = [("A student's feedback", course.handouts()[shown].feedback(student))]
    pages += [("The class report", reports[shown])]
    print(*table([(what, str(path)) for what, path in pages]), sep="\n")


def _new_course(folder: Path) -> Course:
    """An earlier demo is replaced. No other folder is touched."""
    sign = folder / ".leaklab" / "demo"
    if sign.is_file():
        students = {path.name for path in folder.glob("submitted/*")}
        if not students <= _CLASS.keys():
            raise UserError(f"{folder} now holds other students' work. Name a new folder.")
        shutil.rmtree(folder)
    copy_course(folder)
    write_atomically(sign, "")
    return Course.open(folder)


def _hand_in(handout: Handout) -> dict[str, dict[str, Sample]]:
    bank = read_bank(handout.assignment.answers_folder)
    work = {}
    for student, skill in _CLASS.items():
        rng = Random(f"{student} {handout.assignment.name}")
        work[student] = sample_answers(bank, skill, rng) if skill else {}
        answers = {id: sample.text for id, sample in work[student].items()}
        if skill:  # where each student has a case of their own, this picks it
            answers["student_id"] = f'student_id = "{student}"'
        notebook = filled(handout.release, answers)
        path = handout.submitted(student) / handout.source_path.name
        write_atomically(path, json.dumps(notebook))
    return work


def _mark(handout: Handout, work: dict[str, dict[str, Sample]]) -> list[Result]:
    """Stand in for a TA, going by each sample's label."""
    with handout.course.gradebook() as gradebook:
        marks = MarkWriter(gradebook, handout)
        decisions = [
            _decision(student, task, answers[task.id], marks.rubrics[task.id])
            for student, answers in work.items()
            for task in handout.tasks
            if task.by_hand and task.id in answers and student != _LEFT_UNMARKED
        ]
        marks.decide(decisions, Author("demo"))
        return results(gradebook, handout)


def _decision(student: str, task: Task, sample: Sample, rubric: Rubric) -> Decision:
    earning = tuple(index for index, item in enumerate(rubric.items) if item.points > 0)
    if sample.right:
        return Decision(student, task.id, task.max_score, ticks=earning)
    return Decision(student, task.id, comment=_COMMENT, ticks=earning[:1])


def _score(result: Result) -> str:
    return f"{result.points_so_far:g} so far" if result.score is None else f"{result.score:g}"
