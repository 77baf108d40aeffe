"""Grade one class with stock nbgrader and with leaklab, and read both scores for every cell."""

import contextlib
from pathlib import Path

import nbgrader
from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from leaklab.course.config import load

GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"


def run(converter, folder, assignment):
    """What nbgrader's command does, in this process, which spares importing nbgrader again."""
    config = load(folder.root / "nbgrader_config.py")
    assert "leaklab" not in repr(config)
    layout = CourseDirectory(config=config, root=str(folder.root), assignment_id=assignment)
    with contextlib.chdir(folder.root):
        converter(coursedir=layout, config=config).start()


def scores(folder):
    with api.Gradebook(f"sqlite:///{folder.root / 'gradebook.db'}") as gradebook:
        return {
            (grade.student.id, grade.notebook.name, grade.name): grade.auto_score
            for grade in gradebook.db.query(api.Grade)
        }


def differences(stock, ours):
    """Stock's score and ours, wherever they differ."""
    theirs, mine = scores(stock), scores(ours)
    assert theirs
    assert theirs.keys() == mine.keys()
    return {cell: (theirs[cell], mine[cell]) for cell in theirs if theirs[cell] != mine[cell]}
