"""The shortcuts in a warm template change nothing that scikit-learn returns or raises."""

import subprocess
import sys

PROGRAM = """
import inspect, sys, numpy as np, pandas as pd
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from leaklab.sandbox.library_shortcuts import add_shortcuts

class Own(Ridge):
    def __init__(self, strength=2):
        self.strength = strength

def seen():
    X = np.arange(12.0).reshape(6, 2) ** 2
    for rows in (X, X.tolist(), X[:, 0], pd.DataFrame(X, columns=["a", "b"]), pd.Series(X[:, 0])):
        try:
            model = clone(make_pipeline(StandardScaler(), Ridge(3))).fit(rows, X[:, 0])
            yield model.predict(rows).tolist(), list(model[0].get_feature_names_out())
        except ValueError as error:
            yield str(error)
    yield Own().get_params(), Ridge().get_params()
    yield [str(inspect.signature(each)) for each in (Ridge, Own, mean_absolute_error)]
    for options in ({}, {"multioutput": "typo"}, {"typo": 1}):
        try:
            yield mean_absolute_error([1, 2], [2, 5], **options)
        except (TypeError, ValueError) as error:
            yield str(error)

    class Changed(Ridge):
        pass

    Changed._get_param_names().clear()
    yield Changed().get_params()
    Changed.__init__ = Own.__init__
    yield Changed().get_params()

before = list(seen())
add_shortcuts()
assert "__signature__" in vars(mean_absolute_error.__wrapped__)
assert list(seen()) == before
"""


def test_results_names_errors_and_signatures_are_the_same():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
