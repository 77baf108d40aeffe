"""Reject a draw of patients on which honest work could fail, or on which a trap does not bite."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from clinic import Rows
from plan import Plan
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor

Folds = list[tuple[np.ndarray, np.ndarray]]

# Each is well inside what the marking guides allow, to leave room for other models and splits.
OF_BASELINE = 0.75
ESTIMATE_WITHIN = 0.04
ONE_FOLD_WITHIN = 0.10
LEAK_FLATTERS = 0.05


def objections(plan: Plan, past: Rows, fresh: Rows) -> Iterator[str]:
    """Each reason why this draw would make an unfair case."""
    table, outcome = past.table, plan.outcome.name
    if len(table.drop_duplicates(["date_of_birth", "postcode"])) != past.patients:
        yield "two patients cannot be told apart"
    strength = table[[plan.forerunner, *plan.late_columns]].corrwith(table[outcome])
    if strength.idxmin() == plan.forerunner:
        yield "correlation alone separates the late columns from the fair ones"

    known = plan.known_columns
    X, new_X = (_prepared(plan, table, rows.table, known) for rows in (past, fresh))
    y, new_y = table[outcome].to_numpy(), fresh.table[outcome].to_numpy()
    folds = _honest_folds(plan, past)
    dated = (np.column_stack([Z, _years(rows)]) for Z, rows in [(X, past), (new_X, fresh)])
    trials = [(Ridge(), X, new_X), (Ridge(), *dated), (KNeighborsRegressor(15), X, new_X)]
    for model, Z, new_Z in trials:
        came_true = abs(clone(model).fit(Z, y).predict(new_Z) - new_y).mean()
        if came_true > OF_BASELINE * abs(np.median(y) - new_y).mean():
            yield "an honest model does not clearly beat the baseline"
        errors = _errors(model, Z, y, folds) / came_true
        if abs(errors.mean() - 1) > ESTIMATE_WITHIN or abs(errors[-1] - 1) > ONE_FOLD_WITHIN:
            yield "an honest estimate does not come true"

    shuffled = list(KFold(5, shuffle=True, random_state=0).split(X))
    honest, _ = honest_scores(plan, past)
    for name in plan.late_columns:
        leaky = _errors(Ridge(), _prepared(plan, table, table, [*known, name]), y, folds).mean()
        if leaky > (1 - LEAK_FLATTERS) * honest:
            yield "a late column flatters too little"
    if _remembering_error(X, y, past.groups, shuffled) > (1 - LEAK_FLATTERS) * honest:
        yield "the wrong split flatters too little"


def honest_scores(plan: Plan, past: Rows) -> tuple[float, float]:
    """The MAE that a fair split promises for a line, and the MAE of the median."""
    X = _prepared(plan, past.table, past.table, plan.known_columns)
    y = past.table[plan.outcome.name].to_numpy()
    return _errors(Ridge(), X, y, _honest_folds(plan, past)).mean(), abs(y - np.median(y)).mean()


def _prepared(plan: Plan, table: pd.DataFrame, rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    table, rows = (each.replace(plan.gap_codes, np.nan)[names] for each in (table, rows))
    return ((rows - table.mean()) / table.std()).fillna(0).to_numpy()


def _years(rows: Rows) -> np.ndarray:
    return rows.table["visit_date"].to_numpy(dtype="datetime64[D]").astype(float) / 365


def _honest_folds(plan: Plan, past: Rows) -> Folds:
    if plan.split == "time":
        return list(TimeSeriesSplit(5).split(past.table))
    fold = past.groups % 5
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(5)]


def _errors(model: BaseEstimator, X: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray:
    return np.array(
        [abs(clone(model).fit(X[a], y[a]).predict(X[b]) - y[b]).mean() for a, b in folds]
    )


def _remembering_error(X: np.ndarray, y: np.ndarray, groups: np.ndarray, folds: Folds) -> float:
    """The score of a line that also learns how far off it is for each group that it has met."""
    errors = []
    for training, held_out in folds:
        missed = y - Ridge().fit(X[training], y[training]).predict(X)
        learned = pd.Series(missed[training]).groupby(groups[training]).mean()
        errors.append(abs(missed[held_out] - learned.reindex(groups[held_out]).fillna(0)).mean())
    return float(np.mean(errors))
