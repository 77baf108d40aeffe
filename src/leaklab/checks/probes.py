"""Find a leak by behaviour: change held-out rows, change held-out targets, or record each fit.

Each probe catches leaks that the others miss, and a constant passes all three, so a hidden test
also compares the answer with an oracle.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import joblib
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.pipeline import Pipeline

from leaklab.checks.answers import student_code
from leaklab.checks.compare import same
from leaklab.checks.verdicts import require

# Takes X and y, and returns one prediction a row, each made while that row's fold was held out.
Procedure = Callable[[np.ndarray, np.ndarray], Any]


def folds(rows: int, count: int = 5) -> list[tuple[np.ndarray, np.ndarray]]:
    """The training and held-out row numbers of each fold, as an unshuffled `KFold` gives them."""
    everyone = np.arange(rows)
    return [(np.delete(everyone, held), held) for held in np.array_split(everyone, count)]


def in_one_process() -> joblib.parallel_config:
    """A context in which `n_jobs=-1` starts no workers, which are slow and would lose a record."""
    return joblib.parallel_config(backend="sequential")


def learns_from_held_out_rows(procedure: Procedure, X: np.ndarray, y: np.ndarray) -> bool:
    """Whether, in any fold, changing some held-out rows moves the predictions for the others."""
    before = _predictions(procedure, X, y)
    for _, held in folds(len(y)):
        changed, watched = np.array_split(held, 2)
        other = np.array(X, dtype=float)
        other[changed] = _far_from(X, len(changed))
        if not same(_predictions(procedure, other, y)[watched], before[watched]):
            return True
    return False


def learns_from_held_out_targets(procedure: Procedure, X: np.ndarray, y: np.ndarray) -> bool:
    """Whether, in any fold, changing the held-out targets moves that fold's predictions."""
    before = _predictions(procedure, X, y)
    for _, held in folds(len(y)):
        other = np.array(y, dtype=float)
        other[held] = _far_from(y, len(held))
        if not same(_predictions(procedure, X, other)[held], before[held]):
            return True
    return False


def _far_from(values: np.ndarray, rows: int) -> np.ndarray:
    """Rows far above and below `values`, mostly above, by distances that differ between columns.

    They move a mean, a spread, both extremes and usually a median, and not all columns alike.
    """
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    reach = np.random.default_rng(0).uniform(1, 4, (rows, *values.shape[1:])) * (high - low + 1)
    reach *= np.geomspace(1, 10, np.size(low))
    far = high + reach
    far[1::4] = low - reach[1::4]
    return far


def _predictions(procedure: Procedure, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    with in_one_process(), student_code():
        result = procedure(X.copy(), y.copy())
        require(result is not None, "returns-nothing")
        predictions = np.array(result, dtype=float)
    require(predictions.shape == y.shape, "wrong-shape")
    return predictions


class Line(RegressorMixin, BaseEstimator):
    """Least squares with an intercept: `LinearRegression` without its slow input checks."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self.coef_ = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
        self.intercept_ = y.mean() - X.mean(axis=0) @ self.coef_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(X, dtype=float) @ self.coef_ + self.intercept_


@dataclass(eq=False)
class Record:
    """The targets of every fit that a `Recorder`, or any copy of it, has been given."""

    fits: list[np.ndarray] = field(default_factory=list)
    passes_to: Callable[[np.ndarray], None] | None = None

    def add(self, targets: np.ndarray) -> None:
        (self.passes_to or self.fits.append)(targets)

    def __reduce__(self) -> tuple[Any, ...]:
        # A function stays with the guide, so the copy in the student's process reports back.
        return Record, ([], lambda targets: self.add(np.array(targets, dtype=float)))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # `clone` deep-copies parameters too, so both kinds of copy report to the one record.
        return self

    def rows(self, y: np.ndarray) -> list[set[int]]:
        """The row numbers of each fit.

        Rows are known by their targets, which must all differ: earlier steps change the features.
        """
        return [set(np.flatnonzero(np.isin(y, targets)).tolist()) for targets in self.fits]


class Recorder(Line):
    """A `Line` that reports each fit to `record`."""

    def __init__(self, record: Record) -> None:
        self.record = record

    def fit(self, X: Any, y: Any) -> Self:
        self.record.add(np.array(y, dtype=float))
        return super().fit(X, y)


def rows_fitted(answer: Callable[..., Any], X: np.ndarray, y: np.ndarray) -> list[set[int]]:
    """The row numbers of each fit that `answer(model, X, y)` makes of the model or of a copy."""
    record = Record()
    with in_one_process(), student_code():
        answer(Recorder(record), X.copy(), y.copy())
    return record.rows(y)


class Neighbours(RegressorMixin, BaseEstimator):
    """A quick `KNeighborsRegressor`. Unlike a `Line`, it notices how its columns were scaled."""

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any) -> Self:
        self.rows_, self.targets_ = np.array(X, dtype=float), np.array(y, dtype=float)
        return self

    def predict(self, X: Any) -> np.ndarray:
        distances = ((np.asarray(X, dtype=float)[:, None] - self.rows_) ** 2).sum(axis=2)
        return self.targets_[distances.argsort(axis=1)[:, : self.n_neighbors]].mean(axis=1)


class Shrunk(RegressorMixin, BaseEstimator):
    """A quick `Ridge` with no intercept, so it notices any change of a column's centre or scale."""

    def __init__(self, alpha: float = 20) -> None:
        self.alpha = alpha

    def fit(self, X: Any, y: Any) -> Self:
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self.coef_ = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(X, dtype=float) @ self.coef_


class Remembering(RegressorMixin, BaseEstimator):
    """`model`, made to build on its earlier fits, as one with `warm_start` does. Clones forget."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Any, y: Any) -> Self:
        self.seen_ = [*getattr(self, "seen_", []), (np.array(X), np.array(y))]
        self.fitted_ = clone(self.model).fit(*map(np.concatenate, zip(*self.seen_)))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.fitted_.predict(X))


def out_of_fold(model: Any, X: Any, y: Any) -> np.ndarray:
    """Each row's prediction from a clone of the model that was fitted without its fold."""
    X, y = np.asarray(X), np.asarray(y)
    return np.concatenate([clone(model).fit(X[a], y[a]).predict(X[b]) for a, b in folds(len(y))])


def mean_of_folds(errors: Any) -> float:
    """The mean of the five folds' means, given one error for each row."""
    return float(np.mean([fold.mean() for fold in np.array_split(np.asarray(errors), 5)]))


def cv_mae(model: Any, X: Any, y: Any) -> float:
    """The mean of the five folds' mean absolute errors."""
    return mean_of_folds(abs(out_of_fold(model, X, y) - np.asarray(y)))


def steps_of(model: Any) -> list[Any]:
    """A pipeline's steps in order, however they are named or nested."""
    if isinstance(model, Pipeline):
        return [inner for _, step in model.steps for inner in steps_of(step)]
    return [] if model is None or isinstance(model, str) else [model]


def prepared(pipeline: Pipeline, rows: np.ndarray) -> np.ndarray:
    """The rows as the last step of a fitted pipeline receives them."""
    table: Any = rows.copy()
    with student_code():
        for step in steps_of(pipeline)[:-1]:
            table = step.transform(table)
        return np.array(table.toarray() if hasattr(table, "toarray") else table, dtype=float)


def has_learned(model: Any) -> bool:
    """Whether the model, any step of it or any estimator inside a step has been fitted."""
    steps = steps_of(model)
    inner = [part for step in steps for part in getattr(step, "__dict__", {}).values()]
    return any(
        name.endswith("_") and not name.startswith("_")
        for step in steps
        for name in getattr(step, "__dict__", ())
    ) or any(has_learned(part) for part in inner if hasattr(part, "get_params"))
