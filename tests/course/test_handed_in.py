"""A folder too deep or too full to be anyone's work is named, and stops nothing."""

import os
import subprocess

import pytest
from awkward import FULL

from leaklab.course import handed_in as module
from leaklab.course.handed_in import digest_of, handed_in
from leaklab.errors import Unreadable


@pytest.fixture
def deep(tmp_path):
    path = tmp_path
    for _ in range(1100):
        (path := path / "d").mkdir()
    yield tmp_path
    subprocess.run(["rm", "-r", tmp_path / "d"], check=True)  # shutil's own would recurse


def test_a_deep_folder_is_unreadable_and_still_has_a_digest(deep, tmp_path_factory):
    with pytest.raises(Unreadable, match="nested more than"):
        handed_in(deep)
    assert digest_of(deep) != digest_of(tmp_path_factory.mktemp("empty"))


def test_too_many_files_are_unreadable_unless_they_are_an_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MOST_FILES", 20)
    (tmp_path / "env").mkdir()
    for name in ("hw.ipynb", *(f"env/{number}" for number in range(30))):
        (tmp_path / name).touch()
    with pytest.raises(Unreadable, match="more than 20 files"):
        handed_in(tmp_path)
    (tmp_path / "env" / "pyvenv.cfg").touch()
    os.mkfifo(tmp_path / "pipe")
    assert handed_in(tmp_path) == [tmp_path / "hw.ipynb"]


def test_no_students_folder_stops_the_class(toy, deep, monkeypatch):
    for student in ("ann", "deep", "long"):
        toy.hand_in(student, "toy", toy.solved("toy"))
    nested = toy.handout("toy").submitted("deep") / "d"
    (deep / "d").rename(nested)
    monkeypatch.chdir(toy.handout("toy").submitted("long"))
    while len(os.getcwd()) < os.pathconf(".", "PC_PATH_MAX") - 220:
        os.mkdir("n" * 200)
        os.chdir("n" * 200)
    open("n" * 250, "w").close()
    monkeypatch.chdir(toy.root)
    said = toy.leaklab("grade").out
    nested.rename(deep / "d")
    points = {id: result.points_so_far for id, result in toy.results("toy").items()}
    assert points == {"ann": FULL, "deep": None, "long": FULL}
    assert "nested more than" in said
