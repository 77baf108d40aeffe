"""The JupyterHub route: nbgrader's exchange carries work in and leaklab's feedback out."""

import json
import logging
import re
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from courses import ACTIVATED
from downloads import collect, grade, withhold
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from own_course import ROOT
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
        return action(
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
        grade(toy)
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


MEDIAN = "def centre(column):\n    return column - np.median(column)"
HINT = "The median was subtracted"


def fetched_page(student):
    student.run("FetchFeedback")
    return max(student.folder.glob("toy/feedback/*/toy.html")).read_text("utf-8")


def test_no_route_sends_a_withheld_result_before_the_students_own_due_date(
    toy, instructor, student
):
    withhold(toy, "centre")
    work = toy.solved("toy", centre=MEDIAN)
    instructor.run("ReleaseAssignment")
    student.run("FetchAssignment")
    (student.folder / "toy/toy.ipynb").write_text(json.dumps(work))
    student.run("Submit")
    instructor.run("Collect")
    collect(toy, {"bo_2_12_a.ipynb": work})
    collect(toy, {"Cy_3_assignsubmission_file/a.ipynb": work})
    with_pages(toy)

    def sees_hint():
        instructor.run("ReleaseFeedback")
        toy.leaklab("export", "toy", "--feedback-zip")
        with zipfile.ZipFile(toy.root / "uploads/toy-feedback.zip") as archive:
            canvas, moodle = (archive.read(name).decode() for name in archive.namelist())
        return [HINT in text for text in (fetched_page(student), canvas, moodle)]

    assert sees_hint() == [False, False, False]
    for command in (["feedback"], ["export", "--feedback-zip"]):
        assert "leaklab due toy" in toy.leaklab(*command, "toy").out
    toy.leaklab("due", "toy", "2100-01-01 UTC")
    assert "has no due date" not in toy.leaklab("feedback", "toy").out
    assert sees_hint() == [False, False, False]
    toy.leaklab("due", "toy", "2020-01-01 UTC")
    toy.leaklab("due", "toy", "2100-01-01 UTC", "--student", "2")
    assert sees_hint() == [True, False, True]


@pytest.mark.slow
def test_the_manuals_job_returns_feedback_until_the_due_date(toy, instructor, student):
    page = (ROOT / "docs/jupyterhub.md").read_text("utf-8")
    (toy.root / "feedback.sh").write_text(re.findall(r"(?s)```sh\n(.*?)```", page)[0])
    job = re.search(r"&& (flock .*)", page)[1].replace("01-explore", "toy")

    def submit_and_run(**answers):
        (student.folder / "toy/toy.ipynb").write_text(json.dumps(toy.solved("toy", **answers)))
        student.run("Submit")
        return subprocess.run(["sh", "-c", job], cwd=toy.root, env=ACTIVATED).returncode

    withhold(toy, "centre")
    instructor.run("ReleaseAssignment")
    student.run("FetchAssignment")
    assert submit_and_run() == 1 and not toy.results("toy")  # it needs a due date to stop at
    toy.leaklab("due", "toy", "2100-01-01 UTC")
    assert submit_and_run(centre=MEDIAN, spread="spread = np.var") == 0
    assert "variance" in fetched_page(student) and HINT not in fetched_page(student)
    toy.leaklab("due", "toy", "2020-01-01 UTC")
    assert submit_and_run() == 1 and HINT not in fetched_page(student)


def handed_in(toy, instructor, student, *names):
    """Ada's work under the first name, and an empty notebook under each other."""
    instructor.run("ReleaseAssignment")
    student.run("FetchAssignment")
    (student.folder / "toy" / "toy.ipynb").unlink()
    for name in names:
        content = toy.solved("toy") if name == names[0] else nbformat.v4.new_notebook()
        (path := student.folder / "toy" / name).parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))
    student.run("Submit")
    instructor.run("Collect")


def with_pages(toy):
    grade(toy)
    toy.leaklab("feedback", "toy")


def test_the_class_gets_its_latest_marks_and_work_filed_by_hand_is_named(
    toy, instructor, student, caplog
):
    handed_in(toy, instructor, student, "toy.ipynb")
    toy.hand_in("aaron", "toy", toy.solved("toy"))
    with_pages(toy)
    toy.hand_in("zoe", "toy", toy.solved("toy"))
    toy.mark("ada", "toy", "why", 2, "On second thoughts, yes.")

    with caplog.at_level(logging.INFO, "staff"):
        instructor.run("ReleaseFeedback", log=logging.getLogger("staff"))
    log = caplog.text
    student.run("FetchFeedback")

    (page,) = student.folder.glob("toy/feedback/*/toy.html")
    assert "On second thoughts, yes." in page.read_text()
    assert "aaron cannot fetch feedback: their work did not come through" in log
    assert "zoe cannot fetch feedback: they have no page" in log and "to 1 student(s)" in log


@pytest.mark.parametrize("names", [["Ada's toy.ipynb"], ["toy.ipynb", "Untitled.ipynb"]])
def test_feedback_is_offered_whatever_the_notebooks_are_called(toy, instructor, student, names):
    handed_in(toy, instructor, student, *names)
    # Staff tidy the folder, but the student's client still asks by the names that it sent.
    folder = toy.handout("toy").submitted("ada")
    (folder / names[0]).rename(folder / "toy.ipynb")
    (folder / "Untitled.ipynb").unlink(missing_ok=True)
    with_pages(toy)
    instructor.run("ReleaseFeedback")

    (listed,) = student.run("List", cached=True)
    assert listed["submissions"][0]["has_exchange_feedback"]
    student.run("FetchFeedback")
    (page,) = student.folder.glob(f"toy/feedback/*/{Path(names[0]).stem}.html")
    assert page.read_bytes() == toy.handout("toy").feedback("ada").read_bytes()


@pytest.mark.slow
def test_staff_are_told_of_a_page_that_no_name_can_fetch(toy, instructor, student, caplog):
    handed_in(toy, instructor, student, "work/toy.ipynb")
    with_pages(toy)
    instructor.run("ReleaseFeedback", log=logging.getLogger("staff"))
    assert "ada cannot fetch" in caplog.text and "no notebook at its top" in caplog.text
