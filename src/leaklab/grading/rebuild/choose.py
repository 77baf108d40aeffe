"""Choose the notebook to grade from whatever is in a student's folder."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from leaklab.course.folder import Handout
from leaklab.course.handed_in import RECEIPTS, handed_in, is_notebook
from leaklab.course.settings import MEGABYTE
from leaklab.errors import Unreadable, UserError
from leaklab.grading.code import read_code
from leaklab.grading.rebuild.read import Piece, read_pieces
from leaklab.scores.record import Note

MOST_NOTEBOOKS = 20
MOST_FILES_BESIDE = 20


@dataclass(frozen=True)
class Chosen:
    pieces: list[Piece]
    beside: dict[str, Path]  # the student's other files, by path from the notebook's folder
    notes: list[Note]


def choose(handout: Handout, student: str, limit_mb: float) -> Chosen:
    """Raises Unreadable unless just one notebook is the student's work on this assignment."""
    folder = handout.submitted(student)
    files = [path for path in handed_in(folder) if path.name not in RECEIPTS]
    named = list(filter(is_notebook, files))
    if not named:
        found = ", ".join(path.name for path in files[:3])
        raise Unreadable("no notebook was handed in" + (f", only {found}" if files else ""))
    if len(named) > MOST_NOTEBOOKS:
        raise Unreadable(
            f"{len(named)} notebooks were handed in, past the limit of {MOST_NOTEBOOKS}"
        )

    candidates: dict[Path, list[Piece]] = {}
    broken: dict[Path, str] = {}
    foreign: list[str] = []
    for path in named:
        try:
            pieces = read_pieces(path, limit_mb)
        except Unreadable as error:
            broken[path] = str(error)
        else:
            if reason := _why_foreign(handout, pieces):
                foreign.append(f"{path.name} {reason}")
            else:
                candidates[path] = pieces
    if not candidates:
        raise Unreadable("; ".join([*broken.values(), *foreign]))

    path = _only_one(handout, candidates, folder)
    notes = []
    if path != folder / handout.source_path.name or len(named) > 1:
        among = f", of {len(named)} notebooks" if len(named) > 1 else ""
        notes.append(Note("repair", f"Graded {path.relative_to(folder).as_posix()}{among}."))
    for other, problem in broken.items():
        if other.suffix.casefold() == ".ipynb":
            notes.append(Note("guess", f"Graded {path.name}, because {problem}."))
    found_tasks, tasks = _tasks_found(handout, candidates[path]), len(handout.tasks)
    if found_tasks < tasks / 2:
        notes.append(Note("guess", f"{path.name} shows only {found_tasks} of the {tasks} tasks."))
    others = [each for each in files if each not in named and each.is_relative_to(path.parent)]
    return Chosen(candidates[path], _small_files(others, path.parent), notes)


def _small_files(files: list[Path], folder: Path) -> dict[str, Path]:
    """A helper module or a little data, but not a whole downloads folder. Modules go first."""
    small = [p for p in files if p.stat().st_size < MEGABYTE and os.access(p, os.R_OK)]
    small.sort(key=lambda path: (path.suffix != ".py", len(path.parts)))
    return {str(path.relative_to(folder)): path for path in small[:MOST_FILES_BESIDE]}


def _only_one(handout: Handout, candidates: dict[Path, list[Piece]], folder: Path) -> Path:
    """An untouched download or an exact copy beside the real work is no rival to it."""
    released = {cell["source"].strip() for cell in handout.release["cells"]} | {""}
    by_work: dict[tuple[str, ...], Path] = {}
    for path, pieces in candidates.items():
        work = (p.text for p in pieces if not p.as_released and p.text.strip() not in released)
        by_work.setdefault(tuple(work), path)
    rivals = [path for work, path in by_work.items() if work] or list(by_work.values())
    if len(rivals) > 1:
        names = " and ".join(path.relative_to(folder).as_posix() for path in rivals)
        raise Unreadable(f"{len(rivals)} different notebooks were handed in: {names}")
    return rivals[0]


def _why_foreign(handout: Handout, pieces: list[Piece]) -> str:
    found = _tasks_found(handout, pieces)
    if found >= len(handout.tasks) / 2:
        return ""
    for other in handout.course.handouts():
        with contextlib.suppress(UserError):  # not released, so nobody has it
            if _tasks_found(other, pieces) >= len(other.tasks) / 2:
                return f"is the wrong assignment: it is {other.label}"
    return "" if found else f"is the wrong notebook: it has none of the tasks of {handout.label}"


def _tasks_found(handout: Handout, pieces: list[Piece]) -> int:
    ids = {id for piece in pieces for id in piece.ids}
    absent = [task for task in handout.tasks if task.id not in ids]
    if absent:
        prose = "\n".join(piece.text for piece in pieces if not piece.is_code)
        names = {name for piece in pieces if piece.is_code for name in read_code(piece.text).binds}
        absent = [task for task in absent if task.id not in names and task.title not in prose]
    return len(handout.tasks) - len(absent)
