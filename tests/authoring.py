"""Write small assignments as an instructor would, in ordinary nbgrader cells."""

import json
import shutil

from courses import Folder
from own_course import ROOT

from leaklab.course.folder import Course
from leaklab.course.release import release
from leaklab.course.tasks import grade_id, read_notebook

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
SCHEME = "\n=== BEGIN MARK SCHEME ===\n- 2 points: says zebra.\n=== END MARK SCHEME ==="


def cell(kind, text, id=None, **flags):
    made = {"cell_type": kind, "source": text, "metadata": {}}
    if id:
        plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        made["metadata"]["nbgrader"] = plain | {"grade_id": id} | flags
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def prose(text):
    return cell("markdown", text)


def given(text, id=None):
    return cell("code", text, id, locked=True)


def answer(id, text):
    return cell("code", f"### BEGIN SOLUTION\n{text}\n### END SOLUTION", id, solution=True)


def hidden(text):
    return f"### BEGIN HIDDEN TESTS\n{text}\n### END HIDDEN TESTS"


def scored(id, text, points=1):
    return cell("code", text, id, grade=True, locked=True, points=points)


def written(id, text, points=2):
    return cell("markdown", text, id, grade=True, solution=True, points=points)


def task_cell(id, text, points=2):
    return cell("markdown", text, id, task=True, locked=True, points=points)


def counting(name="count"):
    """The least task that can be graded."""
    return [answer(name, f"{name} = 3"), scored(f"{name}-value", hidden(f"assert {name} == 3"))]


def notebook_of(cells, kernel=KERNEL):
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}


class Desk(Folder):
    """A course whose one assignment is `hw`."""

    @classmethod
    def at(cls, root, cells=None):
        root.mkdir(parents=True)
        shutil.copy(ROOT / "nbgrader_config.py", root)
        desk = cls(root)
        desk.write("hw.ipynb", notebook_of(cells or counting()))
        return desk

    @property
    def assignment(self):
        return Course.open(self.root).assignments(["hw"])[0]

    def write(self, name, content):
        """A file of the source folder, from a notebook, its cells, text or bytes."""
        content = notebook_of(content) if isinstance(content, list) else content
        content = json.dumps(content) if isinstance(content, dict) else content
        path = self.root / "source" / "hw" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def publish(self, **options):
        """Release with no proof, which spares starting the grader."""
        return release(self.assignment, **options)

    def released_cells(self, name="hw"):
        cells = read_notebook(self.root / "release" / "hw" / f"{name}.ipynb")["cells"]
        return {grade_id(each) or each["id"]: each for each in cells}

    def files(self):
        """All but the workroom."""
        paths = (p for p in self.root.rglob("*") if p.is_file() and ".leaklab" not in p.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}
