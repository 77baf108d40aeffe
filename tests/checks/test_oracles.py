"""A wrong answer gets the name of its mistake, or else the most useful general one."""

from unittest.mock import ANY

import numpy as np
import pytest

from leaklab.checks import Failure, Function, Mistake, check_function, check_value, silently_wrong

CASES = [(np.array([1.0, 2.0, 9.1234567]),), (np.array([-4.0, 0.1234567]),), (np.array([5.0]),)]
MISTAKES = [
    Mistake("total", np.sum, "Divide by the count."),
    Mistake("second-value", lambda column: column[1], "Use every value."),
]


def verdict(check, *arguments, **keywords):
    try:
        check(*arguments, **keywords)
    except Failure as failure:
        return failure.name
    return None


def stub(column):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        (lambda column: sum(column) / len(column), None),
        (sum, "total"),
        (lambda column: list(column)[1], "second-value"),
        (stub, "not-attempted"),
        (lambda column: column.average(), "raised-error"),
        (lambda column: column.mean() + 0 * column[2], "raised-error"),
        (lambda column: None, "returns-nothing"),
        (lambda column: ANY, "wrong-type"),
        (lambda column: f"{column.mean()}", "wrong-type"),
        (lambda column: [column.mean()] * 2, "wrong-shape"),
        (lambda column: column[1:].sum() / np.float64(len(column) - 1), "wrong-value"),
        (lambda column: column.mean() / np.float64(len(column) > 1), "not-finite"),
        (lambda column: 152.9, "ignores-input"),
        (lambda column: round(column.mean(), 3), "rounded"),
        (lambda column: abs(column.mean()), "sometimes-wrong"),
        (lambda column: column.mean() + 0.001, "wrong-value"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_function_is_judged_and_its_mistake_named(answer, name):
    found = verdict(check_function, Function(answer), on=CASES, expect=np.mean, mistakes=MISTAKES)
    assert found == name


def test_a_mistake_must_explain_every_case():
    answer = Function(lambda column: column.sum() if len(column) == 3 else column.mean())
    found = verdict(check_function, answer, on=CASES, expect=np.mean, mistakes=MISTAKES)
    assert found == "sometimes-wrong"


def test_a_right_answer_passes_without_any_mistake_being_computed():
    calls = []
    mistakes = [Mistake("slow", calls.append, "")]
    check_function(Function(np.mean), on=CASES, expect=np.mean, mistakes=mistakes)
    assert calls == []


def test_rounding_is_noticed_beside_text_and_none():
    def summary(column):
        return {"name": "bmi", "fill": None, "mean": column.mean()}

    answer = Function(lambda column: summary(column) | {"mean": round(column.mean(), 2)})
    assert verdict(check_function, answer, on=CASES, expect=summary) == "rounded"


def test_neither_answer_nor_oracle_can_spoil_the_cases():
    cases = [([3, 1, 2],)]
    check_function(Function(list.pop), on=cases, expect=list.pop)
    assert cases == [([3, 1, 2],)]


def test_a_reader_converts_the_result_and_its_error_is_a_wrong_type():
    keywords = {"on": CASES, "expect": np.mean, "read": lambda result: result["mean"]}
    assert verdict(check_function, Function(lambda c: {"mean": c.mean()}), **keywords) is None
    assert verdict(check_function, Function(lambda c: [c.mean()]), **keywords) == "wrong-type"


def test_no_cases_is_the_authors_error_and_not_a_pass():
    with pytest.raises(ValueError, match="at least one case"):
        check_function(Function(np.mean), on=[], expect=np.mean)


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        (15.81, None),
        (15.8114, None),
        (15.8, "wrong-value"),
        (18.26, "sample-sd"),
        ("15.81", "wrong-type"),
        (ANY, "wrong-type"),
        (None, "returns-nothing"),
    ],
)
def test_a_typed_number_is_judged_at_the_stated_rounding(answer, name):
    mistakes = [Mistake("sample-sd", (1000 / 3) ** 0.5, "Divide by n.")]
    assert verdict(check_value, answer, expect=250**0.5, decimals=2, mistakes=mistakes) == name


def test_a_failure_carries_the_authors_hint():
    with pytest.raises(Failure) as caught:
        check_function(Function(sum), on=CASES, expect=np.mean, mistakes=MISTAKES)
    assert str(caught.value) == "[total] Divide by the count."


def test_only_a_wrong_result_is_silently_wrong():
    assert silently_wrong(Function(lambda n: n // 2), (3,), 1.5)
    assert not silently_wrong(Function(lambda n: n / 2), (3,), 1.5)
    assert not silently_wrong(Function(len), (3,), 1.5)
