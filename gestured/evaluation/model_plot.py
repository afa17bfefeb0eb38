"""A plot of what a model has learnt: each state's mean and spread, and how θ moves them."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from gestured.evaluation.charts import BLUE
from gestured.hmm.categorical import Categorical
from gestured.model.model import Model, Variant
from gestured.motion.feature_names import Feature
from gestured.motion.features import RATE_HZ
from gestured.support.arrays import Floats

#: The values of a parameter at which the means are drawn.
_VALUES = 5
_SIGNS = (("negative", BLUE), ("still", "0.85"), ("positive", "#f0a020"))
#: The pairs of one point's measures that make a view of its path.
_VIEWS = {("x", "y"): "from behind", ("x", "z"): "from above", ("azimuth", "elevation"): "as a direction"}


class _Curve(NamedTuple):
    """The states' means, shape (N, D), at one value of θ."""

    label: str
    colour: Any
    means: Floats


def plot_model(name: str, model: Model, variant: Variant) -> Figure:
    """One section for each parameter, which varies while the others stay in the middle of their ranges."""
    emissions = variant.chain.emissions
    views = list(_views(variant.features))
    panels = len(views) + len(variant.features) + 1
    columns = min((4, 3, 5), key=lambda columns: -panels % columns)  # The fewest empty places.
    rows, sections = math.ceil(panels / columns), max(1, len(model.parameters))
    figure = Figure(figsize=(3.3 * columns, 0.4 + sections * (0.6 + 2.3 * rows)), layout="constrained")
    arms = "both arms" if variant.arm == "both" else f"{variant.arm} arm"
    figure.suptitle(f"{name}: {model.kind}, {variant.states} states, {arms}", fontweight="bold")
    for index, section in enumerate(figure.subfigures(sections, squeeze=False).flat):
        axes = (section.add_subplot(rows, columns, panel + 1) for panel in range(panels))
        if isinstance(emissions, Categorical):
            _draw_signs(section, axes, variant.features, emissions)
        else:
            _draw_means(section, axes, variant, views, _curves(model, variant, index))
        _draw_durations(next(axes), variant)
    return figure


def _views(features: tuple[str, ...]) -> Iterator[tuple[int, int, str]]:
    for (i, first), (j, second) in combinations(enumerate(map(Feature.parse, features)), 2):
        if first.points == second.points and (view := _VIEWS.get((first.measure, second.measure))):
            yield i, j, view


def _curves(model: Model, variant: Variant, varied: int) -> list[_Curve]:
    emissions: Any = variant.chain.emissions
    middle = np.array([(parameter.low + parameter.high) / 2 for parameter in model.parameters])
    if not model.parameters:
        return [_Curve("mean", BLUE, emissions.mean(middle))]
    parameter, curves = model.parameters[varied], []
    for step, value in enumerate(np.linspace(parameter.low, parameter.high, _VALUES)):
        theta = middle.copy()
        theta[varied] = value
        colour = colormaps["viridis"](0.9 * step / (_VALUES - 1))
        curves.append(_Curve(f"{parameter.name} = {value:.3g}", colour, emissions.mean(theta)))
    return curves


def _draw_means(
    section: SubFigure,
    panels: Iterator[Axes],
    variant: Variant,
    views: list[tuple[int, int, str]],
    curves: list[_Curve],
) -> None:
    emissions: Any = variant.chain.emissions
    sd = np.sqrt(np.diagonal(emissions.covariances, axis1=1, axis2=2))
    for across, up, view in views:
        paths = [(curve, curve.means[:, [across, up]]) for curve in curves]
        _draw_path(next(panels), variant.features[across], variant.features[up], view, paths)
    states, central = np.arange(1, variant.states + 1), curves[len(curves) // 2].means
    for column, feature in enumerate(variant.features):
        axes = _over_states(next(panels), feature)
        low, high = central[:, column] - sd[:, column], central[:, column] + sd[:, column]
        band = axes.fill_between(states, low, high, color="0.88", linewidth=0)
        for curve in curves:
            axes.plot(states, curve.means[:, column], ".-", color=curve.colour)
    handles = [Line2D([], [], color=curve.colour, marker=".") for curve in curves]
    labels = [*(curve.label for curve in curves), "± 1 sd"]
    section.legend([*handles, band], labels, loc="outside upper center", ncols=len(labels), frameon=False)


def _draw_path(axes: Axes, across: str, up: str, view: str, paths: list[tuple[_Curve, Floats]]) -> None:
    for curve, path in paths:
        axes.plot(*path.T, ".-", color=curve.colour)
        axes.plot(*path[-1], "*", color=curve.colour, markersize=11)
    points, _, across_measure = across.partition(".")
    _style(axes, f"{points}\n{view}; the star is the last state")
    axes.set(xlabel=across_measure, ylabel=up.partition(".")[2])
    axes.set_aspect("equal", adjustable="datalim")
    if up.endswith(".z"):
        axes.invert_yaxis()  # The screen is then at the top.


def _draw_signs(
    section: SubFigure, panels: Iterator[Axes], features: tuple[str, ...], emissions: Categorical
) -> None:
    states, symbols = emissions.probabilities.shape
    for column, feature in enumerate(features):
        axes = _over_states(next(panels), feature)
        digits = np.arange(symbols) // 3**column % 3
        below = np.zeros(states)
        for digit, (label, colour) in enumerate(_SIGNS):
            share = emissions.probabilities[:, digits == digit].sum(axis=1)
            axes.bar(np.arange(1, states + 1), share, bottom=below, color=colour, label=label)
            below = below + share
        axes.set_ylabel("probability")
    section.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)


def _draw_durations(axes: Axes, variant: Variant) -> None:
    leaving = 1 - np.diagonal(variant.chain.transitions)
    ends = leaving > 1e-9  # A last state that is never left has no duration.
    seconds = variant.stride / RATE_HZ / leaving[ends]
    _over_states(axes, "expected seconds in each state").bar(np.flatnonzero(ends) + 1, seconds, color="0.6")


def _over_states(axes: Axes, title: str) -> Axes:
    _style(axes, title)
    axes.set_xlabel("state")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return axes


def _style(axes: Axes, title: str) -> None:
    axes.set_title(title, fontsize="small")
    axes.tick_params(labelsize="small")
    axes.spines[["top", "right"]].set_visible(False)
