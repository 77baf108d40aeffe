"""The hidden tests judge every sample answer rightly, whatever seeds their inputs."""

import contextlib
import re

import pytest
from judge import (
    ASSIGNMENTS,
    ROOT,
    autograded_tasks,
    names_before,
    run,
    solutions,
    source,
    verdicts,
)

from leaklab.checks import Failure
from leaklab.checks.answers import SEED_VARIABLE
from leaklab.course.bank import read_bank
from leaklab.course.tasks import grade_id, is_demonstration, is_test, marks

TASKS = [
    pytest.param(assignment, task, id=f"{assignment}/{task.id}")
    for assignment in ASSIGNMENTS
    for task in autograded_tasks(assignment)
]


def samples(assignment, task):
    return read_bank(ROOT / "answers" / assignment)[task.id]


def visible_check(assignment, task):
    (check,) = (c for c in source(assignment)["cells"] if grade_id(c) == f"{task.id}-check")
    return check["source"]


def stubs(assignment):
    region = r"(?s)### BEGIN SOLUTION.*?### END SOLUTION"
    return {
        name: re.sub(region, "raise NotImplementedError()", text)
        for name, text in solutions(assignment).items()
    }


def failures(assignment, answers, judged):
    """Run the notebook with these answers in place. Name the judged tasks' failed tests."""
    names, failed = {"__name__": "notebook"}, {}
    for cell in source(assignment)["cells"]:
        if cell["cell_type"] != "code" or is_demonstration(cell):
            continue
        if not is_test(cell) or "@shared" in cell["source"]:
            with contextlib.suppress(Exception):
                run(answers.get(grade_id(cell), cell["source"]), names)
        elif marks(cell)["points"] and any(grade_id(cell) in task.points for task in judged):
            try:
                run(cell["source"], names)
            except Failure as failure:
                failed[grade_id(cell)] = failure.name
    return failed


@pytest.mark.parametrize(("assignment", "task"), TASKS)
def test_each_task_has_two_right_and_three_wrong_samples(assignment, task):
    rights = [sample.right for sample in samples(assignment, task)]
    assert rights.count(True) >= 2
    assert rights.count(False) >= 3


@pytest.mark.parametrize("seed", ["0", "1", "2"])
@pytest.mark.parametrize(("assignment", "task"), TASKS)
def test_right_samples_pass_and_wrong_ones_are_named(assignment, task, seed, monkeypatch):
    monkeypatch.setenv(SEED_VARIABLE, seed)
    assert not any(name for _, name in verdicts(assignment, task, solutions(assignment)[task.id]))
    misjudged = []
    for sample in samples(assignment, task):
        named = (name for _, name in verdicts(assignment, task, sample.text) if name)
        if any(named) if sample.right else sample.label not in named:
            misjudged.append((sample.label, dict(verdicts(assignment, task, sample.text))))
    assert misjudged == []


@pytest.mark.parametrize(("assignment", "task"), TASKS)
def test_right_samples_pass_the_visible_check(assignment, task):
    for sample in samples(assignment, task):
        if sample.right:
            names = names_before(assignment, task)
            run(sample.text, names)
            assert "passes" in run(visible_check(assignment, task), names), sample.label


@pytest.mark.parametrize(
    ("assignment", "name", "mistake"),
    [
        ("03-pipeline", "plot_comparison", "models-not-named"),
        ("03-pipeline", "scaled_first_mae", "scaled-inside-folds"),
        ("05-audit", "fold_z", "only-mean-leaks"),
        ("05-audit", "nested_mae", "reports-best-score"),
    ],
)
def test_the_visible_check_stops_the_likeliest_slip(assignment, name, mistake):
    (task,) = (task for task in autograded_tasks(assignment) if task.id == name)
    names = names_before(assignment, task)
    run(next(s.text for s in samples(assignment, task) if s.label == mistake), names)
    with pytest.raises(AssertionError, match="Task"):
        exec(visible_check(assignment, task), names)


@pytest.mark.parametrize(("assignment", "task"), TASKS)
def test_a_missing_or_wrong_answer_costs_no_other_task_points(assignment, task):
    # Cells run in order, so the tests of earlier tasks are over before this answer exists.
    tasks = autograded_tasks(assignment)
    later = tasks[tasks.index(task) + 1 :]
    wrong = next(sample.text for sample in samples(assignment, task) if not sample.right)
    for text in (stubs(assignment)[task.id], wrong):
        assert failures(assignment, {task.id: text}, later) == {}


@pytest.mark.parametrize(("assignment", "task"), TASKS)
def test_right_samples_that_call_other_answers_pass_without_them(assignment, task):
    others = "|".join(name for name in solutions(assignment) if name != task.id)
    for sample in samples(assignment, task):
        # A value is worked out as its cell runs, which no test can redo with other helpers.
        if (
            sample.right
            and f"def {task.id}(" in sample.text
            and re.search(rf"\b({others})\(", sample.text)
        ):
            answers = stubs(assignment) | {task.id: sample.text}
            assert failures(assignment, answers, [task]) == {}, sample.label
