"""Answer three questions that scikit-learn asks in every fit, without changing any result.

On the small tables of a test, working these out again takes about a sixth of its time.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator


def add_shortcuts() -> None:
    """Call it after the estimators and metrics have been imported."""
    _remember_parameter_names()
    _store_signatures()
    # From version 1.9, scikit-learn asks narwhals whether each array is a table or a column.
    narwhals = sys.modules.get("narwhals.stable.v2.dependencies")
    for name in ("is_into_dataframe", "is_into_series"):
        if question := getattr(narwhals, name, None):
            setattr(narwhals, name, _false_for_arrays(question))


def _remember_parameter_names() -> None:
    """An estimator's parameters follow from its constructor alone."""
    read = BaseEstimator._get_param_names.__func__
    remembered = functools.lru_cache(maxsize=256)(lambda kind, constructor: read(kind))

    def names(kind: Any) -> list[str]:
        return list(remembered(kind, kind.__init__))

    BaseEstimator._get_param_names = classmethod(names)


def _store_signatures() -> None:
    """A function that validates its arguments, such as a metric, reads its own signature first."""
    modules = [module for name, module in sys.modules.items() if name.startswith("sklearn.")]
    for value in (value for module in modules for value in vars(module).values()):
        if inspect.isfunction(value) and hasattr(value, "_skl_parameter_constraints"):
            function = inspect.unwrap(value)
            vars(function)["__signature__"] = inspect.signature(function)


def _false_for_arrays(question: Callable[[object], bool]) -> Callable[[object], bool]:
    @functools.wraps(question)
    def answer(*values: object, **named: object) -> bool:
        return [*map(type, values)] != [np.ndarray] and question(*values, **named)

    return answer
