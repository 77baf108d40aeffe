import shutil

import pytest
from authoring import Desk


@pytest.fixture(scope="session")
def empty_gradebook(once):
    """nbgrader takes a second to make one."""

    def build(root):
        with Desk.at(root).assignment.course.gradebook():
            pass

    return once("gradebook", build).root / "gradebook.db"


@pytest.fixture
def desk(tmp_path, empty_gradebook):
    made = Desk.at(tmp_path / "course")
    shutil.copy(empty_gradebook, made.root)
    return made
