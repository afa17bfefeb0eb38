"""An evaluation as tables of text, which the terminal and the HTML report both show."""

from typing import NamedTuple

from gestured.evaluation.scores import DIRECTION_ERROR, NOTHING, REPEAT, Evaluation, Score, Spread
from gestured.evaluation.theta_error import direction_error_deg, parameter_errors

_NONE = "-"
#: The title, scale and format of each rate whose spread is shown.
_RATES = {
    "recall": ("recall", 1, ".1%"),
    "precision": ("precision", 1, ".1%"),
    "f1": ("F1", 1, ".3f"),
    "exactly_once": ("exactly once", 1, ".1%"),
    "false_alarms_per_hour": ("false alarms an hour", 1, ".1f"),
    "median_delay_s": ("delay ms", 1000, "z.0f"),
}
_SCORE_HEADER = ["labels", "hits", "false alarms", "an hour", "recall", "exactly once", "F1", "delay ms"]


class TextTable(NamedTuple):
    """The first `names` columns hold names, and the rest figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    names: int = 1


def headline(evaluation: Evaluation) -> str:
    files, folds = len(evaluation.files), evaluation.folds
    method = f"; {sum(map(len, folds))} people, each held out of one of {len(folds)} folds" if folds else ""
    return (
        f"{files} recording{'s' * (files != 1)}, {60 * evaluation.hours:.1f} min; "
        f"tolerance {evaluation.tolerance_s:g} s, sensitivity {evaluation.sensitivity:g}{method}"
    )


def remarks(evaluation: Evaluation) -> list[str]:
    unmodelled = evaluation.unmodelled()
    if not unmodelled:
        return []
    names = ", ".join(sorted(unmodelled)[:12]) + ", ..." * (len(unmodelled) > 12)
    return [f"Labels with no model count as other movement ({unmodelled.total()}): {names}"]


def spotting_table(evaluation: Evaluation) -> TextTable:
    rows = [[gesture, *_score_cells(evaluation.score(gesture))] for gesture in evaluation.gestures]
    if len(rows) > 1:
        rows.append(["(all)", *_score_cells(evaluation.score())])
    return TextTable("Detection", ["gesture", *_SCORE_HEADER], rows)


def theta_table(evaluation: Evaluation) -> TextTable:
    rows = []
    for gesture in evaluation.gestures:
        estimates = evaluation.estimates(gesture)
        for name, error in parameter_errors(estimates).items():
            figures = [f"{error.mean:.3g}", f"{error.median:.3g}", f"{error.bias:+.2g}"]
            rows.append([gesture, name, *figures, f"{error.within_two_sd:.1%}"])
        if (angle := direction_error_deg(estimates)) is not None:
            rows.append([gesture, DIRECTION_ERROR, f"{angle:.3g}", _NONE, _NONE, _NONE])
    header = ["gesture", "parameter", "mean", "median", "bias", "within 2 sd"]
    return TextTable("Parameter error", header, rows, names=2)


def people_table(evaluation: Evaluation) -> TextTable:
    rows = [[subject, *_score_cells(person.score())] for subject, person in evaluation.by_subject().items()]
    return TextTable("Each person", ["subject", *_SCORE_HEADER], rows)


def spread_table(evaluation: Evaluation) -> TextTable:
    """How the figures differ between people. It has no rows unless there are two or more."""

    def row(gesture: str, spread: Spread, title: str, scale: float, style: str) -> list[str]:
        return [gesture, title, str(spread.people), *(_cell(value, scale, style) for value in spread[1:])]

    rows = []
    if len(evaluation.by_subject()) > 1:
        pooled = evaluation.spread()
        rows += [row("(all)", pooled[name], *look) for name, look in _RATES.items() if name in pooled]
        for gesture in evaluation.gestures:
            if len(evaluation.gestures) > 1 and (f1 := evaluation.spread(gesture).get("f1")):
                rows.append(row(gesture, f1, *_RATES["f1"]))
            errors = evaluation.theta_spread(gesture)
            rows += [row(gesture, spread, f"error of {name}", 1, ".3g") for name, spread in errors.items()]
    header = ["gesture", "figure", "people", "mean", "sd", "lowest", "highest"]
    return TextTable("Between people", header, rows, names=2)


def confusion_matrix(evaluation: Evaluation) -> TextTable:
    confusions = evaluation.confusions()
    columns = [*evaluation.gestures, REPEAT, NOTHING]
    rows = [[made, *(str(found.get(name, "")) for name in columns)] for made, found in confusions.items()]
    return TextTable("Confusions", ["made \\ detected", *columns], rows)


def confusion_list(evaluation: Evaluation, most: int = 15) -> TextTable:
    """The commonest mistakes, which fit a terminal however many gestures there are."""
    mistakes = [
        (count, made, detected)
        for made, found in evaluation.confusions().items()
        for detected, count in found.items()
        if detected != made and (detected != NOTHING or made in evaluation.gestures)
    ]
    mistakes.sort(key=lambda mistake: -mistake[0])
    title = "Confusions" if len(mistakes) <= most else f"Confusions (the commonest {most} of {len(mistakes)})"
    rows = [[made, detected, str(count)] for count, made, detected in mistakes[:most]]
    return TextTable(title, ["made", "detected", "times"], rows, names=2)


def sensitivity_table(sweep: list[Evaluation]) -> TextTable:
    rows = [[f"{evaluation.sensitivity:g}", *_score_cells(evaluation.score())] for evaluation in sweep]
    return TextTable("Each sensitivity", ["sensitivity", *_SCORE_HEADER], rows)


def _score_cells(score: Score) -> list[str]:
    figures = vars(score) | ({} if score.labels else {"f1": None})
    rates = ("false_alarms_per_hour", "recall", "exactly_once", "f1", "median_delay_s")
    counts = [str(count) for count in (score.labels, score.hits, score.false_alarms)]
    return counts + [_cell(figures[name], *_RATES[name][1:]) for name in rates]


def _cell(value: float | None, scale: float, style: str) -> str:
    return _NONE if value is None else format(scale * value, style)
