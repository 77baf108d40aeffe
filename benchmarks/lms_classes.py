"""Make a Canvas download and gradebook for a made-up class, and time the commands that use them.

python benchmarks/lms_classes.py [--students 10 100 1000] [--keep FOLDER]
"""

import argparse
import csv
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from timing import timed

from leaklab.course.bank import filled, read_bank, sample_answers
from leaklab.course.folder import Course, Handout
from leaklab.course.handed_in import digest_of
from leaklab.course.packaged import copy_course
from leaklab.course.release import release
from leaklab.grading.batch import grade
from leaklab.scores.decisions import Decision
from leaklab.scores.history import Author
from leaklab.scores.marks import Marks
from leaklab.scores.record import GradingRecord
from leaklab.scores.results import results
from leaklab.scores.saving import Saver

ASSIGNMENT, GRADED = "02-standardise", 3


def canvas_id(index: int) -> str:
    """The Canvas id of the student at `index`, which `leaklab collect` makes their student id."""
    return str(48000 + index)


def canvas_zip(
    path: Path,
    notebooks: Sequence[bytes],
    students: int | None = None,
    *,
    file_name: str = "notebook.ipynb",
    late: Collection[int] = (),
    first_file_id: int = 9_000_000,
) -> Path:
    """One student for each notebook, or `students` who take the notebooks in turn.

    Give a later download a higher `first_file_id`, as Canvas would.
    """
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for index in range(len(notebooks) if students is None else students):
            name = f"{_surname(index).lower()}student{'_LATE' if index in late else ''}"
            prefix = f"{name}_{canvas_id(index)}_{first_file_id + index}"
            archive.writestr(f"{prefix}_{file_name}", notebooks[index % len(notebooks)])
    return path


def canvas_sheet(path: Path, students: int, title: str, points: float = 20) -> Path:
    """The same class's gradebook, with one empty column called `title`."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{title} (55501)"]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*header, "Current Score"])
        writer.writerow(["    Points Possible", "", "", "", "", f"{points:.2f}", "(read only)"])
        for index in range(students):
            name = _surname(index)
            ids = [canvas_id(index), f"{index:07}", f"s{name.lower()}"]
            writer.writerow([f"{name}, Student", *ids, "Section A", "", ""])
    return path


def copy_grading(
    saver: Saver, student: str, graded: bytes, before: GradingRecord | None = None
) -> None:
    """Give a student the result of another who handed in the same files, and run nothing."""
    notebook = json.loads(graded)
    record = replace(GradingRecord.of(notebook), work=digest_of(saver.handout.submitted(student)))
    notebook["metadata"]["leaklab"]["record"] = record.stored()
    saver.save_scores(student, record, before)
    saver.save_notebook(student, json.dumps(notebook).encode())


def _surname(index: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in f"{index:04}").title()


def _graded_samples(folder: Path) -> list[tuple[bytes, bytes]]:
    """Release a course there. A few notebooks, as handed in and as graded in a copy of it."""
    copy_course(folder)
    release(_handout(folder).assignment)
    handout = _handout(Path(shutil.copytree(folder, folder.with_name("samples"))))
    bank, handed_in = read_bank(handout.assignment.answers_folder), {}
    for number in range(GRADED):
        answers = sample_answers(bank, 0.8, Random(number))
        notebook = filled(handout.release, {id: each.text for id, each in answers.items()})
        id = canvas_id(number)
        handed_in[id] = json.dumps(notebook, indent=1).encode()
        handout.submitted(id).mkdir(parents=True)
        (handout.submitted(id) / handout.source_path.name).write_bytes(handed_in[id])
    grade([handout.assignment])
    return [(work, handout.autograded(id).read_bytes()) for id, work in handed_in.items()]


def _grade_and_mark(handout: Handout, students: int, graded: Sequence[bytes]) -> None:
    """Each student takes the result of the sample that they handed in, and a mark for the rest."""
    with handout.course.gradebook() as gradebook:
        saver = Saver(gradebook, handout)
        for index in range(students):
            copy_grading(saver, canvas_id(index), graded[index % GRADED])
        decisions = [
            Decision(result.student.id, each.task.id, 1)
            for result in results(gradebook, handout)
            for each in result.tasks
            if each.waiting
        ]
        Marks(gradebook, handout).decide(decisions, Author("benchmark"))


def _time_commands(
    folder: Path, students: int, samples: list[tuple[bytes, bytes]]
) -> Iterator[tuple[str, str]]:
    def step(title: str, *arguments: str) -> tuple[str, str]:
        before = os.times()
        wall, after = timed(folder, ["leaklab", *arguments]), os.times()
        cpu = after.children_user + after.children_system
        return title, f"{wall:.1f} ({cpu - before.children_user - before.children_system:.1f})"

    handed_in, graded = zip(*samples)
    canvas_zip(folder / "download.zip", handed_in, students)
    canvas_sheet(folder / "sheet.csv", students, ASSIGNMENT)
    sheet = ("--sheet", "sheet.csv")
    yield step("collect", "collect", ASSIGNMENT, "download.zip")
    yield step("roster", "roster", "sheet.csv")
    _grade_and_mark(_handout(folder), students, graded)
    yield step("collect again", "collect", ASSIGNMENT, "download.zip", *sheet)
    yield step("export", "export", ASSIGNMENT, "--tasks")
    yield step("export --sheet", "export", ASSIGNMENT, *sheet)
    timed(folder, ["leaklab", "feedback", ASSIGNMENT])  # `due` keeps these pages up to date
    yield step("due", "due", ASSIGNMENT, "2026-10-01 UTC")
    yield step("due --student", "due", ASSIGNMENT, "+2d", "--student", canvas_id(0))
    with (folder / "uploads" / f"{ASSIGNMENT}-grades.csv").open(encoding="utf-8") as file:
        entered = sum(
            bool(row["ID"] and row[f"{ASSIGNMENT} (55501)"]) for row in csv.DictReader(file)
        )
    assert entered == students, f"{entered} of {students} grades were entered"


def _handout(folder: Path) -> Handout:
    return Course.open(folder).assignments([ASSIGNMENT])[0].handouts[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the courses there")
    options, columns = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        top = (options.keep or Path(scratch)).resolve()
        samples = _graded_samples(top / "released")
        for students in options.students:
            folder = Path(shutil.copytree(top / "released", top / str(students)))
            columns.append(dict(_time_commands(folder, students, samples)))
    print(f"Wall (CPU) seconds for {ASSIGNMENT}, from Canvas, by the number of students\n")
    print("| Command |", *(f"{students:,} |" for students in options.students))
    print("|---|" + "--:|" * len(columns))
    for title in columns[0]:
        print(f"| `{title}` |", *(f"{column[title]} |" for column in columns))


if __name__ == "__main__":
    main()
