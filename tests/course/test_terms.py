"""A new term has a seed of its own, last term's assignments and settings, and no student."""

import json

import pytest
from courses import Folder

from leaklab.course.folder import Course
from leaklab.course.settings import Grading


def seed_of(root):
    return Grading.of(Course.open(root).config).seed


def test_each_new_course_has_its_own_seed(tmp_path):
    for name in "ab":
        Folder(tmp_path).leaklab("init", name)
    assert len({0, seed_of(tmp_path / "a"), seed_of(tmp_path / "b")}) == 3
    assert (tmp_path / "a/nbgrader_config.py").read_text().count("Grading.seed") == 1


@pytest.mark.parametrize("tied", [False, True])
def test_next_term_takes_assignments_and_settings_and_nothing_of_a_students(desk, tmp_path, tied):
    desk.configure("c.Execute.timeout = 9")
    if tied:
        desk.configure(
            f"c.CourseDirectory.root = {str(desk.root)!r}",
            f"c.CourseDirectory.db_url = 'sqlite:///{desk.root}/gradebook.db'",
        )
        (desk.root / "nbgrader_config.json").write_text(json.dumps({"Grading": {"seed": 5}}))
    desk.write("private/holdout.csv", "1")
    desk.publish()
    desk.hand_in("ann", "hw", desk.solved("hw"))
    (desk.root / "roster.csv").write_text("ann")
    before = desk.files()

    Folder(tmp_path).leaklab("init", "next", "--from", desk.root)
    term = type(desk)(tmp_path / "next")
    assert sorted(term.files()) == [
        *(".gitignore", "nbgrader_config.json", "nbgrader_config.py"),
        *("source/hw/hw.ipynb", "source/hw/private/holdout.csv"),
    ]
    assert seed_of(term.root) not in (0, 5)
    course = Course.open(term.root)
    assert (course.root, course.config.Execute.timeout) == (term.root, 9)
    assert str(term.root) in course.db_url
    assert desk.files() == before
