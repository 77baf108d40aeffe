"""A plot reads the same however it was drawn."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from leaklab.checks import Failure
from leaklab.checks.plots import Rule, Series, draw

matplotlib.use("agg")

X, UP, DOWN = (1.0, 10.0, 100.0), (1.0, 2.0, 3.0), (9.0, 8.0, 7.0)
VALUES = np.array([0.1, 0.2, 0.2, 0.3, 0.7, 1.1, 1.3, 2.9, 4.1])
SCORES = pd.DataFrame({"raw": [5.0, -3.0], "scaled": [4.0, 2.0]}, index=["knn", "ridge"])


def curves_by_pyplot():
    plt.semilogx(X, UP, X, DOWN)
    plt.axhline(5, color="grey")
    plt.legend(["up", "down", "base"])
    plt.xlabel("columns")
    plt.ylabel("error")
    plt.tight_layout()
    plt.savefig("never-written.png")
    plt.show()
    plt.clf()


def curves_by_pandas():
    axes = pd.DataFrame({"up": UP, "down": DOWN}, X).plot(logx=True, xlabel="columns")
    axes.hlines(5, 1, 100, label="base")
    axes.set_ylabel("error")
    axes.legend()
    plt.close()


def curves_on_a_bare_figure():
    figure = Figure()
    axes = figure.subplots()
    axes.errorbar(X, UP, yerr=0.5, capsize=2, label="up")
    axes.plot(X, DOWN, "o-", label="down")
    axes.axhline(5, color="black", label="base")
    axes.set(xscale="log", xlabel="columns")
    figure.supylabel("error")
    figure.legend()
    return figure


def curves_named_by_text():
    plt.rcdefaults()
    _, axes = plt.subplots()
    axes.plot(X, UP, X, DOWN)
    axes.axhline(5)
    axes.set(xscale="log", xlabel="columns", ylabel="error")
    axes.text(100, 3.2, "up")
    axes.annotate("down", (10, 8), xytext=(5, 5), textcoords="offset points")
    axes.annotate("base", (0.5, 5.1), xycoords=("axes fraction", "data"))


@pytest.mark.parametrize(
    "function", [curves_by_pyplot, curves_by_pandas, curves_on_a_bare_figure, curves_named_by_text]
)
def test_curves_and_a_baseline_are_read_without_rendering(function, monkeypatch):
    monkeypatch.delattr(FigureCanvasAgg, "get_renderer")
    plot = draw(function)
    assert plot.curves == (Series(X, UP, "up"), Series(X, DOWN, "down"))
    assert (plot.horizontal, plot.vertical) == ((Rule(5, "base"),), ())
    assert (plot.x_label, plot.y_label, plot.x_scale) == ("columns", "error", "log")
    assert plt.get_fignums() == []


def test_a_label_that_no_legend_shows_is_not_a_label():
    assert draw(lambda: plt.plot(X, UP, label="up")).curves == (Series(X, UP, ""),)


@pytest.mark.parametrize(
    "function",
    [
        lambda: plt.axvline(2),
        lambda: plt.vlines([2], 0, 9),
        lambda: plt.plot([2, 2], [0, 9]),
        lambda: plt.axline((2, 0), (2, 1)),
    ],
)
def test_a_vertical_line_is_found(function):
    assert draw(function).vertical == (Rule(2, ""),)


@pytest.mark.parametrize("function", [lambda: plt.scatter(X, UP), lambda: plt.plot(X, UP, "o")])
def test_points_are_not_a_curve(function):
    plot = draw(function)
    assert (plot.points, plot.curves) == ((Series(X, UP, ""),), ())


def bars_by_offsets():
    plt.bar([-0.2, 0.8], SCORES["raw"], 0.4, color="red")
    plt.bar([0.2, 1.2], SCORES["scaled"], 0.4, color="blue")
    plt.xticks([0, 1], SCORES.index)
    plt.legend(handles=[Patch(color="blue", label="scaled"), Patch(color="red", label="raw")])


@pytest.mark.parametrize(
    "function", [bars_by_offsets, SCORES.plot.bar, lambda: SCORES.plot.barh().invert_yaxis()]
)
def test_grouped_bars_come_in_reading_order(function):
    assert [(bar.tick, bar.group, bar.value) for bar in draw(function).bars] == [
        ("knn", "raw", 5),
        ("knn", "scaled", 4),
        ("ridge", "raw", -3),
        ("ridge", "scaled", 2),
    ]


@pytest.mark.parametrize(
    "function",
    [
        plt.hist,
        lambda values: plt.hist(values, bins=[0, 0.25, 1, 5], density=True),
        lambda values: plt.hist(values, rwidth=0.8),
        lambda values: plt.hist(values, histtype="step"),
        lambda values: plt.hist(values, histtype="stepfilled", orientation="horizontal"),
        lambda values: plt.stairs(*np.histogram(values)),
        lambda values: pd.Series(values).hist(bins=40),
        lambda values: pd.Series(values).plot.hist(),
    ],
)
def test_a_histogram_shows_its_own_values_only(function):
    (histogram,) = draw(function, VALUES).histograms
    assert histogram.shows(VALUES)
    assert not histogram.shows(VALUES + 0.5)
    assert not histogram.shows(VALUES[:-2])


def test_panels_are_read_together():
    def two_panels():
        left, right = plt.subplots(1, 2)[1]
        left.plot(X, UP)
        right.plot(X, DOWN)
        right.set_title("Both")

    plot = draw(two_panels)
    assert ([curve.y for curve in plot.curves], plot.title) == ([UP, DOWN], "Both")


def stub():
    raise NotImplementedError


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (plt.gca, "no-plot"),
        (stub, "not-attempted"),
        (lambda: plt.plot(X, UP[:2]), "raised-error"),
    ],
)
def test_a_failure_is_named_and_leaves_matplotlib_as_it_was(function, name):
    show = plt.show
    plt.plot(X, UP)
    with pytest.raises(Failure) as caught:
        draw(function)
    assert (caught.value.name, plt.get_fignums(), plt.show) == (name, [], show)
