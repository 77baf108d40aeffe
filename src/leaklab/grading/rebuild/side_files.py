"""Decide which of a student's other files are put beside the notebook, and record the rest."""

import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePath

from leaklab.course.handed_in import is_clutter, is_notebook
from leaklab.errors import Unreadable
from leaklab.grading.answer_key import AnswerKey
from leaklab.grading.rebuild.read import SubmittedCell
from leaklab.grading.static_analysis import read_code
from leaklab.sandbox.plan import MEGABYTE

MOST_FILES = 200


@dataclass(frozen=True)
class SideFiles:
    """Each is by its path from the notebook's folder."""

    found: dict[str, Path] = field(default_factory=dict)
    used: dict[str, Path] = field(default_factory=dict)  # put beside the notebook when it runs
    left_out: dict[str, str] = field(default_factory=dict)  # why, for any that the code may need


def side_files(
    key: AnswerKey,
    cells: list[SubmittedCell],
    notebook: Path,
    submission: Path,
    handed_in: list[Path],
) -> SideFiles:
    """`submission` is the student's folder, with the files `handed_in`, or the notebook alone."""
    folder, named = notebook.parent, _file_names_in(cells)
    if submission == notebook:
        handed_in = _beside_a_lone_notebook(folder, named | set(key.editable_files))
    beside = (path for path in handed_in if path.is_relative_to(folder) and path != notebook)
    paths = (path for path in beside if path.name in named or not is_notebook(path))
    files = SideFiles({path.relative_to(folder).as_posix(): path for path in paths})
    starts = {"", "..", *map(str.casefold, os.listdir(folder))}  # which rule out most strings
    possible = {name for name in named if name.partition("/")[0].casefold() in starts}
    for name in sorted(possible - files.found.keys() - key.provided_files.keys()):
        if not os.path.lexists(place := os.path.normpath(os.path.join(folder, name))):
            continue
        path = Path(place)
        is_inside = path.is_relative_to(folder if submission == notebook else submission)
        if is_inside and path != notebook and not os.path.isdir(path):
            files.left_out[name] = "it is not an ordinary file handed in beside the notebook"

    room = key.limits.file_mb * MEGABYTE / 2  # the other half is for what the notebook writes
    sizes = {name: path.stat().st_size for name, path in files.found.items()}
    # Files that the code names go first, then modules, and then the smallest.
    for name in sorted(sizes, key=lambda n: (n not in named, not n.endswith(".py"), sizes[n])):
        path = files.found[name]
        if not os.access(path, os.R_OK):
            files.left_out[name] = "the grader's account may not read it"
        elif name in key.editable_files:
            if sizes[name] > key.limits.file_mb * MEGABYTE:
                raise Unreadable(f"{name} is past the limit of {key.limits.file_mb:g} MB")
            files.used[name] = path
        elif name in key.provided_files:
            is_imported = name in named and name.endswith(".py")
            if is_imported and _differs(path, key.provided_files[name]):
                files.left_out[name] = "the course's own copy replaces the edited one"
        elif sizes[name] > room or len(files.used) >= MOST_FILES:
            limit = f"{MOST_FILES} files and {key.limits.file_mb / 2:g} MB"
            files.left_out[name] = f"a student's own files are limited to {limit}"
        else:
            files.used[name], room = path, room - sizes[name]
    unexplained = files.found.keys() - key.provided_files.keys() - named
    for edited in key.editable_files:
        stem = PurePath(edited).stem.casefold()
        for name in sorted(unexplained):
            if edited not in files.found or stem in name.casefold():
                files.left_out[name] = f"it may be or hold {edited}, under another name"
    return files


def _differs(path: Path, given: Path) -> bool:
    """Line endings alone are no edit."""
    is_longer = path.stat().st_size > 2 * given.stat().st_size
    return is_longer or path.read_bytes().splitlines() != given.read_bytes().splitlines()


def _file_names_in(cells: list[SubmittedCell]) -> set[str]:
    """The strings in the notebook's code, and the files of the modules that it imports."""
    return {name for cell in cells if cell.is_code for name in _file_names_in_code(cell.text)}


@lru_cache(maxsize=4096)
def _file_names_in_code(text: str) -> frozenset[str]:
    code = read_code(text)
    strings = (PurePath(string).as_posix() for string in code.strings if len(string) < 250)
    return frozenset((*strings, *(f"{module.replace('.', '/')}.py" for module in code.imports)))


def _beside_a_lone_notebook(folder: Path, names: set[str]) -> list[Path]:
    """It may lie among unrelated files, so only named ones count, and never a course's own."""
    if (folder / "nbgrader_config.py").exists():
        return []
    paths = (path for path in folder.iterdir() if path.name in names and not is_clutter(path.name))
    return [path for path in paths if path.is_file() and not path.is_symlink()]
