"""An ordinary mistake gets one clear line and a non-zero exit."""

import subprocess
import sys

import pytest
from courses import Folder


def refusal(folder, *arguments):
    ran = folder.leaklab(*arguments, code=1)
    assert ran.err.count("\n") == 1
    return ran.err


@pytest.mark.parametrize("command", ["release", "grade", "feedback", "report", "export"])
def test_the_wrong_folder(command, tmp_path):
    assert "not a course folder" in refusal(Folder(tmp_path), command)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", ["release", "grade", "feedback", "report", "export"])
def test_a_mistyped_assignment(command, toy):
    assert "Choose from other, toy" in refusal(toy, command, "tyo")


@pytest.mark.parametrize("names", [(), ("toy",)])
def test_grading_before_release(toy, names):
    toy.hand_in("ann", "toy", toy.solved("toy"))
    (toy.root / "gradebook.db").unlink()
    assert "leaklab release toy" in refusal(toy, "grade", *names)


def test_grading_before_anything_is_handed_in(toy):
    assert "nothing to grade" in refusal(toy, "grade")


def test_a_damaged_gradebook_is_named(toy):
    (toy.root / "gradebook.db").write_text("not a database, but long enough to be looked at")
    assert "gradebook could not be used" in refusal(toy, "grade")


@pytest.mark.parametrize("command", ["init", "demo"])
def test_a_folder_in_use_is_left_alone(command, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not empty" in refusal(Folder(tmp_path), command, ".")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_help_imports_nothing_heavy():
    code = "import sys, leaklab.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded.isdisjoint({"nbgrader", "numpy", "traitlets", "sqlalchemy"})
