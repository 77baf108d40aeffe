"""A marking guide runs apart from the notebook, and gets the student's answers safely."""

import sys
import warnings
from textwrap import dedent, indent

import numpy as np
import pytest

from leaklab.checks import Answers, Failure, Function
from leaklab.checks.answers import SEED_VARIABLE, Names, student_code


def verdict(notebook, guide, names=None):
    """Run a student's cell and then a hidden test with this body. None is a pass."""
    names = {} if names is None else names
    exec(dedent(notebook), names)
    body = indent("from leaklab.checks import check_value\n" + dedent(guide), "    ")
    cell = f"from leaklab.checks import hidden_test\n@hidden_test\ndef guide(answers):\n{body}"
    try:
        exec(cell, names)
    except Failure as failure:
        return failure.name
    return None


def test_a_missing_or_rebound_answer_is_named():
    assert verdict("", "answers.value('total')") == "not-defined"
    assert verdict("total = 3", "answers.function('total')") == "not-a-function"


@pytest.mark.parametrize("shadow", ["max = 3", "max = lambda *_: 0", "__builtins__ = {**B}"])
def test_shadowed_builtins_neither_break_nor_bend_a_guide(shadow):
    names = {"B": vars(sys.modules["builtins"]) | {"max": min}}
    guide = "check_value(answers.value('top'), expect=max(0, 5))"
    assert verdict(f"{shadow}\ntop = 5", guide, dict(names)) is None
    assert verdict(f"{shadow}\ntop = 0", guide, dict(names)) == "wrong-value"


def test_a_guide_cannot_lean_on_the_notebooks_imports():
    with pytest.raises(NameError):
        verdict("import math", "math.sqrt(3)")


def test_a_guides_names_do_not_reach_the_notebook():
    names = {}
    verdict("X = 1", "X, oracle = 2, 3", names)
    assert names["X"] == 1
    assert "oracle" not in names


def test_prints_and_warnings_are_dropped(capsys):
    notebook = """
        import sys, warnings, numpy as np
        def noisy():
            print("out"), print("err", file=sys.stderr), warnings.warn("careful"), np.ones(1) / 0
    """
    with warnings.catch_warnings(action="error"):
        assert verdict(notebook, "answers.function('noisy')()") is None
    assert capsys.readouterr() == ("", "")


ASSUMING = """
    answers.assume(double=lambda x: 2 * x)
    check_value(answers.function('quadruple')(3), expect=12)
"""


@pytest.mark.parametrize("earlier", ["double = lambda x: x + 2", "double = None", ""])
def test_a_wrong_or_missing_earlier_answer_costs_nothing_more_and_is_put_back(earlier):
    names, before = {}, {}
    exec(compile(earlier, "<earlier cell>", "exec"), names)
    exec("quadruple = lambda x: double(double(x))", names)
    before.update(names)
    assert verdict("", ASSUMING, names) is None
    assert names.get("double", "absent") == before.get("double", "absent")


def test_a_wrong_helper_in_the_answers_own_cell_is_not_forgiven():
    notebook = "double = lambda x: x + 2\nquadruple = lambda x: double(double(x))"
    assert verdict(notebook, ASSUMING) == "wrong-value"


def test_an_answer_may_rely_on_a_quirk_of_the_students_own_earlier_one():
    notebook = "double = lambda x, times=1: x * 2**times\nquadruple = lambda x: double(x, times=2)"
    assert verdict(notebook, ASSUMING) is None


def test_an_answer_that_fails_both_ways_gets_the_verdict_on_its_own_mistake():
    assert verdict("double = None\nquadruple = lambda x: double(x)", ASSUMING) == "wrong-value"


def test_an_answer_that_never_uses_the_assumption_is_not_run_again():
    names = {"calls": []}
    assert verdict("quadruple = lambda x: calls.append(x) or x", ASSUMING, names) == "wrong-value"
    assert names["calls"] == [3]


PROBING = """
    answers.assume(double=lambda x: 2 * x)
    quadruple = answers.function('quadruple')

    def probe(answer, case):
        answer(0)
        raise Failure('probed', 'The probe found something.')

    with answers.part(1):
        check_function(quadruple, on=[(3,), (5,)], expect=lambda x: 4 * x, probe=probe)
    with answers.part(1):
        check_function(quadruple, on=[(7,), (9,)], expect=lambda x: 4 * x, probe=probe)
"""


def test_a_second_run_that_earns_no_more_is_not_probed():
    names = {"calls": []}
    exec(compile("double = lambda x: 2 * x", "<earlier cell>", "exec"), names)
    notebook = "quadruple = lambda x: calls.append(x) or double(x) + 1"
    assert verdict(notebook, PROBING, names) == "probed"
    assert names["calls"] == [3, 5, 0, 7, 9, 0, 3, 5, 7, 9]


def test_a_second_run_that_earns_more_still_gets_the_probes_hint(capsys):
    names = {}
    exec(compile("double = lambda x: 4 * x + (x > 6)", "<earlier cell>", "exec"), names)
    assert verdict("quadruple = lambda x: double(x)", PROBING, names) is None
    printed = capsys.readouterr().out
    assert printed.count("The probe found something.") == 1 and printed.endswith("1.0\n")


def test_an_answer_may_rely_on_an_earlier_one_that_is_not_a_function():
    assert verdict("double = 2\nquadruple = lambda x: 2 * double * x", ASSUMING) is None


def test_assuming_twice_still_puts_the_students_answer_back():
    names = {"earlier": "theirs"}
    notebook = Names(names)
    answers = Answers(notebook, assuming=True)
    answers.assume(earlier="right")
    answers.assume(earlier="also right")
    notebook.put_back()
    assert names == {"earlier": "theirs"}


def test_the_seed_alone_decides_the_inputs(monkeypatch):
    def draw(seed):
        monkeypatch.setenv(SEED_VARIABLE, seed)
        return Answers(Names({}), assuming=True).rng.random()

    assert draw("1") == draw("1") != draw("2")


def test_a_function_gets_copies_and_its_generator_is_read():
    def spoil(column, *, other):
        column[0] = other[0] = 9
        yield from column

    column, other = np.zeros(2), [0]
    assert Function(spoil)(column, other=other) == [9, 0]
    assert (column[0], other[0]) == (0, 0)


@pytest.mark.parametrize(
    ("error", "name"),
    [
        (NotImplementedError(), "not-attempted"),
        (ValueError("holds the hidden input 42"), "raised-error"),
        (AssertionError("42"), "raised-error"),
        (SystemExit(0), "raised-error"),
        (Failure("wrong-shape"), "wrong-shape"),
    ],
)
def test_an_error_becomes_a_verdict_that_does_not_quote_it(error, name):
    with pytest.raises(Failure) as caught, student_code():
        raise error
    assert caught.value.name == name
    assert "42" not in str(caught.value)


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_running_out_of_time_or_memory_is_left_to_the_grader(error):
    with pytest.raises(error), student_code():
        raise error
