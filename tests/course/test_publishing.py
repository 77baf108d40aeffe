"""A release is whole or absent, goes out of date with its files, and loses nobody's marks."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from authoring import (
    KERNEL,
    SCHEME,
    Desk,
    answer,
    counting,
    given,
    notebook_of,
    prose,
    scored,
    task_cell,
    written,
)
from courses import ACTIVATED
from nbgrader.api import get_alembic_version

from leaklab.course.release import released_tests
from leaklab.course.release_warnings import misstated_points
from leaklab.errors import UserError

CHECKS = "from leaklab.notebook_checks import checking, waits_for"
MAKE = """
import os, pathlib
from shape import rows
pathlib.Path("rows.csv").write_text(rows(os.environ["LEAKLAB_SEED"]))
pathlib.Path("private/truth.txt").write_text("zebra" + os.environ["LEAKLAB_SEED"])
"""


def current_tests(desk):
    handout = desk.handout("hw")
    with handout.course.gradebook() as gradebook:
        return released_tests(gradebook, handout)


@pytest.fixture
def case(desk):
    desk.write("private/make.py", MAKE)
    desk.write("private/shape.py", "def rows(seed): return f'seed {seed}'")
    desk.publish(allow_short_seed=True)
    return desk


def test_make_writes_the_case_from_the_seed_and_only_the_public_part_is_released(case):
    files = case.files()
    assert files["source/hw/rows.csv"] == files["release/hw/rows.csv"] == b"seed 0"
    assert [name for name in files if b"zebra0" in files[name]] == ["source/hw/private/truth.txt"]
    case.configure("c.Grading.seed = 7")
    with pytest.raises(UserError, match="c.Grading.seed has changed"):
        current_tests(case)
    assert "The case has changed, in rows.csv" in case.publish().remarks[0]
    assert case.files()["release/hw/rows.csv"] == b"seed 7"
    assert list(current_tests(case)) == ["count-value"]


@pytest.mark.parametrize("seed", ["0", "2**31 - 1", "'123'", "'spring term'"])
@pytest.mark.parametrize("released_without_make", [False, True])
def test_a_first_case_under_a_short_seed_is_refused(desk, seed, released_without_make):
    if released_without_make:
        desk.publish()
    desk.configure(f"c.Grading.seed = {seed}")
    desk.write("private/make.py", MAKE), desk.write("private/shape.py", "rows = str")
    with pytest.raises(UserError, match="--allow-short-seed") as refusal:
        desk.publish()
    assert not (desk.root / "release/hw/rows.csv").exists()
    desk.configure(str(refusal.value).split("`")[1])
    assert not any("seed" in remark for remark in desk.publish().remarks)


def test_a_case_that_was_released_under_a_short_seed_stays_as_it_is(case):
    shutil.rmtree(case.root / "release")
    assert "so short" in case.publish().remarks[0]
    assert case.files()["release/hw/rows.csv"] == b"seed 0"


def test_a_generator_that_cannot_take_a_long_seed_is_told_what_to_do(desk):
    desk.configure(f"c.Grading.seed = {2**128}")
    desk.write(
        "private/make.py", "import os, numpy\nnumpy.random.seed(int(os.environ['LEAKLAB_SEED']))"
    )
    with pytest.raises(UserError, match="too long for that function.*default_rng"):
        desk.publish()


def test_a_change_to_the_visible_checks_is_a_change_to_the_release(desk, monkeypatch):
    desk.write("hw.ipynb", [given(CHECKS, "checking"), *counting()])
    desk.publish()
    assert "def waits_for" in desk.released_cells()["checking"]["source"]
    assert current_tests(desk)
    read = Path.read_text
    monkeypatch.setattr(Path, "read_text", lambda *a, **k: read(*a, **k).replace("TO DO", "TODO"))
    with pytest.raises(UserError, match="Run `leaklab release hw`"):
        current_tests(desk)


def test_withholding_a_task_is_a_change_to_the_release(desk):
    desk.publish()
    cells = counting()
    cells[0]["metadata"]["tags"] = ["after-due-date"]
    desk.write("hw.ipynb", cells)
    with pytest.raises(UserError, match="edited in source/"):
        current_tests(desk)


def test_a_cell_that_waits_for_a_task_that_is_not_checked_is_pointed_out(desk):
    check = scored("check", "with checking('Task 1', 'count'):\n    pass", 0)
    waits = given('waits_for("Task 1", "Task 2")', "shown")
    desk.write("hw.ipynb", [given(CHECKS, "checking"), *counting(), check, waits])
    (remark,) = (each for each in desk.publish().remarks if "waits_for" in each)
    assert "'shown'" in remark and "Task 2" in remark


def test_a_new_gradebook_needs_no_alembic_on_the_path(tmp_path, monkeypatch):
    activated = ACTIVATED["PATH"]
    monkeypatch.setenv("PATH", str(tmp_path))
    desk = Desk.at(tmp_path / "course")
    desk.publish()
    with closing(sqlite3.connect(desk.root / "gradebook.db")) as database:
        stamped = database.execute("SELECT * FROM alembic_version").fetchall()
    monkeypatch.setenv("PATH", activated)
    assert stamped == [(get_alembic_version(),)]


def test_a_new_seed_does_not_replace_the_case_under_work_handed_in(case):
    case.hand_in("ann", "hw", case.solved("hw"))
    case.write("hw.ipynb", [prose("Reworded."), *counting()])
    case.publish()
    case.configure("c.Grading.seed = 7")
    before = case.files()
    with pytest.raises(UserError, match="1 student.*rows.csv.*--replace-case"):
        case.publish()
    assert case.files() == before
    case.publish(replace_case=True)
    assert case.files()["release/hw/rows.csv"] == b"seed 7"


@pytest.mark.parametrize("command", [["release"], ["check"], ["solutions"], ["try", "hw", "."]])
def test_an_error_names_the_authors_own_file_and_not_its_draft(desk, command):
    desk.write("private/make.py", "import os\nopen(os.path.abspath('gone.csv'))")
    (desk.root / "source").rename(desk.root / "lessons")
    desk.configure("c.CourseDirectory.source_directory = 'lessons'")
    ran = desk.leaklab(*command, code=1)
    assert str(desk.root / "lessons/hw/gone.csv") in ran.out + ran.err


def test_a_failure_in_or_after_make_leaves_the_source_as_it_was(case):
    case.configure("c.Grading.seed = 7")

    def refuse(draft):
        raise UserError("no")

    before = case.files()
    with pytest.raises(UserError, match="no$"):
        case.publish(prove=refuse)
    assert case.files() == before
    case.write("private/shape.py", "def rows(seed):\n    return 1 / 0")
    with pytest.raises(UserError, match="line 2 of shape.py: ZeroDivisionError"):
        case.publish()


@pytest.mark.parametrize("name", ["rows.csv", "lib/helper.py", "private/holdout.csv"])
def test_a_change_to_any_file_makes_a_new_edition(desk, name):
    desk.write(name, "1")
    desk.publish()
    first = desk.handout("hw").edition
    desk.write("private/__pycache__/x.pyc", "1"), desk.write(".ipynb_checkpoints/x.ipynb", "1")
    assert current_tests(desk)
    desk.write(name, "2")
    with pytest.raises(UserError, match="edited in source/"):
        current_tests(desk)
    desk.publish()
    assert desk.handout("hw").edition != first


def test_a_file_whose_name_changes_only_in_case_stays_released(desk):
    desk.write("Data/rows.csv", "1")
    desk.publish()
    (desk.root / "source/hw/Data").rename(desk.root / "source/hw/data")
    (desk.root / "release/hw/data").symlink_to("Data")  # as on macOS and Windows
    desk.publish()
    assert (desk.root / "release/hw/data/rows.csv").read_text() == "1"


def test_a_file_changed_in_release_alone_stops_grading(desk):
    desk.write("rows.csv", "1")
    desk.publish()
    (desk.root / "release/hw/rows.csv").write_text("2")
    with pytest.raises(UserError, match="other files in release/"):
        current_tests(desk)


@pytest.mark.parametrize("blocked", ["release", "uploads", "gradebook.db"])
def test_a_release_that_cannot_be_written_changes_nothing(desk, monkeypatch, blocked):
    desk.write("old.csv", "1")
    desk.publish()
    (desk.root / "source/hw/old.csv").rename(desk.root / "source/hw/new.csv")
    desk.write("hw.ipynb", counting("other"))
    if blocked == "gradebook.db":
        (desk.root / blocked).write_text("not a database, but long enough to be looked at")
    before, replace = desk.files(), os.replace

    def guarded(origin, target):  # a mode would not stop root, who runs the tests in CI
        if desk.root / blocked in target.parents and ".leaklab" not in target.parts:
            raise PermissionError(13, "Permission denied", str(target))
        replace(origin, target)

    monkeypatch.setattr(os, "replace", guarded)
    with pytest.raises(UserError, match="hw was not released"):
        desk.publish()
    assert desk.files() == before


@pytest.mark.parametrize("name", ["what?", pytest.param("100%25 [a]", marks=pytest.mark.slow)])
def test_a_course_works_whatever_its_path_holds(tmp_path, name):
    desk = Desk.at(tmp_path / name)
    desk.publish()
    assert "hw" in desk.nbgrader("db", "assignment", "list").out
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (desk.root / "gradebook.db").stat().st_size


@pytest.mark.parametrize(
    "metadata",
    [
        {"kernelspec": {"display_name": "R", "language": "R", "name": "ir"}},
        {"kernelspec": {"display_name": "R", "name": "ir"}},
        {"language_info": {"name": "R"}},
    ],
)
def test_another_language_is_refused(desk, metadata):
    desk.write("hw.ipynb", notebook_of(counting()) | {"metadata": metadata})
    with pytest.raises(UserError, match="hw.ipynb: it is in R,"):
        desk.publish()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([*counting(), *counting()], "Duplicate grade id: count"),
        ([scored("t", "pass", points=None)], "'t' needs a number of points"),
        ([scored("t", "### AUTOTEST 1")], "AUTOTEST.*autotests.yml"),
        ([answer("two words", "pass")], "'two words'"),
    ],
)
def test_a_fault_in_the_cells_is_named(desk, cells, cause):
    desk.write("hw.ipynb", notebook_of(cells, KERNEL))
    with pytest.raises(UserError, match=cause):
        desk.publish()


def test_a_notebook_with_no_task_is_released_beside_the_graded_ones(desk):
    desk.write("part2.ipynb", counting())
    desk.write("reading.ipynb", [prose("Read me."), prose("Read me.")])
    assert desk.publish().files == ["hw.ipynb", "part2.ipynb", "reading.ipynb"]
    assert [each.name for each in desk.assignment.handouts] == ["hw", "part2"]
    assert list(desk.assignment.provided_files()) == ["reading.ipynb"]
    before = desk.files()["release/hw/reading.ipynb"]
    desk.publish()
    assert desk.files()["release/hw/reading.ipynb"] == before


def test_an_empty_assignment_folder_is_passed_over(desk):
    (desk.root / "source" / "added").mkdir()
    desk.publish()
    desk.leaklab("export"), desk.leaklab("feedback")
    assert "no notebook" in desk.leaklab("release", "added", code=1).err


def by_hand(desk):
    with desk.assignment.course.gradebook() as gradebook:
        (work,) = gradebook.find_submission("hw", "ann").notebooks
        marks = {grade.name: grade.manual_score for grade in work.grades}
        return marks, {each.name: each.manual_comment for each in work.comments}, work.max_score


def test_marks_outlive_cells_that_are_added_removed_and_put_back(desk):
    why, drawn = written("why", f"So.{SCHEME}"), task_cell("drawn", "Draw it.")
    desk.write("hw.ipynb", [given("pass", "setup"), *counting(), why, drawn])
    desk.publish()
    with desk.assignment.course.gradebook() as gradebook:
        gradebook.add_student("ann"), gradebook.add_submission("hw", "ann")
    desk.mark("ann", "hw", "why", 1.5, "Nearly."), desk.mark("ann", "hw", "drawn", 2, "Neat.")
    before = by_hand(desk)

    desk.write("hw.ipynb", [*counting("total"), why])
    remarks = " ".join(desk.publish().remarks)
    assert "gains total, total-value" in remarks
    assert "2 mark(s) and comment(s)" in remarks
    assert by_hand(desk) == (
        {"why": 1.5, "total-value": None},
        {"why": "Nearly.", "total": None},
        3,
    )

    desk.write("hw.ipynb", [*counting(), why, drawn])
    desk.publish()
    assert by_hand(desk) == before

    (desk.root / "source/hw/hw.ipynb").rename(desk.root / "source/hw/renamed.ipynb")
    with pytest.raises(UserError, match="hw.ipynb must keep its name"):
        desk.publish()


def test_a_release_points_out_stale_points(desk):
    desk.write("hw.ipynb", [prose("### Count (3 points)"), *counting()])
    assert "The heading of “Count” states 3" in " ".join(desk.publish().remarks)


def test_stale_points_are_found_wherever_they_are_stated():
    def stale(points):
        cells = [
            prose("# Title\n\n**Time:** 60 minutes. **Points:** 4, of which 2 are for writing."),
            prose("## Part A (4 points)\n### Exercise (2 points)"),
            answer("a", "a = 1"),
            scored("t", "# Hidden test, 2 points: the value.", points),
            task_cell("b", "### Exercise (2 points)\nPlot 100 points."),
        ]
        return [text.partition(" states")[0] for text in misstated_points(notebook_of(cells))]

    assert stale(2) == []
    assert stale(3) == [
        "The opening",
        "The heading of “Part A”",
        "The heading of “Exercise”",
        "The first line of the cell 't'",
    ]
