"""Choose the notebook to grade from whatever is in a student's folder."""

import contextlib
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from leaklab.course.folder import Assignment, Handout
from leaklab.course.handed_in import RECEIPTS, handed_in, is_notebook
from leaklab.course.settings import MEGABYTE
from leaklab.course.tasks import Notebook, grade_id
from leaklab.errors import Unreadable, UserError
from leaklab.grading.code import read_code
from leaklab.grading.rebuild.read import Piece, read_pieces, with_picture_files
from leaklab.scores.record import Note

MOST_NOTEBOOKS = 20
MOST_FILES_BESIDE = 20


@dataclass(frozen=True)
class Chosen:
    pieces: list[Piece]
    beside: dict[str, Path]  # the student's files to run it with, by path from its folder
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

    siblings = [each for each in handout.assignment.notebooks if each != handout]
    theirs = {each.source_path.name for each in siblings}
    candidates: dict[Path, list[Piece]] = {}
    broken: dict[Path, str] = {}
    foreign: list[str] = []
    for path in named:
        try:
            pieces = read_pieces(path, limit_mb)
        except Unreadable as error:
            if path.name not in theirs:
                broken[path] = str(error)
            continue
        signs = _signs([(piece.text, piece.ids) for piece in pieces])
        owner = max([handout, *siblings], key=lambda each: _likeness(each, path, signs))
        if reason := _why_foreign(owner, path, pieces, signs):
            foreign.append(f"{path.name} {reason}")
        elif owner is handout:
            candidates[path] = pieces
    count = len(candidates) + len(broken) + len(foreign)
    if not candidates and (broken or count == len(named)):
        raise Unreadable("; ".join([*broken.values(), *foreign]))
    if not candidates:
        text = f"{handout.source_path.name} was not handed in, so the blank release is graded."
        note = Note("guess" if handout.tasks else "repair", text)
        return Chosen(read_pieces(handout.release_path, math.inf), {}, [note])

    released = {cell["source"].strip() for cell in handout.release["cells"]} | {""}
    path = _only_one(released, candidates, folder)
    notes = []
    if path != folder / handout.source_path.name or count > 1:
        among = f", of {count} notebooks" if count > 1 else ""
        notes.append(Note("repair", f"Graded {path.relative_to(folder).as_posix()}{among}."))
    for other, problem in broken.items():
        if other.suffix.casefold() == ".ipynb":
            notes.append(Note("guess", f"Graded {path.name}, because {problem}."))
    found_tasks, tasks = _tasks_found(handout, candidates[path]), len(handout.tasks)
    if found_tasks < tasks / 2:
        notes.append(Note("guess", f"{path.name} shows only {found_tasks} of the {tasks} tasks."))
    others = [each for each in files if each not in named and each.is_relative_to(path.parent)]
    by_address = {each.relative_to(path.parent).as_posix(): each for each in others}
    for name in handout.assignment.students_files & by_address.keys():
        if by_address[name].stat().st_size > limit_mb * MEGABYTE:
            raise Unreadable(f"{name} is past the limit of {limit_mb:g} MB")
    pieces = with_picture_files(candidates[path], by_address, released)
    return Chosen(pieces, _files_beside(handout.assignment, by_address), notes)


def _files_beside(assignment: Assignment, handed: dict[str, Path]) -> dict[str, Path]:
    """The files that students complete; and of their own, a helper module or a little data, but
    not a whole downloads folder. Modules go first."""
    given = assignment.given_files()
    readable = {name: path for name, path in handed.items() if os.access(path, os.R_OK)}
    own = [n for n, p in readable.items() if n not in given and p.stat().st_size < MEGABYTE]
    own.sort(key=lambda name: (not name.endswith(".py"), name.count("/")))
    wanted = {*own[:MOST_FILES_BESIDE], *assignment.students_files}
    return {name: path for name, path in readable.items() if name in wanted}


def _only_one(released: set[str], candidates: dict[Path, list[Piece]], folder: Path) -> Path:
    """An untouched download or an exact copy beside the real work is no rival to it."""
    by_work: dict[tuple[str, ...], Path] = {}
    for path, pieces in candidates.items():
        work = (p.text for p in pieces if not p.as_released and p.text.strip() not in released)
        by_work.setdefault(tuple(work), path)
    rivals = [path for work, path in by_work.items() if work] or list(by_work.values())
    if len(rivals) > 1:
        names = " and ".join(path.relative_to(folder).as_posix() for path in rivals)
        raise Unreadable(f"{len(rivals)} different notebooks were handed in: {names}")
    return rivals[0]


def _signs(cells: list[tuple[str, Iterable[str]]]) -> set[str]:
    """What a notebook is known by: its lines and its ids. Ids alone can be any notebook's."""
    return {sign.strip() for text, ids in cells for sign in (*text.split("\n"), *ids)} - {""}


def _released_signs(release: Notebook) -> set[str]:
    return _signs([(c["source"], (grade_id(c), c.get("id", ""))) for c in release["cells"]])


def _likeness(handout: Handout, path: Path, signs: set[str]) -> tuple[int, bool, int]:
    released = _released_signs(handout.release)
    return len(signs & released), path.name == handout.source_path.name, -len(released)


def _why_foreign(handout: Handout, path: Path, pieces: list[Piece], signs: set[str]) -> str:
    released = _released_signs(handout.release)
    if len(shared := signs & released) > 0.8 * len(released):
        return ""
    for other in handout.course.handouts():
        with contextlib.suppress(UserError):  # not released, so nobody has it
            is_likelier = _likeness(other, path, signs)[0] > len(shared)
            if is_likelier and _tasks_found(other, pieces) >= max(len(other.tasks) / 2, 1):
                return f"is the wrong assignment: it is {other.label}"
    if _tasks_found(handout, pieces) or (
        not handout.tasks and path.name == handout.source_path.name
    ):
        return ""
    return f"is the wrong notebook: it has none of the tasks of {handout.label}"


def _tasks_found(handout: Handout, pieces: list[Piece]) -> int:
    """By a cell's id, a name in the code, a title, or the text of the cell above or below."""
    ids = {id for piece in pieces for id in piece.ids}
    absent = [task for task in handout.tasks if task.id not in ids]
    if absent:
        prose = "\n".join(piece.text for piece in pieces if not piece.is_code)
        names = {name for piece in pieces if piece.is_code for name in read_code(piece.text).binds}
        texts, cells = {piece.text for piece in pieces} - {""}, handout.release["cells"]
        for pair in pairwise(cells):
            names |= {grade_id(a) for a, b in (pair, pair[::-1]) if b["source"].strip() in texts}
        absent = [task for task in absent if task.id not in names and task.title not in prose]
    return len(handout.tasks) - len(absent)
