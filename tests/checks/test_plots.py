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
from leaklab.checks.plots import Rule, Series, check_legend, check_together, draw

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


def verdict(check, *arguments):
    try:
        check(*arguments)
    except Failure as failure:
        return failure.name
    return None


def two_rules(first=None, second=None, legend=()):
    plt.axvline(1, **({"color": "red", "label": "Mean"} if first is None else first))
    plt.axvline(2, **({"color": "blue", "label": "median"} if second is None else second))
    if legend is not None:
        plt.legend(*legend)


def rules_in_one_call():
    plt.vlines([1, 2], 0, 1, colors="black", linestyles=["--", ":"])
    proxies = [plt.Line2D([], [], color="black", linestyle=style) for style in ("--", ":")]
    plt.legend(proxies, ["mean", "median"])


def alike_rules_named_by_text():
    two_rules({}, {}, None)
    plt.text(1, 0.5, "mean")
    plt.text(2, 0.5, "median")


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (two_rules, None),
        (rules_in_one_call, None),
        (alike_rules_named_by_text, None),
        (lambda: two_rules({"c": "red"}, {}, [["mean", "median"]]), None),
        (lambda: two_rules({"label": "mean", "lw": 4}, {"label": "median"}), None),
        (lambda: two_rules({"label": "mean = 1"}, {"label": "median = 2"}), None),
        (lambda: two_rules(legend=None), "no-legend"),
        (lambda: two_rules(second={"label": "middle"}), "legend-incomplete"),
        (lambda: two_rules(second={}), "legend-incomplete"),
        (lambda: two_rules(legend=[["median", "mean"]]), "legend-mismatch"),
        (lambda: (plt.plot(X, UP), two_rules(legend=[["mean", "median"]])), "legend-mismatch"),
        (lambda: two_rules({"label": "mean"}, {"label": "median"}), "look-alike"),
        (lambda: two_rules({}, {}, [["mean", "median"]]), "look-alike"),
    ],
)
def test_a_legend_is_judged_as_a_reader_sees_it(function, name):
    plot = draw(function)
    names = {"mean": plot.vertical[:1], "median": plot.vertical[1:]}
    assert verdict(check_legend, plot, names) == name


def two_curves(second, **both):
    _, axes = plt.subplots()
    for drawn_on, y in [(axes, UP), (second(axes), DOWN)]:
        drawn_on.plot(X, y)
        drawn_on.set(**both)


@pytest.mark.parametrize(
    ("function", "along", "name"),
    [
        (lambda: two_curves(lambda axes: axes), "xy", None),
        (lambda: two_curves(plt.twinx), "xy", "separate-scales"),
        (lambda: two_curves(plt.twinx), "x", None),
        (lambda: two_curves(plt.twinx, ylim=(0, 10)), "xy", None),
        (lambda: two_curves(lambda _: plt.subplots()[1], ylim=(0, 10)), "xy", "separate-scales"),
        (lambda: two_curves(lambda axes: axes, ylim=(0, 8)), "xy", "out-of-view"),
    ],
)
def test_curves_are_together_only_if_a_reader_can_compare_them(function, along, name):
    assert verdict(check_together, draw(function).curves, along) == name


@pytest.mark.parametrize(
    ("limits", "in_view"),
    [((-4, 6), [True, True]), ((-1, 1), [True, True]), ((0, 6), [True, False])],
)
def test_a_bar_is_in_view_if_any_of_its_length_is(limits, in_view):
    for chart in ({"kind": "bar", "ylim": limits}, {"kind": "barh", "xlim": limits}):
        bars = sorted(draw(SCORES["raw"].plot, **chart).bars, key=lambda bar: bar.tick)
        assert [bar.seen.in_view for bar in bars] == in_view


def test_a_stacked_bar_starts_where_the_last_one_ends():
    assert sorted(bar.base for bar in draw(SCORES.abs().plot.bar, stacked=True).bars) == [
        0,
        0,
        3,
        5,
    ]
