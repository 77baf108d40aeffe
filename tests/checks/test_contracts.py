"""Each contract passes sound code, and names the one kind of input that unsound code fails on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from test_oracles import verdict

from leaklab.checks import Function, check_function, contracts, inputs, probes

SEEDS = pytest.mark.parametrize("seed", range(5))


def summary(column):
    return np.median(column), np.std(column), np.max(column)


def as_float32(column):
    return summary(np.asarray(column, dtype=np.float32))


def floored(column):
    median, sd, largest = summary(column)
    return median, 1.0 if np.isclose(sd, 0) else sd, largest


def judged(answer, seed=0, also=(*contracts.NUMBERS, contracts.every_row), spell=np.array):
    case = (spell(inputs.skewed(np.random.default_rng(seed), 12)),)
    return verdict(check_function, Function(answer), on=[case], expect=summary, also=also)


@SEEDS
@pytest.mark.parametrize(
    ("answer", "name"),
    [
        (summary, None),
        (as_float32, None),
        (lambda column: np.array(summary(column), dtype=column.dtype), "wrong-on-integers"),
        (floored, "wrong-in-tiny-units"),
        (lambda column: summary(np.minimum(column, 1e5)), "wrong-in-huge-units"),
        (lambda column: summary(abs(column)), "wrong-on-negatives"),
        (lambda column: summary(np.unique(column)), "wrong-on-repeats"),
        (lambda column: np.round(summary(column), 4), "rounded"),
    ],
)
def test_the_broken_contract_is_named(answer, name, seed):
    assert judged(answer, seed) == name


@pytest.mark.parametrize("spell", [np.ndarray.tolist, pd.Series])
def test_an_argument_keeps_its_kind_of_container(spell):
    seen = set()
    assert judged(lambda column: seen.add(type(column)) or floored(column), spell=spell)
    assert seen == {type(spell(np.ones(1)))}


def test_integers_may_be_refused_only_where_the_guide_says_so():
    def refuses(column):
        np.subtract(column, 0.5, out=column.copy())
        return summary(column)

    assert judged(refuses, also=[contracts.integers.or_error()]) is None
    assert judged(refuses, also=[contracts.integers]) == "wrong-on-integers"


def test_integers_are_not_blamed_for_a_fault_that_floats_of_the_same_value_show():
    def skips_whole_numbers(column):
        return summary(column + (column == np.round(column)))

    assert judged(skips_whole_numbers, also=[contracts.integers]) == "sometimes-wrong"


@pytest.mark.parametrize("contract", [contracts.tiny_units, contracts.negatives])
def test_a_contract_is_not_blamed_for_a_result_that_is_remembered(contract):
    kept = {}
    found = judged(lambda column: kept.setdefault(len(column), summary(column)), also=[contract])
    assert found == "ignores-input"


@pytest.mark.parametrize(
    ("column", "answer", "name"),
    [
        (np.array([1, 2, 6, 9]), lambda a: np.array(summary(a), a.dtype), "wrong-on-integers"),
        (np.array([1, 2, 6, 9]) / 1e10, floored, "wrong-in-tiny-units"),
        (np.array([1, 2, 6, 9]), lambda a: summary(a[1:]), "wrong-value"),
    ],
)
def test_a_guides_own_awkward_case_gets_the_contracts_verdict(column, answer, name):
    assert verdict(check_function, Function(answer), on=[(column,)], expect=summary) == name


def test_a_row_that_is_left_out_shows_even_in_a_maximum():
    check = {"on": [(np.array([1.0, 9, 2]),)], "expect": np.max, "also": [contracts.every_row]}
    assert verdict(check_function, Function(lambda a: a[:-1].max()), **check) == "wrong-on-extremes"


def test_a_copied_column_is_a_column():
    def totals(table):
        return sorted(table.sum())

    case = (pd.DataFrame(inputs.table(np.random.default_rng(0), 6, 3)),)
    answer = Function(lambda table: totals(table.T.drop_duplicates().T))
    check = {"on": [case], "expect": totals, "also": [contracts.copied_column]}
    assert verdict(check_function, answer, **check) == "wrong-on-copies"


@pytest.mark.parametrize("codes", [[3, 5, 8], ["a", "b", "c"]])
@pytest.mark.parametrize(
    ("count", "name"),
    [
        (len, None),
        (lambda sizes: len(sizes) - (len(sizes) == 2), "wrong-on-two-codes"),
        (lambda sizes: (sizes > 1).sum(), "wrong-on-rare-codes"),
    ],
)
def test_two_codes_and_rare_ones_are_tried(codes, count, name):
    found = verdict(
        check_function,
        Function(lambda codes: count(np.unique(codes, return_counts=True)[1])),
        on=[(np.resize(codes, 12),)],
        expect=lambda codes: len(set(codes)),
        also=[contracts.two_codes, contracts.rare_code],
    )
    assert found == name


def test_one_clone_for_all_folds_is_a_leak():
    def reuses(model, X, y):
        model = clone(model)
        return np.concatenate([model.fit(X[a], y[a]).predict(X[b]) for a, b in probes.folds(23)])

    case = (probes.Line(), *inputs.regression(np.random.default_rng(0), 23, 2))
    also = [contracts.integers.of(2) & contracts.fresh_model]
    check = {"on": [case], "expect": probes.out_of_fold, "also": also}
    assert verdict(check_function, Function(probes.out_of_fold), **check) is None
    assert verdict(check_function, Function(reuses), **check) == "model-reused"


def test_named_arguments_change_together_even_inside_a_tuple():
    ((column, numbers, count),) = contracts.tiny_units.of(0, 1).cases((np.arange(3.0), (1.0, 2), 5))
    assert (*numbers, count) == (*column[1:], 5)
    assert 0 < column[2] < 1e-7


def test_a_contract_that_suits_no_argument_is_the_authors_error():
    with pytest.raises(ValueError, match="No argument"):
        contracts.copied_column.cases((np.ones(3),))
