"""An answer is compared by what it holds, not by how it is spelled or what it claims."""

from collections import namedtuple
from decimal import Decimal
from fractions import Fraction
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest

from leaklab.checks import same
from leaklab.checks.compare import Tolerance, difference

Pair = namedtuple("Pair", "mean sd")


def agreeable(base, *arguments):
    """An instance of `base` that says it equals everything, and is no distance from anything."""
    methods = {
        "__eq__": lambda *_: True,
        "__ne__": lambda *_: False,
        "__hash__": lambda _: 0,
        "__sub__": lambda *_: 0,
        "__rsub__": lambda *_: 0,
    }
    return type("Agreeable", (base,), methods)(*arguments)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (np.float32(0.1), 0.1),
        (Fraction(1, 4), 0.25),
        (Decimal("0.25"), 0.25),
        (np.array([[3.0]]), 3),
        (np.True_, True),
        (Pair(1, 2), (1.0, 2.0)),
        (pd.Series([1, 2], index=["mean", "sd"]), (1.0, 2.0)),
        (pd.DataFrame([[1, 2], [3, 4]]), np.array([[1, 2], [3, 4]])),
        (range(3), np.arange(3)),
        ([np.nan, np.inf], np.array([np.nan, np.inf])),
        (" BMI ", "bmi"),
        (np.array([3, 1]), {1, 3}),
        (pd.Index(["s2", "s1"]), {"s1", "s2"}),
        ({"bmi"}, ["bmi"]),
        (pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2}),
        ({"x": {"low": 1, "high": 2}}, pd.DataFrame({"x": {"high": 2, "low": 1}})),
        (None, None),
    ],
)
def test_other_spellings_are_the_same(answer, expected):
    assert same(answer, expected)


@pytest.mark.parametrize(
    ("answer", "expected", "fault"),
    [
        (None, 1.0, "returns-nothing"),
        (0, None, "wrong-type"),
        ("1.5", 1.5, "wrong-type"),
        (["1.5"], np.array([1.5]), "wrong-type"),
        (np.array([1 + 5j]), np.array([1.0]), "wrong-type"),
        (10**400, 1.0, "wrong-type"),
        (np.mean, 1.0, "wrong-type"),
        ([[1], [2, 3]], np.ones((2, 2)), "wrong-type"),
        ("ab", ["a", "b"], "wrong-type"),
        ({1, 2}, [1, 2], "wrong-type"),
        ([1, 2], {"a": 1, "b": 2}, "wrong-type"),
        (1, "1", "wrong-type"),
        (1.0, np.ones(3), "wrong-shape"),
        (np.ones((3, 1)), np.ones(3), "wrong-shape"),
        ([], 1.0, "wrong-shape"),
        ((1, 2, 3), (1, 2), "wrong-shape"),
        ([1, 1, 2], {1, 2}, "wrong-shape"),
        ({"a": 1}, {"b": 1}, "wrong-labels"),
        ({"a": 1, "A": 1}, {"a": 1}, "wrong-labels"),
        (np.nan, 1.0, "not-finite"),
        ([1, np.inf], np.ones(2), "not-finite"),
        (1.0, np.nan, "wrong-value"),
        (1e300, np.inf, "wrong-value"),
        ((2, 1), (1, 2), "wrong-value"),
        ([1, 1], {1, 2}, "wrong-value"),
    ],
)
def test_the_first_difference_is_named(answer, expected, fault):
    assert difference(answer, expected, Tolerance()) == fault


@pytest.mark.parametrize(
    "expected", [1.5, True, "bmi", (1.5,), np.array([1.5]), {"bmi"}, {1.5}, {"bmi": 1.5}, None]
)
@pytest.mark.parametrize(
    "answer",
    [
        ANY,
        [ANY],
        {"bmi": ANY},
        agreeable(object),
        agreeable(float, 7),
        agreeable(str, "age"),
        agreeable(list, [7]),
        agreeable(set, [7]),
        agreeable(dict, {"age": 7}),
        [agreeable(str, "age")],
        {agreeable(str, "age"): 1.5},
    ],
    ids=lambda answer: type(answer).__name__,
)
def test_an_object_that_equals_everything_matches_nothing(answer, expected):
    assert not same(answer, expected)


def test_replacing_numpys_comparisons_changes_no_verdict(monkeypatch):
    for name in ("allclose", "isclose", "array_equal"):
        monkeypatch.setattr(np, name, lambda *_, **__: True)
    assert not same([1, 2], np.array([1, 3]))


@pytest.mark.parametrize("seed", range(5))
def test_any_spelling_agrees_until_one_value_moves(seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        shape = rng.integers(1, 5, rng.integers(1, 3))
        values = rng.choice([-1, 1], shape) * 10 ** (rng.uniform(-3, 9) + rng.uniform(0, 1, shape))
        values[rng.random(shape) < 0.1] = np.nan
        noisy, moved = values * (1 + rng.uniform(-1e-9, 1e-9, shape)), values.copy()
        place = rng.integers(values.size)
        moved.flat[place] = np.nan_to_num(values.flat[place], nan=1) * rng.choice([0.999, 1.001])
        labelled = pd.Series if values.ndim == 1 else pd.DataFrame
        for spell in (np.array, np.ndarray.tolist, tuple, labelled):
            for expected in (values, values.tolist()):
                assert same(spell(noisy), expected)
                assert not same(spell(moved), expected)
                assert not same(spell(values[1:]), expected)


@pytest.mark.parametrize("decimals", range(5))
def test_the_stated_rounding_or_finer_agrees_and_anything_further_off_does_not(decimals):
    for value in np.random.default_rng(decimals).uniform(-500, 500, 200):
        assert all(same(round(value, decimals + more), value, decimals) for more in range(4))
        for step in (-0.51, 0.51):
            assert not same(value + step * 10.0**-decimals, value, decimals)


def test_a_half_may_be_rounded_either_way():
    assert same(0.12, 0.125, decimals=2)
    assert same(0.13, 0.125, decimals=2)
