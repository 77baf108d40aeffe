"""Make a Canvas download, a gradebook export and gradings for a made-up class of any size."""

import csv
import json
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from leaklab.course.handed_in import digest_of
from leaklab.scores.record import GradingRecord
from leaklab.scores.saving import Saver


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
