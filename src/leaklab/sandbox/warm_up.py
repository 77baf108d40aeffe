"""Pay once, on toy data, for the imports and first-call caches that every notebook needs."""

import ctypes

import psutil

from leaklab.sandbox.library_shortcuts import add_shortcuts
from leaklab.sandbox.student_process import Kernel

_MADV_COLLAPSE = 25
_TOY = """
import collections, dataclasses, inspect, itertools, statistics, warnings
import matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy.spatial.distance, scipy.stats
from sklearn import (
    base, compose, datasets, dummy, ensemble, feature_selection, impute, inspection, linear_model,
    metrics, model_selection, neighbors, pipeline, preprocessing, tree,
)

rng = np.random.default_rng(0)
X, y = rng.normal(size=(40, 3)), rng.normal(size=40)
table = pd.DataFrame(X, columns=list("abc"))
table.describe(), table.corr().abs().unstack().sort_values(), table.isna().sum()
table.agg(["min", "median"]).T.round(2).to_string(), table._repr_html_()
model_selection.train_test_split(table, random_state=0)
models = neighbors.KNeighborsRegressor(), linear_model.LinearRegression(), linear_model.Ridge()
for model in models:
    steps = pipeline.make_pipeline(
        impute.SimpleImputer(strategy="median"),
        preprocessing.StandardScaler(),
        feature_selection.SelectKBest(feature_selection.f_regression, k=2),
        model,
    )
    model_selection.cross_val_score(steps, X, y, scoring="neg_mean_absolute_error")
model_selection.cross_val_predict(steps, table, pd.Series(y), n_jobs=-1)
datasets.load_iris(as_frame=True)
compose.make_column_transformer((preprocessing.OneHotEncoder(), [0])).fit_transform(X.round())
neighbors.KNeighborsClassifier().fit(rng.normal(size=(40, 30)), y > 0).predict(np.eye(30))

figure, axes = plt.subplots()
axes.hist(y, label="a"), axes.axvline(0, linestyle="--"), axes.scatter(X[:, 0], y)
axes.set(xlabel="x", ylabel="y", title="title"), axes.legend()
plt.show()
table.mean().plot.barh()
plt.show()
plt.semilogx([1, 10, 100], [1, 2, 3], "o-")
plt.tight_layout()
display(table), get_ipython().run_cell("None")
"""


def warm_up(kernel: Kernel) -> None:
    """Leave no name behind: a notebook must do its own imports, as on the student's machine."""
    names = kernel.shell.user_ns
    fresh = names.copy()
    reply = kernel.answer({"kind": "course", "name": "<cell warm>", "code": _TOY, "room": 2**30})
    if "error" in reply:
        raise RuntimeError(f"{reply['error']['type']}: {reply['error']['message']}")
    kernel.shell.forget_inputs()
    names.clear()
    names.update(fresh)
    add_shortcuts()
    _use_huge_pages()


def _use_huge_pages() -> None:
    """Then a fork has far fewer pages to map and unmap. Linux before 6.1 refuses, harmlessly."""
    madvise = ctypes.CDLL(None).madvise
    for area in psutil.Process().memory_maps(grouped=False):
        if area.path in ("[anon]", "[heap]") and area.anonymous > area.size / 2:
            start = int(area.addr.partition("-")[0], 16)
            madvise(ctypes.c_void_p(start), ctypes.c_size_t(area.size), _MADV_COLLAPSE)
