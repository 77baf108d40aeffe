"""Start a term: a course folder with a seed of its own, from leaklab's or from last term's."""

import json
import re
import secrets
from pathlib import Path

from nbgrader.preprocessors import IncludeHeaderFooter, InstantiateTests

from leaklab.course.config import CONFIG_FILE, HOOKS_FILE, hooks_text, load, sqlite_url
from leaklab.course.folder import Course
from leaklab.course.packaged import copy_course, fill_new_folder, packaged_course
from leaklab.errors import UserError
from leaklab.files import write_atomically

_SEED_LINE = re.compile(r"(?m)^c\.Grading\.seed *= *\d+\b(?= *(?:#|\r?$))")


def start_term(folder: Path, old: Course | None = None) -> Course:
    folder = folder.resolve()
    if old:
        fill_new_folder(folder, _carried_over(old))
        _cut_ties(folder, old)
    else:
        copy_course(folder)
    _set(folder, "Grading", "seed", secrets.randbelow(2**31))  # scikit-learn takes no larger one
    if hooks := hooks_text(folder):
        write_atomically(folder / HOOKS_FILE, hooks)
    return Course.open(folder)


def _carried_over(old: Course) -> dict[str, Path]:
    """Only what is named here, so that nothing of a student's comes along."""
    around = IncludeHeaderFooter(config=old.config)
    names = [HOOKS_FILE, ".gitignore", "answers", around.header, around.footer]
    names += [InstantiateTests(config=old.config).autotest_filename]
    paths = [old.root / name for name in names if name]
    paths += old.root.glob("*.py")  # the configuration, and any plugins beside it
    paths += [assignment.source_folder for assignment in old.assignments()]
    if outside := [path for path in paths if old.root not in path.parents and path.is_dir()]:
        raise UserError(f"{outside[0]} is outside {old.root}, so copy that course by hand.")
    inside = [path for path in paths if old.root in path.parents and path.exists()]
    parts = {path.relative_to(old.root).as_posix(): path for path in inside}
    return {".gitignore": packaged_course() / ".gitignore"} | parts


def _cut_ties(folder: Path, old: Course) -> None:
    """A setting that names last term's folder or gradebook would mix the two classes."""
    for path in filter(Path.is_file, (folder / CONFIG_FILE, folder / HOOKS_FILE)):
        layout = load(path).CourseDirectory
        if (folder / layout.get("root", "")).resolve() != folder:
            _set(folder, "CourseDirectory", "root", str(folder))
        url = layout.get("db_url", "")
        if url == old.layout.db_url and not re.match(r"sqlite:///[\w.-]+$", url):
            _set(folder, "CourseDirectory", "db_url", sqlite_url(folder / "gradebook.db"))


def _set(folder: Path, section: str, name: str, value: object) -> None:
    """In the Python file, which the JSON file must then not overrule."""
    path, line = folder / CONFIG_FILE, f"c.{section}.{name} = {value!r}"
    text = path.read_bytes().decode()
    if name == "seed":
        write_atomically(path, text := _SEED_LINE.sub(line, text))
    if load(path)[section].get(name) != value:
        write_atomically(path, f"{text.rstrip()}\n\n# This term's own.\n{line}\n")
    if (other := folder / HOOKS_FILE).is_file():
        stored = json.loads(other.read_bytes())
        if stored.get(section, {}).pop(name, None) is not None:
            write_atomically(other, json.dumps(stored, indent=2) + "\n")
