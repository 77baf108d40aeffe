"""One file is graded from Python and by `leaklab try`, with nothing stored."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from authoring import Desk, answer, given, hidden, prose, scored
from awkward import RIGHT_CENTRE, WRONG_CENTRE, add, cell, code, dumped, strip
from nbformat import from_dict
from nbgrader.utils import compute_checksum, determine_grade
from test_rebuilding import key_of

import leaklab
from leaklab.course.settings import Grading
from leaklab.course.tasks import grade_id
from leaklab.errors import Unreadable, UserError
from leaklab.files import files_in
from leaklab.grading.digest import code_digest
from leaklab.grading.grader import grade_submission
from leaklab.grading.rebuild.choose import choose
from leaklab.grading.rebuild.read import submitted_cells
from leaklab.grading.sandboxes import sandbox_for_own_code
from leaklab.grading.scoring import score_as_nbgrader
from leaklab.sandbox.plan import Reply


def saved(notebook, folder):
    path = folder / "mine.ipynb"
    path.write_bytes(dumped(notebook))
    return path


@pytest.fixture
def graded(toy, tmp_path):
    with sandbox_for_own_code(Grading.of(toy.handout("toy").course.config)) as sandbox:
        key = key_of(toy.handout("toy"))
        yield lambda notebook: grade_submission(key, saved(notebook, tmp_path), sandbox)


def test_try_prints_scores_and_hints_with_no_gradebook_and_stores_nothing(toy, tmp_path):
    path = saved(toy.solved("toy", centre=WRONG_CENTRE), tmp_path)
    (toy.root / "gradebook.db").unlink()
    before = {name: each.read_bytes() for name, each in files_in(toy.root).items()}
    tasks = json.loads(toy.leaklab("try", "toy", path, "--json").out)["tasks"]
    assert [(t["id"], t["score"], t["max_score"]) for t in tasks] == [
        ("centre", 1, 3),
        ("spread", 2, 2),
        ("extremes", 1, 1),
        ("why", None, 2),
    ]
    assert tasks[0]["hints"] == ["The median was subtracted. This task subtracts the `mean`."]
    printed = toy.leaklab("try", "toy", path).out
    assert "4 of 6 points" in printed and "The median was subtracted" in printed
    assert {name: each.read_bytes() for name, each in files_in(toy.root).items()} == before


def test_python_grades_against_the_source_even_before_a_release(toy, tmp_path):
    path = saved(toy.solved("toy", centre="from mine import centre"), tmp_path)
    (tmp_path / "mine.py").write_text(f"import numpy as np\n{RIGHT_CENTRE}")
    shutil.rmtree(toy.root / "release")
    assert leaklab.grade_notebook(toy.root, "toy", str(path)).score == 6
    assert not (toy.root / "release").exists()


def test_a_file_that_cannot_be_graded_gets_its_cause(toy, tmp_path):
    with pytest.raises(UserError, match="wrong assignment: it is other"):
        leaklab.grade_notebook(toy.root, "toy", saved(toy.solved("other"), tmp_path))
    assert "no file" in toy.leaklab("try", "toy", "absent.ipynb", code=1).err


def test_a_notebook_in_the_course_folder_is_given_none_of_the_courses_files(toy):
    notebook = toy.solved("toy")
    add(notebook, "setup", "import nbgrader_config\nopen('gradebook.db'), 'source/toy/toy.ipynb'")
    assert choose(key_of(toy.handout("toy")), saved(notebook, toy.root)).files.used == {}


def test_released_files_that_come_back_are_not_the_students_own(toy):
    key = replace(
        key_of(toy.handout("toy")), provided_files={"a.txt": toy.root / "nbgrader_config.py"}
    )
    toy.hand_in("ann", "toy", toy.solved("toy"))
    for name in ("a.txt", "mine.txt"):
        folder = toy.hand_in("ann", "toy", b"3", name).parent
    files = choose(key, folder).files
    assert (list(files.used), files.left_out) == (["mine.txt"], {})


def test_the_grader_imports_neither_nbgrader_nor_the_students_libraries():
    script = "import sys, leaklab.gradescope.autograder; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"nbgrader", "nbformat", "nbconvert", "numpy", "IPython"}.isdisjoint(loaded)


def test_a_cell_is_known_as_released_by_nbgraders_own_checksum(released_toy):
    cells = [each for each in released_toy.handout("toy").release["cells"] if grade_id(each)]
    for each in cells:
        each["metadata"].pop("digest", None)
        assert each["metadata"]["nbgrader"]["checksum"] == compute_checksum(from_dict(each))
    assert {each.as_released for each in submitted_cells(cells)} == {True}
    edited = [each | {"source": "x = 1"} for each in cells]
    assert {each.as_released for each in submitted_cells(edited)} == {False}


@pytest.mark.parametrize("value", ["1.5", "0", "2", "-1", "nan", "True", "[1]", "'1'"])
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_plain_tests_outputs_score_as_under_nbgrader(value, stream):
    outputs = [
        {"output_type": "stream", "name": stream, "text": "x"},
        {"output_type": "execute_result", "data": {"text/plain": value}},
    ]
    stock = from_dict(scored("t", "", points=2) | {"outputs": outputs})
    assert score_as_nbgrader(Reply(outputs), 2) == determine_grade(stock)[0]


def test_a_comment_does_not_regrade_a_class_but_any_code_behind_a_score_does(tmp_path):
    package = Path(leaklab.__file__).parent
    copy = shutil.copytree(package, tmp_path / "leaklab", ignore=shutil.ignore_patterns("*.pyc"))

    def changes(name, text):
        before = (copy / name).read_text()
        (copy / name).write_text(before + text)
        after = code_digest.__wrapped__(copy)
        (copy / name).write_text(before)
        return after != code_digest(package)

    assert not changes("grading/grader.py", '\n\n# A comment.\n"""A docstring."""\n')
    assert not changes("commands/export.py", "x = 1\n")
    assert all(changes(name, "x = 1\n") for name in ("course/tasks.py", "checks/compare.py"))


def test_work_stays_its_assignments_when_another_shares_its_ids(tmp_path):
    def tasks(topic, *ids):
        cells = [prose(f"# All about {topic}")]
        for id in ids:
            cells += [answer(id, f"{id} = 3"), scored(f"{id}-test", hidden(f"assert {id} == 3"))]
        return cells

    desk = Desk.at(tmp_path / "course")
    desk.write("hw.ipynb", tasks("sums", "q1", "q2"))
    (desk.root / "source" / "next").mkdir()
    desk.write("../next/next.ipynb", tasks("products", "q1", "q2"))
    desk.leaklab("release")
    own, foreign = desk.solved("hw"), desk.solved("next")
    desk.write("hw.ipynb", tasks("sums", "q1"))
    desk.leaklab("release", "hw")
    assert leaklab.grade_notebook(desk.root, "hw", saved(own, tmp_path)).score == 1
    with pytest.raises(Unreadable, match="it is next"):
        choose(key_of(desk.handout("hw")), saved(foreign, tmp_path))

    bare = {"cells": [code("def double(x):\n    return 2 * x")]}
    cells = [answer("a1", bare["cells"][0]["source"]), scored("t", hidden("assert double(2) == 4"))]
    desk.write("hw.ipynb", cells)
    assert leaklab.grade_notebook(desk.root, "hw", saved(bare, tmp_path)).score == 1


def test_one_refused_assignment_does_not_stop_the_others(toy):
    for name in ("toy", "other"):
        toy.hand_in("ann", name, toy.solved(name))
    toy.edit_source("other", "count == 3", "count == 4")
    shutil.copytree(toy.root / "source" / "other", toy.root / "source" / "never")
    toy.hand_in("ann", "never", b"{}")
    ran = toy.leaklab("grade", code=1)
    assert "other has been edited" in ran.err and "leaklab release never" in ran.err
    assert toy.results("toy")["ann"].points_so_far == 6


def test_every_held_task_is_offered_its_other_version(toy, graded):
    notebook = toy.solved("toy", centre=WRONG_CENTRE)
    add(notebook, "end", *(f"def centre(c):\n    return {n}" for n in range(4)))
    add(notebook, "extremes", "extremes = [0, 0]")
    strip(notebook)
    versions = graded(notebook).versions
    assert [v.scores for v in versions if v.task == "extremes"] == [{"extremes-value": 1}]


@pytest.mark.parametrize(("when", "points_to_the_check"), [("True", True), ("len(c) > 2", False)])
def test_an_error_that_the_visible_check_shows_is_called_so(toy, graded, when, points_to_the_check):
    notebook = toy.solved("toy")
    cell(notebook, "spread")["source"] = (
        f"def spread(c):\n    if {when}:\n        1 / 0\n    return 1"
    )
    verdict = graded(notebook).verdicts["spread-values"]
    assert verdict.error == "ZeroDivisionError"
    assert ("fails with the same one" in verdict.hint) is points_to_the_check


def test_an_error_inside_a_model_names_its_step(toy, graded):
    text = "from sklearn.preprocessing import StandardScaler\n"
    text += "def spread(c):\n    return StandardScaler().fit(c).scale_"
    verdict = graded(toy.solved("toy", spread=text)).verdicts["spread-values"]
    assert (verdict.error, "`StandardScaler`" in verdict.hint) == ("ValueError", True)


def graded_plots(tmp_path, students, *later_cells):
    """The autograded notebook of each student, whose function plots and then runs their line."""
    draw = "import matplotlib.pyplot as plt\ndef draw(x):\n    plt.plot(x)\n    {}"
    test = "from leaklab.checks import hidden_test\n@hidden_test\ndef test(answers):\n"
    test += "    assert answers.function('draw')([3]) == 1"
    cells = [
        given(
            "from leaklab.notebook_checks import checking, drawn_by, show_progress, waits_for",
            "checking",
        ),
        answer("draw", draw.format("return 1")),
        scored("draw-check", "axes = drawn_by(draw, [1, 2])\nprint('chec' + 'ked')", points=0),
        scored("draw-value", hidden(test)),
        *later_cells,
    ]
    desk = Desk.at(tmp_path / "course", cells)
    desk.publish()
    for student, line in students.items():
        desk.hand_in(student, "hw", desk.solved("hw", draw=draw.format(line)))
    desk.leaklab("grade")
    return {name: desk.handout("hw").autograded(name).read_text() for name in students}


def test_a_plots_visible_check_runs_only_for_a_failed_task_and_keeps_its_plot_or_error(tmp_path):
    students = {"right": "return 1", "wrong": "return 2", "broken": "raise KeyError(sum(x) * 111)"}
    stored = graded_plots(tmp_path, students)
    assert [name for name, text in stored.items() if "iVBOR" in text] == ["wrong"]  # a PNG
    assert [name for name, text in stored.items() if '"checked\\n"' in text] == ["wrong"]
    (check,) = (c for c in json.loads(stored["broken"])["cells"] if "axes = " in c["source"])
    assert check["outputs"][-1]["evalue"] == "KeyError: 333"
    assert check["outputs"][-1]["traceback"][0] == "line 1:  axes = drawn_by(draw, [1, 2])"


@pytest.mark.slow
def test_a_plots_visible_check_runs_if_a_later_cell_uses_its_names(tmp_path):
    later = given("print(f'{len(axes)} panel')", "later")
    assert "1 panel" in graded_plots(tmp_path, {"right": "return 1"}, later)["right"]
