"""Each student is graded on their own case, however the work arrives."""

import json
import re
import shutil
import zipfile

import pytest
from authoring import answer, given, notebook_of, scored
from calibration import ROOT, SOURCE, cases_in
from courses import Folder
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from traitlets.config import Config

from leaklab.course.folder import Course

pytestmark = pytest.mark.slow

NAME = "07-case"
ONE, TWO, THREE = cases_in(SOURCE)
ANN, BEN, CY, DEE, EVE = ONE.student_id, TWO.student_id, THREE.student_id, "dee", "eve"


def new_course(root):
    root.mkdir(parents=True)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    return Folder(root)


@pytest.fixture(scope="module")
def released(once):
    def build(root):
        course = new_course(root)
        shutil.copytree(SOURCE, root / "source" / NAME)
        course.leaklab("release", "--allow-short-seed")

    return once("case", build)


def notebook(course, case, typed):
    """Right for `case`, with the findings typed as plain values."""
    answers = case.findings() | {"student_id": f"student_id = {typed!r}", "sign_off": "No."}
    return json.dumps(course.solved(NAME, **answers))


def automatic(result):
    return sum(each.points for each in result.tasks if not each.task.by_hand)


@pytest.fixture(scope="module")
def downloaded(once, released):
    """A Canvas download, whose file names hold no id that a student knows."""

    def build(root):
        course = released.copy_to(root)
        logins = [ANN, BEN, CY, DEE, EVE]
        work = [
            notebook(course, ONE, ANN),
            notebook(course, TWO, f" {BEN.upper()}"),
            notebook(course, ONE, ANN),
            notebook(course, ONE, ""),
            course.handout(NAME).release_path.read_text(encoding="utf-8"),
        ]
        rows = [f"{login},{5501 + number}" for number, login in enumerate(logins)]
        (root / "roster.csv").write_text("\n".join(["id,canvas id", *rows]))
        with zipfile.ZipFile(root / "submissions.zip", "w") as archive:
            for number, text in enumerate(work):
                archive.writestr(f"someone_{5501 + number}_{90001 + number}_case.ipynb", text)
        course.leaklab("roster", "roster.csv")
        course.leaklab("collect", NAME, "submissions.zip")
        course.leaklab("grade", NAME)
        course.leaklab("due", NAME, "2020-01-01 UTC")
        course.leaklab("feedback", NAME)

    return once("case-downloaded", build)


def test_students_with_different_cases_both_earn_everything(downloaded):
    results = downloaded.results(NAME)
    for id, case in [(ANN, ONE), (BEN, TWO)]:
        assert (results[id].status, automatic(results[id])) == ("needs-marking", 17)
        assert results[id].record.cases == {id: case.name}


@pytest.mark.parametrize(
    ("id", "reason"), [(CY, f"belongs to another student, {ANN}"), (DEE, "sets no student_id")]
)
def test_a_copy_and_real_work_without_an_id_are_held_with_the_reason(downloaded, id, reason):
    result = downloaded.results(NAME)[id]
    assert result.status == "needs-review"
    assert any(reason in note.text for note in result.concerns)


def test_an_untouched_notebook_is_not_held(downloaded):
    assert downloaded.results(NAME)[EVE].score == 0


def test_feedback_shows_each_estimate_beside_the_real_error(downloaded):
    page = downloaded.handout(NAME).feedback(ANN).read_text(encoding="utf-8")
    text = " ".join(re.sub(r"<[^>]+>", " ", page).split())
    assert re.search(r"Real MAE of your model:? \d.*MAE that you estimated:? \d", text)
    assert re.search(rf"colleague claimed:? {ONE.truth['colleague']['claimed']:g}", text)


def test_the_zip_holds_every_case_and_nothing_private(released):
    with zipfile.ZipFile(released.root / "uploads" / f"{NAME}.zip") as archive:
        names = {name.removeprefix(f"{NAME}/") for name in archive.namelist()}
    files = ("clinic.csv", "request.md", "dictionary.md", "workflow.py")
    cases = {f"cases/{case.name}/{file}" for case in (ONE, TWO, THREE) for file in files}
    assert names == {"case.ipynb", "cases/names.txt", *cases}


def test_a_case_goes_out_and_comes_back_through_the_exchange(released, tmp_path):
    course, home = released.copy_to(tmp_path / "course"), tmp_path / "home"
    for folder in (home, tmp_path / "exchange"):
        folder.mkdir()
    course.configure(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    instructor = Course.open(course.root).config
    folders = {"root": tmp_path / "exchange", "assignment_dir": home, "cache": home / ".cache"}
    student = Config(
        CourseDirectory=Config(course_id="leaklab", student_id=BEN, root=str(home)),
        Exchange=Config({name: str(folder) for name, folder in folders.items()}),
    )

    def run(step, config):
        layout = CourseDirectory(config=config, assignment_id=NAME)
        action = getattr(ExchangeFactory(config=config), step)
        action(coursedir=layout, authenticator=Authenticator(), config=config).start()

    run("ReleaseAssignment", instructor)
    run("FetchAssignment", student)
    assert (home / NAME / "cases" / TWO.name / "clinic.csv").is_file()
    (home / NAME / "case.ipynb").write_text(notebook(course, TWO, BEN))
    shutil.rmtree(home / NAME / "cases" / ONE.name)
    run("Submit", student)
    run("Collect", instructor)
    course.leaklab("grade", NAME)
    result = course.results(NAME)[BEN]
    assert (result.status, automatic(result)) == ("needs-marking", 17)


def test_the_manuals_example_gives_each_student_a_case(tmp_path):
    manual = (ROOT / "docs" / "case.md").read_text(encoding="utf-8")
    maker, loader, test = re.findall(r"(?s)```python\n(.*?)```", manual)
    course = new_course(tmp_path / "course")
    course.configure(f"c.Grading.seed = {2**128 + 12345}")
    private = course.root / "source" / "hw" / "private"
    private.mkdir(parents=True)
    (private / "make.py").write_text(maker)
    cells = [answer("student_id", 'student_id = "instructor"'), given(loader, "load")]
    cells += [answer("median", "median = np.median(heights)"), scored("median-value", test)]
    (private.parent / "hw.ipynb").write_text(json.dumps(notebook_of(cells)))
    course.leaklab("release")

    for id, typed, more in [
        ("ann", "ann", {}),
        ("ben", "ben", {"median": "median = 0"}),
        ("cy", "ann", {}),
    ]:
        course.hand_in(id, "hw", course.solved("hw", student_id=f"student_id = {typed!r}", **more))
    course.leaklab("grade")
    results = course.results("hw")
    assert {id: each.score for id, each in results.items()} == {"ann": 1, "ben": 0, "cy": None}
    assert results["ann"].record.cases["ann"] != results["ben"].record.cases["ben"]
