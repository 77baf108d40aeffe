"""Whatever a student hands in comes to the right outcome, by all three ways of grading."""

import contextlib
import shutil
from dataclasses import replace

import nbformat
import psutil
import pytest
from awkward import CASES, WRITTEN, code, dumped
from nbgrader.apps import NbGraderAPI
from nbgrader.utils import determine_grade, is_grade

from leaklab.course.folder import Course
from leaklab.scores.results import Status

pytestmark = pytest.mark.slow

# `%run` on a notebook imports nbformat, which alone can take two seconds.
LIMITS = ("c.Execute.timeout = 4", "c.Grading.memory_mb = 300", "c.Grading.file_mb = 30")


def hand_in_cases(toy, names):
    toy.configure(*LIMITS)
    other = toy.solved("other")
    for name in names:
        notebook = toy.solved("toy")
        for file, content in (
            CASES[name].make(notebook, other) or {None: dumped(notebook)}
        ).items():
            toy.hand_in(name, "toy", content, file)


@pytest.fixture(scope="module")
def graded(once, released_toy):
    def build(root):
        toy = released_toy.copy_to(root)
        hand_in_cases(toy, CASES)
        (root / "printed.txt").write_text(toy.leaklab("grade").out)

    return once("awkward", build)


@pytest.fixture(scope="module")
def outcomes(graded):
    return graded.results("toy")


@pytest.mark.parametrize("name", CASES)
def test_outcome(name, graded, outcomes):
    case, result = CASES[name], outcomes[name]
    assert result.points_so_far == case.points, result.record
    if case.points is None:
        assert result.status is Status.UNREADABLE
        assert result.entry is None
        assert case.says in result.problem
        return
    if case.note:
        assert any(n.kind == case.note and case.says in n.text for n in result.record.notes)
    assert {note.kind for note in result.concerns} == {case.note} - {"", "repair"}
    held = case.note in ("guess", "reach", "trouble")
    assert result.status is (Status.NEEDS_REVIEW if held else Status.NEEDS_MARKING)
    assert WRITTEN in graded.handout("toy").autograded(name).read_text()


def test_a_clean_notebook_needs_no_repair(outcomes):
    assert outcomes["clean"].record.notes == ()


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("written_answer_printed", WRITTEN),
        ("written_answer_at_the_bottom", WRITTEN),
        ("hidden_test_handed_in", "BEGIN HIDDEN TESTS"),
        ("second_guess_is_right", "plt = None"),
        ("replaces_assert_helpers", "np.allclose = "),
        ("two_missing_libraries", "import seaborn_of_mine as sns"),
    ],
)
def test_a_hold_shows_what_a_person_needs_to_decide(name, evidence, outcomes):
    assert any(evidence in note.evidence for note in outcomes[name].concerns)


def test_the_summary_names_everyone_who_needs_a_person_and_no_one_else(graded):
    needs = (graded.root / "printed.txt").read_text().partition("Needs a person:")[2]
    named = {line.split("  toy  ")[0].strip() for line in needs.splitlines() if "  toy  " in line}
    assert named == {
        name
        for name, case in CASES.items()
        if case.points is None or case.note not in ("", "repair")
    }


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("loop_in_an_answer", "time-limit"),
        ("deaf_loop_in_an_answer", "time-limit"),
        ("memory_hog_in_an_answer", "memory-limit"),
        ("endless_output_in_an_answer", "output-limit"),
        ("segfault_in_an_answer", "crash"),
        ("many_children_in_an_answer", "processes-limit"),
        ("disk_hog_in_an_answer", "file-size-limit"),
    ],
)
def test_the_student_is_told_which_limit_failed_the_task(name, mistake, outcomes):
    assert outcomes[name].record.verdicts["extremes-value"].mistake == mistake


def test_nothing_outlives_grading(graded):
    commands = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert ["sleep", "987.654"] not in commands


def test_autograded_notebooks_are_valid_and_nbgrader_reads_the_same_scores(graded, outcomes):
    handout = graded.handout("toy")
    for name, result in outcomes.items():
        notebook = nbformat.read(handout.autograded(name), 4)
        nbformat.validate(notebook)
        scores = {
            cell.metadata.nbgrader.grade_id: determine_grade(cell)[0]
            for cell in filter(is_grade, notebook.cells)
        }
        assert [scores[id] for id in result.record.verdicts] == [
            result.record.scores[id] for id in result.record.verdicts
        ]


def summary(result):
    # At a limit, the line is known if the system refuses it before the watchdog ends the process.
    verdicts = {
        id: replace(verdict, line="") if verdict.mistake.endswith("-limit") else verdict
        for id, verdict in result.record.verdicts.items()
    }
    return result.status, result.record.scores, verdicts, result.record.notes


def test_nbgrader_autograde_agrees(graded, outcomes, toy):
    toy.configure(*LIMITS)
    shutil.copytree(graded.root / "submitted", toy.root / "submitted")
    ran = toy.nbgrader("autograde", "toy", code=1)
    assert "No score for binary" in ran.err
    again = toy.results("toy")
    assert {n: summary(r) for n, r in again.items()} == {n: summary(r) for n, r in outcomes.items()}


@pytest.mark.parametrize("name", ["copy_of", "os_exit_in_an_answer", "pdf"])
def test_the_formgraders_button_agrees(name, outcomes, toy):
    hand_in_cases(toy, [name, "clean"])
    with contextlib.chdir(toy.root):
        pressed = NbGraderAPI(config=Course.open(toy.root).config).autograde("toy", name)
    assert pressed["success"] == (CASES[name].points is not None)
    after = toy.results("toy")
    assert summary(after[name]) == summary(outcomes[name])
    assert after["clean"].status is Status.NOT_GRADED


def test_a_blank_written_answer_waits_for_a_document_or_for_words_in_any_script(toy):
    for student in ("document", "export", "chinese"):
        notebook = toy.solved("toy", why="YOUR ANSWER HERE")
        notebook["cells"] += [code("# 因为正负偏差相互抵消")] * (student == "chinese")
        toy.hand_in(student, "toy", notebook)
    toy.hand_in("document", "toy", b"%PDF", "written answers.pdf")
    toy.hand_in("export", "toy", b"%PDF", "toy.pdf")
    toy.leaklab("grade")
    final = [id for id, result in toy.results("toy").items() if result.status is Status.GRADED]
    assert final == ["export"]


def test_a_blank_written_answer_beside_ordinary_code_needs_no_person(toy):
    notebook = toy.solved("toy", why="YOUR ANSWER HERE")
    scratch = ["# a look\nprint('Mean:', heights.mean())", "# print(heights)", "import math", "!ls"]
    notebook["cells"] += map(code, [*scratch, "unit = 'cm'", "print(unit)", "n = 3", "heights"])
    toy.hand_in("ann", "toy", notebook)
    toy.leaklab("grade")
    assert toy.results("toy")["ann"].status is Status.GRADED


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ("\n\n**Task 10:** No, the ruler stays as it is.", Status.NEEDS_REVIEW),
        ("\n\n10. No, the ruler stays as it is.", Status.NEEDS_REVIEW),
        ("\n\n10.5 is the mean of 10 and 11.", Status.NEEDS_MARKING),
    ],
)
def test_a_blank_written_answer_waits_if_another_may_hold_it(more, status, course):
    name, blank = "02-standardise", "YOUR ANSWER HERE"
    notebook = course.solved(name, why_exact=f"It cancels.{more}", why_only_near=blank)
    course.hand_in("ada", name, notebook)
    course.leaklab("grade", name)
    assert course.results(name)["ada"].status is status
