"""An evaluation as one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from html import escape
from importlib.resources import files
from string import Template

from matplotlib.figure import Figure

from gestured.evaluation import charts, tables
from gestured.evaluation.outcomes import Outcomes
from gestured.evaluation.scores import NOTHING, Evaluation
from gestured.evaluation.tables import TextTable
from gestured.evaluation.theta_error import compared
from gestured.motion.labels import Label


def report_page(evaluation: Evaluation, sweep: list[Evaluation]) -> str:
    """`sweep` holds the same takes at several sensitivities, the evaluation's own among them."""
    template = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    faulty = [file for file in evaluation.files if file.misses or file.false_alarms]
    faulty.sort(key=lambda file: -len(file.misses) - len(file.false_alarms))
    return template.substitute(
        headline=escape(tables.headline(evaluation)),
        spotting=_table(tables.spotting_table(evaluation)),
        remarks="".join(f"<p>{escape(remark)}</p>" for remark in tables.remarks(evaluation)),
        people=_people(evaluation),
        confusions=_confusions(evaluation),
        theta=_theta(evaluation),
        trade_off=_trade_off(evaluation, sweep),
        faulty=f"{len(faulty)} of {len(evaluation.files)}",
        timelines="\n".join(map(_timeline, faulty)),
    )


def _table(table: TextTable, classes: dict[tuple[int, int], str] | None = None) -> str:
    """`classes` gives the style of cells by row and column."""

    def row(number: int, tag: str, texts: list[str]) -> str:
        styles = ["name" if i < table.names else (classes or {}).get((number, i)) for i in range(len(texts))]
        cells = (
            f"<{tag}{f' class={style}' if style else ''}>{escape(text)}</{tag}>"
            for style, text in zip(styles, texts, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "\n".join(row(number, "td", texts) for number, texts in enumerate(table.rows))
    return f'<div class="scroll"><table>{row(-1, "th", table.header)}\n{body}</table></div>'


def _people(evaluation: Evaluation) -> str:
    spread = tables.spread_table(evaluation)
    if not spread.rows:
        return "<p>The labels name fewer than two subjects.</p>"
    folds = "; ".join(", ".join(people) for people in evaluation.folds)
    held_out = f"<p>The folds held out: {escape(folds)}.</p>" if folds else ""
    return f"{_table(spread)}<h2>Each person</h2>{_table(tables.people_table(evaluation))}{held_out}"


def _confusions(evaluation: Evaluation) -> str:
    table = tables.confusion_matrix(evaluation)
    classes = {}
    for number, row in enumerate(table.rows):
        expected = row[0] if row[0] in evaluation.gestures else NOTHING
        for column, count in enumerate(row):
            if count:
                classes[number, column] = "right" if table.header[column] == expected else "wrong"
    return _table(table, classes) if table.rows else "<p>Nothing was labelled or detected.</p>"


def _theta(evaluation: Evaluation) -> str:
    pictures = [
        _picture(
            charts.theta_chart(f"{gesture}: {name}", rows), f"Recovered against labelled {name} of {gesture}"
        )
        for gesture in evaluation.gestures
        for name, rows in compared(evaluation.estimates(gesture)).items()
    ]
    if not pictures:
        return "<p>No detected gesture has labelled parameters.</p>"
    return _table(tables.theta_table(evaluation)) + "".join(pictures)


def _trade_off(evaluation: Evaluation, sweep: list[Evaluation]) -> str:
    table = _table(tables.sensitivity_table(sweep))
    if not evaluation.score().labels:
        return table
    chart = charts.trade_off_chart(sweep, evaluation.sensitivity)
    return _picture(chart, "Recall against false alarms") + table


def _picture(figure: Figure, description: str) -> str:
    data = b64encode(charts.render(figure, "svg")).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'


def _timeline(file: Outcomes) -> str:
    first, last = file.span

    def mark(style: str, start: float, end: float, text: str) -> str:
        left, right = (min(max(100 * (t - first) / ((last - first) or 1), 0), 100) for t in (start, end))
        place = f"left:{left:.2f}%;width:{right - left:.2f}%"
        return f'<i class="{style}" style="{place}" title="{escape(text)}"></i>'

    faults = [("miss", label.start, label.end, f"missed {_describe(label)}") for label in file.misses]
    for detection, during in file.false_alarms:
        text = f"false {detection.gesture} at {detection.t:.2f} s, confidence {detection.confidence:.2f}"
        text += f", during {_describe(during)}" if during else ""
        faults.append(("alarm", detection.t, detection.t, text))
    faults.sort(key=lambda fault: fault[1])
    marks = [
        *(mark("other", label.start, label.end, _describe(label)) for label in file.others),
        *(mark("hit", label.start, label.end, f"detected {_describe(label)}") for label, _ in file.hits),
        *(mark(*fault) for fault in faults),
    ]
    return (
        f"<details><summary><b>{escape(file.file)}</b> "
        f"<span>{len(file.misses)} missed, {len(file.false_alarms)} false; {first:.1f} to {last:.1f} s</span>"
        f'<span class="track">{"".join(marks)}</span></summary>'
        f"<ul>{''.join(f'<li>{escape(text)}</li>' for *_, text in faults)}</ul></details>"
    )


def _describe(label: Label) -> str:
    if label.start == label.end:
        return f"{label.gesture} at {label.end:.2f} s"
    return f"{label.gesture} from {label.start:.2f} to {label.end:.2f} s"
