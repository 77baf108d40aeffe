"""The JupyterHub route: nbgrader's exchange carries work in and leaklab's feedback out."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from traitlets.config import Config

from leaklab.course.folder import Course


@dataclass
class User:
    folder: Path
    config: Config

    def run(self, step, **settings):
        """What `nbgrader <step> toy` does, without the seconds that it takes to start."""
        layout = CourseDirectory(config=self.config, assignment_id="toy")
        action = getattr(ExchangeFactory(config=self.config), step)
        action(
            coursedir=layout, authenticator=Authenticator(), config=self.config, **settings
        ).start()


@pytest.fixture
def instructor(toy, tmp_path):
    (tmp_path / "exchange").mkdir()
    toy.configure(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    return User(toy.root, Course.open(toy.root).config)


@pytest.fixture
def student(tmp_path):
    """Has the hub's two settings and a home folder, and nothing of the course's configuration."""
    home = tmp_path / "home"
    home.mkdir()
    folders = {"root": tmp_path / "exchange", "assignment_dir": home, "cache": home / ".cache"}
    settings = {
        "CourseDirectory": {"course_id": "leaklab", "student_id": "ada", "root": str(home)},
        "Exchange": {name: str(folder) for name, folder in folders.items()},
    }
    return User(home, Config(settings))


def test_each_submission_through_the_exchange_gets_its_own_feedback(toy, instructor, student):
    handout, notebook = toy.handout("toy"), student.folder / "toy" / "toy.ipynb"
    instructor.run("ReleaseAssignment")
    student.run("FetchAssignment")
    assert list(notebook.parent.iterdir()) == [notebook]
    assert notebook.read_bytes() == handout.release_path.read_bytes()

    def round_trip(**answers):
        notebook.write_text(json.dumps(toy.solved("toy", **answers)))
        student.run("Submit")
        instructor.run("Collect", update=True)
        toy.leaklab("grade", "toy")
        toy.mark("ada", "toy", "why", 2, "Well put.")
        toy.leaklab("feedback", "toy")
        instructor.run("ReleaseFeedback")
        student.run("FetchFeedback")
        return toy.results("toy")["ada"].score, handout.feedback("ada").read_bytes()

    first_score, first_page = round_trip(extremes="extremes = [0, 0]")
    # By now the student's folder also holds the first page, which is handed in with the notebook.
    second_score, second_page = round_trip()

    assert (first_score, second_score) == (7, 8)
    fetched = sorted(notebook.parent.glob("feedback/*/toy.html"))
    assert [page.read_bytes() for page in fetched] == [first_page, second_page]
    assert first_page != second_page and b"Well put." in second_page


def test_a_mark_saved_after_the_page_was_written_reaches_the_student(toy, instructor, student):
    instructor.run("ReleaseAssignment")
    student.run("FetchAssignment")
    (student.folder / "toy" / "toy.ipynb").write_text(json.dumps(toy.solved("toy")))
    student.run("Submit")
    instructor.run("Collect")
    toy.leaklab("grade", "toy")
    toy.leaklab("feedback", "toy")
    toy.mark("ada", "toy", "why", 2, "On second thoughts, yes.")

    toy.nbgrader("release_feedback", "toy")
    student.run("FetchFeedback")

    (page,) = student.folder.glob("toy/feedback/*/toy.html")
    assert "On second thoughts, yes." in page.read_text()
