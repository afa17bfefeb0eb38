"""The paper's figures, drawn from our results. Those of one person show the first, not a chosen one."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from PIL import Image

from gestured.support.arrays import Floats
from scripts.paper_experiments import direct, directions, pointing, reaches, size


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, dpi=90)
    # A palette makes a plot a third of the size.
    with Image.open(path) as image:
        small = image.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    small.save(path, optimize=True)


def size_figure(people: list[size.Size]) -> Figure:
    figure, (errors, norms) = _panels(1, 2)
    true, error = (
        np.concatenate(parts) for parts in zip(*((p.true_in, p.errors_in) for p in people), strict=True)
    )
    _binned(errors, true, np.abs(error), "")
    errors.set(title="Error against θ: median and quartiles", xlabel="Size, in", ylabel="Error, in", ylim=0)
    states = np.arange(size.STATES) + 1
    norms.plot(states, np.transpose([one.slope_norms for one in people]), color="0.8")
    norms.plot(states, np.mean([one.slope_norms for one in people], axis=0), "o-")
    norms.set(title="Dependence on θ: each person, and the mean", xlabel="State", ylabel="Norm of W")
    return figure


def confusion_figure(people: list[direct.Direct]) -> Figure:
    figure, panels = _panels(1, 4, height=3.0)
    for axes, name in zip(
        panels, (direct.PLAIN_4, direct.PLAIN_20, direct.PARAMETRIC, direct.BEST), strict=True
    ):
        counts = np.sum([one.confusions[name] for one in people], axis=0)
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1.6)
        for (row, column), share in np.ndenumerate(shares):
            axes.text(column, row, f"{share:.0%}", ha="center", va="center", size=14)
        axes.set(xlabel="Answer", ylabel="Truth")
        axes.set_title(textwrap.fill(name, 20), size=10)
        axes.set_xticks([0, 1], ["point", "direct"])
        axes.set_yticks([0, 1], ["point", "direct"])
    return figure


def ellipse_figure(person: direct.Direct) -> Figure:
    figure, panels = _panels(1, 4)
    emissions = person.emissions
    for axes, theta in zip(panels, [(-20, -20), (20, 20), (-20, 20), (20, -20)], strict=True):
        # Forward is −z, and is drawn upward.
        means, covariances = emissions.mean(theta) * (1, -1), emissions.covariances * [[1, -1], [-1, 1]]
        axes.plot(*means.T, color="0.6", linewidth=1)
        for state, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
            variances, vectors = np.linalg.eigh(covariance)
            angle = np.degrees(np.arctan2(vectors[1, 0], vectors[0, 0]))
            width, height = 2 * np.sqrt(variances)
            ellipse = Ellipse(tuple(mean), width, height, angle=angle, color=f"C{state}", alpha=0.45)
            axes.add_patch(ellipse).set_label(f"State {state + 1}")
        axes.set(title=f"θ = ({theta[0]}°, {theta[1]}°)", xlabel="Right, m", aspect="equal")
        axes.set(xlim=(-0.3, 0.2), ylim=(-0.1, 0.6))
    panels[0].set(ylabel="Forward, m")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def pointing_figure(people: list[pointing.Pointing]) -> Figure:
    figure, (noise, surface) = _panels(1, 2)
    errors = np.mean([one.noisy_errors_in for one in people], axis=0)
    noise.plot(pointing.NOISES_IN, errors, "o-", label=pointing.READERS)
    noise.set(title="Error against noise", xlabel="Added noise, in", ylabel="Mean error, in")
    noise.legend(frameon=False)
    grid, values = people[0].surface
    figure.colorbar(surface.contourf(*grid, values.T, 14), label="Log-likelihood")
    surface.plot(*people[0].surface_truth_in, "r+", markersize=12)
    surface.set(title="One example's likelihood; + is its true θ", xlabel="x, in", ylabel="y, in")
    return figure


def stream_figure(plane: pointing.Pointing, sphere: directions.Directions) -> Figure:
    figure, panels = _panels(3, 1, height=5.5)
    linear, neural = plane.stream, sphere.stream
    _stream(panels[0], linear, linear.scores, "Linear model, θ unbounded. Shaded: the true points")
    kept = np.where(linear.inside, linear.scores, -np.inf)
    _stream(panels[1], linear, kept, "The same minute, without windows whose θ is out of bounds")
    _stream(
        panels[2],
        neural,
        neural.scores,
        "Nonlinear model, θ clamped, on a minute of pointing in any direction",
    )
    panels[2].set(xlabel="Time, s")
    return figure


def directions_figure(people: list[directions.Directions]) -> Figure:
    figure, panels = _panels(1, 2)
    true = np.vstack([one.true_deg for one in people])
    for column, (axes, angle) in enumerate(zip(panels, ("Azimuth", "Elevation"), strict=True)):
        for name in list(directions.MODELS)[:2]:
            errors = np.vstack([one.errors_deg[name] for one in people])
            _binned(axes, true[:, column], np.abs(errors[:, column]), name)
        axes.set(
            title="Error against θ: median and quartiles", xlabel=f"{angle}, °", ylabel="Error, °", ylim=0
        )
    panels[0].legend(frameon=False)
    return figure


def _panels(rows: int, columns: int, height: float = 3.3) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns))


def _binned(axes: Axes, x: Floats, y: Floats, label: str) -> None:
    bins = np.array_split(np.argsort(x), 10)
    centres = [x[rows].mean() for rows in bins]
    low, median, high = np.transpose([np.percentile(y[rows], (25, 50, 75)) for rows in bins])
    axes.plot(centres, median, "o-", label=label)
    axes.fill_between(centres, low, high, alpha=0.2)


def _stream(axes: Axes, stream: reaches.Stream, scores: Floats, title: str) -> None:
    lowest = -100
    axes.plot(stream.t, np.maximum(scores, 2 * lowest), linewidth=1)
    axes.axhline(0, color="0.5", linewidth=0.5)
    for end in stream.ends:
        axes.axvspan(end - 1, end + 0.2, color="C1", alpha=0.25, linewidth=0)
    axes.set(title=title, ylabel="Log ratio", xlim=(0, 60), ylim=(lowest, 1.2 * max(stream.scores.max(), 1)))
