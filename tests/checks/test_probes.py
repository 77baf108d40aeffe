"""Each probe catches its own kind of leak, and clears a clean procedure."""

import copy

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from leaklab.checks import Failure, Function, inputs, probes

X, y = inputs.regression(np.random.default_rng(0), 43, 4)
PROBES = [probes.learns_from_held_out_rows, probes.learns_from_held_out_targets]


def clean(X, y):
    model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), Ridge(10))
    return cross_val_predict(model, X, y, n_jobs=-1)


def prepared_first(step):
    return lambda X, y: cross_val_predict(Ridge(10), step.fit_transform(X, y), y)


def fitted_on_all_rows_in_the_last_fold(X, y):
    predictions = clean(X, y)
    predictions[-8:] = Ridge().fit(X, y).predict(X[-8:])
    return predictions


@pytest.mark.parametrize("rows", [5, 23, 40])
def test_folds_are_those_of_an_unshuffled_kfold(rows):
    np.testing.assert_equal(probes.folds(rows), list(KFold(5).split(np.arange(rows))))


@pytest.mark.parametrize("probe", PROBES)
def test_a_clean_procedure_is_cleared_even_with_gaps(probe):
    assert not probe(clean, inputs.with_gaps(np.random.default_rng(0), X, 5), y)


@pytest.mark.parametrize(
    "step", [StandardScaler(), MinMaxScaler(), SimpleImputer(strategy="median")], ids=repr
)
def test_preparing_first_shows_in_the_rows_but_not_in_the_targets(step):
    gappy = inputs.with_gaps(np.random.default_rng(0), X, 5 * isinstance(step, SimpleImputer))
    assert probes.learns_from_held_out_rows(prepared_first(step), gappy, y)
    assert not probes.learns_from_held_out_targets(prepared_first(step), gappy, y)


def test_centring_the_target_first_shows_in_the_targets_but_not_in_the_rows():
    def overall_mean(X, y):
        return np.full(len(y), y.mean())

    assert probes.learns_from_held_out_targets(overall_mean, X, y)
    assert not probes.learns_from_held_out_rows(overall_mean, X, y)


def test_selecting_first_shows_in_the_targets():
    procedure = prepared_first(SelectKBest(f_regression, k=2))
    assert probes.learns_from_held_out_targets(procedure, X, y)


@pytest.mark.parametrize("probe", PROBES)
def test_a_leak_in_one_fold_only_is_found(probe):
    assert probe(fitted_on_all_rows_in_the_last_fold, X, y)


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize(
    ("procedure", "verdict"),
    [
        (lambda X, y: None, "returns-nothing"),
        (lambda X, y: y[:3], "wrong-shape"),
        (lambda X, y: X[99], "raised-error"),
    ],
)
def test_a_broken_procedure_gets_a_verdict(probe, procedure, verdict):
    with pytest.raises(Failure, match=verdict):
        probe(procedure, X, y)


def test_line_predicts_as_linear_regression_does():
    expected = LinearRegression().fit(X[:30], y[:30]).predict(X[30:])
    np.testing.assert_allclose(probes.Line().fit(X[:30], y[:30]).predict(X[30:]), expected)


@pytest.mark.parametrize("duplicate", [clone, copy.deepcopy])
def test_copies_of_a_recorder_report_to_one_record(duplicate):
    record = probes.Record()
    duplicate(probes.Recorder(record)).fit(X[2:9], y[2:9])
    assert record.rows(y) == [set(range(2, 9))]


def test_the_record_survives_a_pipeline_and_n_jobs():
    record = probes.Record()
    answer = Function(lambda model: cross_val_predict(model, X, y, n_jobs=-1))
    with probes.in_one_process():
        answer(make_pipeline(StandardScaler(), probes.Recorder(record)))
    assert record.rows(y) == [set(training) for training, _ in probes.folds(len(y))]


def test_rows_fitted_lists_every_fit():
    fits = probes.rows_fitted(lambda model, X, y: clone(model).fit(X[:9], y[:9]).fit(X, y), X, y)
    assert fits == [set(range(9)), set(range(43))]


def test_neighbours_predicts_as_scikit_learn_does():
    expected = KNeighborsRegressor(3).fit(X[:30], y[:30]).predict(X[30:])
    np.testing.assert_allclose(probes.Neighbours(3).fit(X[:30], y[:30]).predict(X[30:]), expected)


def test_prepared_rows_are_found_in_a_nested_pipeline():
    nested = make_pipeline(SimpleImputer(), "passthrough", make_pipeline(StandardScaler(), Ridge()))
    expected = StandardScaler().fit(X[:30]).transform(X[30:])
    np.testing.assert_allclose(probes.prepared(nested.fit(X[:30], y[:30]), X[30:]), expected)


def test_one_fitted_step_is_enough_to_have_learned():
    assert not probes.has_learned(make_pipeline(StandardScaler(), Ridge()))
    assert probes.has_learned(make_pipeline(StandardScaler().fit(X), Ridge()))
    assert probes.has_learned(make_pipeline(FrozenEstimator(StandardScaler().fit(X)), Ridge()))


def test_shrunk_predicts_as_ridge_does():
    expected = Ridge(20, fit_intercept=False).fit(X[:30], y[:30]).predict(X[30:])
    np.testing.assert_allclose(probes.Shrunk(20).fit(X[:30], y[:30]).predict(X[30:]), expected)
