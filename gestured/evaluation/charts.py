"""The report's charts."""

import io
import warnings

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gestured.evaluation.scores import Evaluation
from gestured.support.arrays import Floats

BLUE, _GREY, _RED = "#1f6fb2", "#8a8f98", "#c8372d"


def trade_off_chart(sweep: list[Evaluation], chosen: float) -> Figure:
    """Recall against false alarms, with the `chosen` sensitivity marked."""
    figure = Figure(figsize=(5.2, 3.6), layout="constrained")
    axes = figure.subplots()
    scores = {evaluation.sensitivity: evaluation.score() for evaluation in sweep}
    spots = {key: (score.false_alarms_per_hour or 0.0, score.recall or 0.0) for key, score in scores.items()}
    axes.plot(*zip(*spots.values(), strict=True), "o-", color=BLUE, clip_on=False)
    axes.plot(*spots[chosen], "o", color=_RED, clip_on=False, label=f"sensitivity {chosen:g}")
    axes.set(xlabel="false alarms an hour", ylabel="recall", xlim=(0, None), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    return figure


def theta_chart(title: str, compared: Floats) -> Figure:
    """Recovered against labelled values, from rows of (true value, estimate, its sd)."""
    truth, theta, sd = compared.T
    figure = Figure(figsize=(3.2, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.axline((truth[0], truth[0]), slope=1, color=_GREY, linewidth=1)
    many = len(truth) > 3000
    within = abs(theta - truth) <= 2 * sd
    for chosen, colour, label in ((within, BLUE, "within 2 sd"), (~within, _RED, "beyond")):
        axes.plot(truth[chosen], theta[chosen], ".", color=colour, alpha=0.55, label=label, rasterized=many)
    axes.set(xlabel="labelled", ylabel="recovered")
    axes.set_title(title, fontsize="medium", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    return figure


def render(figure: Figure, file_format: str) -> bytes:
    picture = io.BytesIO()
    # SVG keeps its text as text, so the viewer's fonts draw the scripts that matplotlib's lack.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format=file_format, dpi=120)
    return picture.getvalue()
