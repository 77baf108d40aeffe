"""What many tests need: Chromium, and released copies of the real course and of a toy."""

import os
import shutil

import filelock
import pytest
from courses import Folder
from judge import ROOT

from leaklab.course.packaged import copy_course


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium")
    if not path and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    assert path, "CI must install chromium"
    return path


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Build a folder once for all of pytest's workers. Tests must copy it to change it."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def built(name, build):
        root, done = base / name, base / f"{name}.done"
        with filelock.FileLock(base / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(root, ignore_errors=True)
                build(root)
                done.touch()
        return Folder(root)

    return built


@pytest.fixture(scope="session")
def released_toy(once):
    def build(root):
        shutil.copytree(ROOT / "tests" / "toy", root)
        shutil.copy(ROOT / "nbgrader_config.py", root)
        Folder(root).leaklab("release")

    return once("toy", build)


@pytest.fixture(scope="session")
def released_course(once):
    def build(root):
        copy_course(root)
        Folder(root).leaklab("release")

    return once("course", build)


@pytest.fixture
def toy(released_toy, tmp_path):
    return released_toy.copy_to(tmp_path / "toy")


@pytest.fixture
def course(released_course, tmp_path):
    return released_course.copy_to(tmp_path / "course")
