"""Call a student's plot function and read what it drew as plain data, however it was drawn."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock

import matplotlib
import numpy as np
from matplotlib import pyplot
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import Patch, Polygon, StepPatch
from matplotlib.text import Annotation

from leaklab.checks.answers import student_code
from leaklab.checks.boundary import beside_student
from leaklab.checks.verdicts import require

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Series:
    """A curve or a set of points. A label is what a reader sees: in a legend, or written nearby."""

    x: Numbers
    y: Numbers
    label: str


@dataclass(frozen=True)
class Rule:
    """A vertical or horizontal line."""

    at: float
    label: str


@dataclass(frozen=True)
class Bar:
    value: float  # its signed length
    tick: str  # the nearest tick label
    group: str  # its entry in the legend
    upright: bool
    place: float  # grows from left to right, or from top to bottom


@dataclass(frozen=True)
class Histogram:
    edges: Numbers
    heights: Numbers
    label: str
    upright: bool

    def shows(self, values: Any) -> bool:
        """Whether it is a histogram of all of `values`, as counts, shares or densities."""
        ordered, edges = np.sort(np.ravel(values)), np.array(self.edges)
        # Edges read from bars carry float error, so a value on one may fall on either side.
        slack = 1e-9 * np.abs(edges).max()
        fewest, most = (np.searchsorted(ordered, edges + side) for side in (-slack, slack))
        for weights in (np.array(self.heights), np.diff(edges) * self.heights):
            if weights.sum() > 0:
                below = np.append(0, weights.cumsum()) / weights.sum() * len(ordered)
                if ((fewest - 1e-3 <= below) & (below <= most + 1e-3)).all():
                    return True
        return False


@dataclass(frozen=True)
class Plot:
    """Everything drawn, over all panels. Evenly spaced bars are in `histograms` as well."""

    title: str
    x_label: str
    y_label: str
    x_scale: str  # "linear", "log", ...
    y_scale: str
    x_ticks: tuple[tuple[float, str], ...]  # text on the x axis is drawn at 0, 1, 2, ...
    curves: tuple[Series, ...]  # joined by a line; a level one is in `horizontal` as well
    points: tuple[Series, ...]  # not joined
    vertical: tuple[Rule, ...]
    horizontal: tuple[Rule, ...]
    bars: tuple[Bar, ...]  # in reading order
    histograms: tuple[Histogram, ...]


@beside_student
def draw(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Plot:
    """What `function(*arguments, **keywords)` draws. Fails with "no-plot" if that is nothing."""
    figures: list[Figure] = []
    panels: dict[Any, Plot] = {}

    def look(*_: Any, **__: Any) -> None:
        for axes in [axes for figure in figures for axes in figure.axes]:
            if axes.has_data() and axes.get_label() != "<colorbar>":
                panels[axes] = _Panel(axes).read()

    # Reading is inside, since it runs any tick formatter that the student wrote.
    with _off_screen(figures, on_show=look), student_code():
        function(*arguments, **keywords)
        look()
    require(panels, "no-plot")
    return _merged(list(panels.values()))


@contextlib.contextmanager
def _off_screen(figures: list[Figure], on_show: Callable[..., None]) -> Iterator[None]:
    """Collect new figures and never render them, which would cost more than all the rest."""
    create = Figure.__init__

    # Not the "figure.hooks" setting: it misses a bare Figure, and plt.rcdefaults() resets it.
    def create_and_collect(figure: Figure, *arguments: Any, **keywords: Any) -> None:
        create(figure, *arguments, **keywords)
        figures.append(figure)

    def skip(*_: Any, **__: Any) -> None:
        pass

    pyplot.close("all")
    pyplot.draw_if_interactive()  # loads the backend, whose settings must outlive rc_context
    with (
        matplotlib.rc_context(),
        mock.patch.multiple(pyplot, show=on_show, savefig=on_show, draw=skip, pause=skip),
        mock.patch.multiple(
            Figure, __init__=create_and_collect, show=on_show, savefig=on_show, tight_layout=skip
        ),
    ):
        try:
            yield
        finally:
            pyplot.close("all")


def _merged(panels: list[Plot]) -> Plot:
    fields: dict[str, Any] = {}
    for name, first in vars(panels[0]).items():
        parts = [getattr(panel, name) for panel in panels]
        fields[name] = next(filter(None, parts), "") if isinstance(first, str) else sum(parts, ())
    return Plot(**fields)


class _Panel:
    """Reads one Axes."""

    def __init__(self, axes: Any) -> None:
        self.axes = axes
        axes.get_xlim(), axes.get_ylim()  # settles the limits, and with them the transforms
        self.legend = [
            (text.get_text().strip(), _style(handle))
            for legend in [*axes.figure.legends, *(a.get_legend() for a in axes.figure.axes)]
            if legend is not None
            for text, handle in zip(legend.get_texts(), legend.legend_handles)
        ]
        self.ticks = {True: _ticks(axes.xaxis), False: _ticks(axes.yaxis)}

    def read(self) -> Plot:
        axes, figure = self.axes, self.axes.figure
        titles = [*map(axes.get_title, ("center", "left", "right")), figure.get_suptitle()]
        found: dict[str, list[Any]] = {"curves": [], "points": [], "vertical": [], "horizontal": []}
        strokes = list(self._strokes())
        for (artist, kind, xy), note in zip(strokes, self._notes(strokes)):
            label = self._label(artist) or note
            x, y = _numbers(xy[:, 0]), _numbers(xy[:, 1])
            if kind in ("curves", "points"):
                found[kind].append(Series(x, y, label))
            if kind != "points" and len(xy) > 1:
                if len(set(x)) == 1:
                    found["vertical"].append(Rule(x[0], label))
                elif len(set(y)) == 1:
                    found["horizontal"].append(Rule(y[0], label))
        return Plot(
            title=" ".join(filter(None, titles)).strip(),
            x_label=(axes.get_xlabel() or figure.get_supxlabel()).strip(),
            y_label=(axes.get_ylabel() or figure.get_supylabel()).strip(),
            x_scale=axes.get_xscale(),
            y_scale=axes.get_yscale(),
            x_ticks=self.ticks[True],
            curves=tuple(found["curves"]),
            points=tuple(found["points"]),
            vertical=tuple(found["vertical"]),
            horizontal=tuple(found["horizontal"]),
            bars=tuple(sorted(self._bars(), key=lambda bar: bar.place)),
            histograms=tuple(self._histograms()),
        )

    def _strokes(self) -> Iterator[tuple[Any, str, np.ndarray]]:
        """Each line and set of points: its artist, its kind and its coordinates."""
        whiskers = [
            part
            for container in self.axes.containers
            if isinstance(container, ErrorbarContainer)
            for part in (*container.lines[1], *container.lines[2])
        ]
        for artist in [*self.axes.lines, *self.axes.collections]:
            if artist in whiskers or not artist.get_visible():
                continue
            if isinstance(artist, AxLine):
                ends = artist.get_transform() - self.axes.transData
                yield artist, "rule", ends.transform(artist.get_xydata()).round(9)
            elif isinstance(artist, Line2D) and np.size(artist.get_xydata()):
                kind = "points" if artist.get_linestyle() == "None" else "curves"
                in_data = artist.get_transform() == self.axes.transData
                yield artist, kind if in_data else "rule", np.asarray(artist.get_xydata())
            elif isinstance(artist, LineCollection):
                yield from ((artist, "rule", xy) for xy in artist.get_segments() if len(xy))
            elif isinstance(artist, PathCollection) and np.size(artist.get_offsets()):
                yield artist, "points", np.asarray(artist.get_offsets())

    def _notes(self, strokes: list[tuple[Any, str, np.ndarray]]) -> list[str]:
        """The text written on the plot, each piece given to the stroke that is nearest to it."""
        notes = [""] * len(strokes)
        to_screen = self.axes.transData.transform
        for text in self.axes.texts if strokes else ():
            if isinstance(text, Annotation):
                systems = {"data": self.axes.transData, "axes fraction": self.axes.transAxes}
                pair = text.xycoords if isinstance(text.xycoords, tuple) else [text.xycoords] * 2
                xy = (text.convert_xunits(text.xy[0]), text.convert_yunits(text.xy[1]))
                frames: list[Any] = [
                    systems.get(s, self.axes.transAxes) if isinstance(s, str) else s for s in pair
                ]
                if not all(hasattr(frame, "transform") for frame in frames):
                    continue
                spot = np.array([frame.transform(xy)[i] for i, frame in enumerate(frames)])
            else:
                spot = text.get_transform().transform(text.get_unitless_position())
            distances = []
            for _, kind, points in strokes:
                offsets = np.abs(to_screen(points) - spot)
                level = np.ptp(points, axis=0) == 0
                if kind != "points" and level.sum() == 1:
                    offsets[:, ~level] = 0  # anywhere along a straight line is as near
                distances.append(np.nan_to_num(np.hypot(*offsets.T), nan=np.inf).min())
            nearest = int(np.argmin(distances))
            notes[nearest] = f"{notes[nearest]} {text.get_text()}".strip()
        return notes

    def _label(self, artist: Any, container: Any = None) -> str:
        """The artist's own label if a legend shows it, or else the entry that looks like it."""
        own = [str(owner.get_label()).strip() for owner in (artist, container) if owner is not None]
        style = _style(artist)
        for matches in (
            [text for text, _ in self.legend if text in own],
            [text for text, other in self.legend if other == style],
            [text for text, other in self.legend if other[:2] == style[:2]],
        ):
            if len(set(matches)) == 1:
                return matches[0]
        return ""

    def _bar_sets(self) -> Iterator[tuple[Any, bool, np.ndarray]]:
        """Each call's bars, with a row of start, thickness and length for each."""
        for bars in self.axes.containers:
            if isinstance(bars, BarContainer) and len(bars):
                upright = bars.orientation != "horizontal"
                boxes = np.array([bar.get_bbox().bounds for bar in bars])
                yield bars, upright, boxes[:, [0, 2, 3] if upright else [1, 3, 2]]

    def _bars(self) -> Iterator[Bar]:
        for bars, upright, boxes in self._bar_sets():
            forwards = not self.axes.xaxis_inverted() if upright else self.axes.yaxis_inverted()
            for bar, (start, thickness, length) in zip(bars, boxes.tolist()):
                centre = start + thickness / 2
                _, tick = min(
                    ((abs(at - centre), t) for at, t in self.ticks[upright]), default=(0, "")
                )
                place = centre if forwards else -centre
                yield Bar(length, tick, self._label(bar, bars), upright, place)

    def _histograms(self) -> Iterator[Histogram]:
        for bars, upright, boxes in self._bar_sets():
            starts, thicknesses, lengths = boxes.T
            centres, label = starts + thicknesses / 2, self._label(bars[0], bars)
            steps = np.diff(centres)
            if np.allclose(starts[1:], (starts + thicknesses)[:-1]):
                edges = np.append(starts, starts[-1] + thicknesses[-1])
            elif np.allclose(steps, steps[0]):  # thinned, as by rwidth
                edges = np.append(centres, centres[-1] + steps[0]) - steps[0] / 2
            else:
                continue
            yield Histogram(_numbers(edges), _numbers(lengths), label, upright)
        for patch in self.axes.patches:
            if isinstance(patch, StepPatch):
                heights, edges, _ = patch.get_data()
                upright = patch.orientation == "vertical"
            elif isinstance(patch, Polygon):
                # A step outline has two corners at each edge, and then may run back along the base.
                corners = patch.get_xy()
                upright = bool(corners[0, 0] == corners[1, 0])
                along, across = corners.T if upright else corners.T[::-1]
                edges = np.unique(along)
                heights = across[1::2][: len(edges) - 1]
            else:
                continue
            yield Histogram(_numbers(edges), _numbers(heights), self._label(patch), upright)


def _ticks(axis: Any) -> tuple[tuple[float, str], ...]:
    places = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(places)
    return tuple((float(place), str(label).strip()) for place, label in zip(places, labels))


def _style(artist: Any) -> tuple[Any, ...]:
    """What lets a reader match an artist to a legend entry: its kind, colour and pattern."""
    if isinstance(artist, Line2D):
        return "line", to_hex(artist.get_color()), artist.get_linestyle(), str(artist.get_marker())
    if isinstance(artist, Patch):
        colour = artist.get_facecolor() if artist.get_fill() else artist.get_edgecolor()
        return "area", to_hex(colour), str(artist.get_hatch())
    if isinstance(artist, LineCollection):
        return "line", *map(to_hex, np.asarray(artist.get_edgecolor())[:1]), ""
    if isinstance(artist, PathCollection):
        return "dots", *map(to_hex, np.asarray(artist.get_facecolor())[:1]), ""
    return "other", ""


def _numbers(values: Iterable[Any]) -> Numbers:
    return tuple(map(float, values))
