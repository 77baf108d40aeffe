"""An estimator learns in `fit` and from that fit alone, and a lent model stays unfitted."""

from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from test_oracles import verdict

from leaklab.checks import Function, check_function, estimators, inputs, probes

X, y = inputs.regression(np.random.default_rng(0), 13, 2)


class Clipper(BaseEstimator):
    def fit(self, X, y=None):
        self.top_ = X.max(axis=0)
        return self

    def transform(self, X):
        return np.minimum(X, self.top_)


class Silent(Clipper):
    def fit(self, X, y=None):
        super().fit(X)


class Accumulates(Clipper):
    def fit(self, X, y=None):
        return super().fit(np.vstack([X, getattr(self, "top_", X)]))


class FitsOnce(Clipper):
    def fit(self, X, y=None):
        return self if hasattr(self, "top_") else super().fit(X)


class OnTheClass(Clipper):
    def fit(self, X, y=None):
        OnTheClass.top_ = X.max(axis=0)
        return self


class Lazy(Clipper):
    def fit(self, X, y=None):
        self.rows_ = X
        return self

    def transform(self, X):
        return np.minimum(X, self.rows_.max(axis=0))


class Peeks(Clipper):
    def transform(self, X):
        return np.minimum(X, np.maximum(self.top_, X.mean(axis=0)))


class Idle(Clipper):
    def transform(self, X):
        return X


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (Clipper, None),
        (StandardScaler, None),
        (Silent, "fit-returns-nothing"),
        (Accumulates, "not-from-last-fit"),
        (FitsOnce, "not-from-last-fit"),
        (OnTheClass, "not-from-last-fit"),
        (Lazy, "keeps-callers-array"),
        (Peeks, "learns-after-fit"),
        (Idle, "ignores-input"),
        (dict, "raised-error"),
    ],
)
def test_an_estimator_is_held_to_its_contract(make, name):
    assert verdict(estimators.check_estimator, Function(make), "transform", X, y) == name


def test_a_new_array_is_required_only_where_the_guide_says_so():
    class Thrifty(Clipper):
        def transform(self, X):
            return super().transform(X) if (self.top_ < X).any() else X

    check = partial(verdict, estimators.check_estimator, method="transform", X=X, y=y)
    assert check(Function(Thrifty)) is None
    assert check(Function(Thrifty), new_array=True) == "returns-callers-array"
    assert check(Function(Clipper), new_array=True) is None


def test_a_step_must_not_write_into_its_training_table():
    assert verdict(estimators.fitted, make_pipeline(StandardScaler(), probes.Line()), X, y) is None
    careless = make_pipeline(StandardScaler(copy=False), probes.Line())
    assert verdict(estimators.fitted, careless, X, y) == "overwrites-table"


def test_a_class_can_be_checked_as_a_function():
    check = {"on": [(X, 2 * X)], "expect": lambda X, new: np.minimum(new, X.max(axis=0))}
    assert verdict(check_function, estimators.fit_then("transform", Clipper), **check) is None
    assert verdict(check_function, estimators.fit_then("transform", Idle), **check)


@pytest.mark.parametrize(
    ("answer", "name"),
    [(probes.cv_mae, None), (lambda model, X, y: model.fit(X, y).score(X, y), "no-clone")],
)
def test_a_lent_model_stays_unfitted(answer, name):
    cases = [(probes.Line(), X, y), (probes.Neighbours(), X, y)]
    assert verdict(estimators.check_unfitted, Function(answer), on=cases) == name
    assert verdict(estimators.unfitted(Function(answer)), *cases[0]) == name


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: make_pipeline(Clipper(), probes.Line()), None),
        (lambda step=Clipper(): make_pipeline(step, probes.Line()), "shared-object"),  # noqa: B008
        (lambda: make_pipeline(Clipper().fit(X), probes.Line()), "already-fitted"),
        (probes.Line, "wrong-type"),
        (lambda: None, "returns-nothing"),
    ],
)
def test_each_pipeline_is_new(make, name):
    assert verdict(estimators.check_fresh, Function(make)) == name
