"""ELAN: its own `.eaf` documents, read by the `pympi` package, and its exports as tab-delimited text."""

import logging
import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gestured.errors import InputError
from gestured.motion.formats.annotations import Annotation, as_name, is_sound
from gestured.motion.formats.mapping import FileMapping, mapping_path
from gestured.motion.formats.table import Table, explaining_read_errors, is_number, is_time, plain_value
from gestured.motion.names import folded

MAX_DOCUMENT_BYTES = 50_000_000

_TIME_COLUMN = re.compile(r"(?P<edge>begin_time|end_time|duration)(_-_(?P<form>.*))?")
#: The forms of time that a heading may name, best first, with the seconds in their unit.
_FORMS = {"ss.msec": 1.0, "hh:mm:ss.ms": 1.0, "msec": 1e-3, None: 1.0}
_NOT_TIERS = ("file", "file_path", "participant", "tier", "annotation")
_GESTURE_TIER = re.compile(r"gesture(?!.*(phase|unit))")
_NOTES_TIER = re.compile(r"(?<![a-z])(comment|note|remark)s?(?![a-z])")
_LONGEST_NAME_WORDS = 3
#: With no header, times that are all whole numbers, and reach this, are in milliseconds.
_FEWEST_MILLISECONDS = 100

log = logging.getLogger(__name__)


class _Entry(NamedTuple):
    """One annotation, on any tier."""

    origin: str
    media: str
    tier: str
    participant: str
    start: float
    end: float
    value: str


def read_document(path: Path, mapping: FileMapping) -> Iterator[Annotation]:
    from pympi import Eaf

    with explaining_read_errors(path), path.open("rb"):
        if not path.is_file() or path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB; split it")
    try:
        document = Eaf(str(path), suppress_version_warning=True)
        videos = [each for each in document.media_descriptors if not is_sound(each["MEDIA_URL"])]
        video: dict[str, str] = videos[0] if videos else {}
        media = video.get("RELATIVE_MEDIA_URL") or video.get("MEDIA_URL", "")
        entries = list(_document_entries(path, document, media, int(video.get("TIME_ORIGIN", 0))))
    except Exception as error:  # The package raises a plain one, or whatever the damage leads to.
        raise InputError(f"{path} is damaged, or is not an ELAN file ({error!r:.100})") from error
    if not entries:
        return iter([Annotation(str(path), media, "", "", None, {})])
    return _annotations(path, entries, mapping)


def _document_entries(path: Path, document: Any, media: str, origin_ms: int) -> Iterator[_Entry]:
    """An annotation that refers to another has its times. A subdivision with none of its own is left out."""
    tiers = document.tiers
    slots = {name: each[:2] for aligned, *_ in tiers.values() for name, each in aligned.items()}
    parents = {name: each[0] for _, referring, *_ in tiers.values() for name, each in referring.items()}
    for tier, (aligned, referring, attributes, _) in tiers.items():
        values = {name: each[2] for name, each in aligned.items()}
        for name, value in (values | {name: each[1] for name, each in referring.items()}).items():
            root = name
            for _ in range(8):
                root = parents.get(root, root)
            times_ms = [document.timeslots[slot] for slot in slots[root]]
            if None not in times_ms:
                start, end = ((time_ms + origin_ms) / 1000 for time_ms in times_ms)
                origin, participant = f"{path} annotation {name}", attributes.get("PARTICIPANT", "")
                yield _Entry(origin, media, tier, participant, start, end, value.strip())


def is_header(columns: list[str]) -> bool:
    return {"begin_time", "end_time"} <= {
        match["edge"] for match in map(_TIME_COLUMN.fullmatch, columns) if match
    }


def is_first_row(cells: list[str]) -> bool:
    """By default an export has no header: the tier, perhaps a participant, the times, and the annotation."""
    return len(cells) > 3 and bool(cells[0]) and not is_time(cells[0]) and len(_time_positions(cells)) > 1


def read_table(table: Table, rows: list[tuple[int, list[str]]], mapping: FileMapping) -> Iterator[Annotation]:
    title = next((text for text in table.titles if text.lstrip('"').startswith("#")), "")
    media = title.strip('"#\n\t,; ').partition(" -- ")[0]
    media = media if media.startswith("file:") and not media.endswith(".eaf") else ""
    if is_header(table.columns):
        return _annotations(table.path, list(_headed_entries(table, rows, media)), mapping)
    rows = [(table.header_line, table.header), *rows]
    return _annotations(table.path, list(_bare_entries(table, rows, media)), mapping)


def _headed_entries(table: Table, rows: list[tuple[int, list[str]]], media: str) -> Iterator[_Entry]:
    """Either each tier has a column, or there are columns of tiers and of annotations."""
    times = {
        (m["edge"], m["form"]): at for at, m in enumerate(map(_TIME_COLUMN.fullmatch, table.columns)) if m
    }
    forms = [form for form in _FORMS if ("begin_time", form) in times and ("end_time", form) in times]
    if not forms:
        raise table.error(table.header_line, "the times count video frames; export them as ss.msec")
    tiers = [
        at
        for at, name in enumerate(table.columns)
        if name and name not in _NOT_TIERS and at not in times.values()
    ]
    for line, cells in rows:
        start, end = (
            _FORMS[forms[0]] * table.seconds(line, edge, cells[times[edge, forms[0]]])
            for edge in ("begin_time", "end_time")
        )
        row = dict(zip(table.columns, cells, strict=False))
        values = {table.header[at]: cells[at] for at in tiers if cells[at]}
        if "annotation" in row:
            values = {row.get("tier", ""): row["annotation"]}
        own = _beside(row.get("file_path") or row.get("file", "")) or media
        for tier, value in values.items():
            yield _Entry(table.origin(line), own, tier, row.get("participant", ""), start, end, value)


def _bare_entries(table: Table, rows: list[tuple[int, list[str]]], media: str) -> Iterator[_Entry]:
    if any(sum(map(bool, cells)) > 2 for cells in table.title_rows()):
        raise table.error(
            table.header_line - 1, "a row of ELAN's has a tier, a start and an end; mend this one"
        )
    start_at, end_at, value_at = _layout(table.header, [cells for _, cells in rows])
    spans = [[table.seconds(line, "a time", cells[at]) for at in (start_at, end_at)] for line, cells in rows]
    is_whole = all(time.is_integer() for span in spans for time in span) and ":" not in table.header[start_at]
    unit_s = 1e-3 if is_whole and max(map(max, spans)) >= _FEWEST_MILLISECONDS else 1.0
    for (line, cells), (start, end) in zip(rows, spans, strict=True):
        participant = cells[1] if start_at == 2 else ""
        value, *files = cells[value_at:] or [""]
        own = _beside(next((file for file in reversed(files) if file.lower().endswith(".eaf")), "")) or media
        yield _Entry(table.origin(line), own, cells[0], participant, start * unit_s, end * unit_s, value)


def _layout(first: list[str], rows: list[list[str]]) -> tuple[int, int, int]:
    """The columns of the start, the end and the value.

    The start, the end and perhaps the duration each come in the same one to three forms.
    """
    positions = _time_positions(first)
    if len(positions) > 2 and not all(is_time(row[positions[-1]]) for row in rows):
        positions.pop()  # The first row's value is a number.
    forms = [(":" in first[at], all(row[at].isdigit() for row in rows)) for at in positions]
    count = next((n for n in range(1, len(forms)) if forms[n] == forms[0]), 1)
    return positions[0], positions[count], positions[0] + count * min(3, len(forms) // count)


def _time_positions(cells: list[str]) -> list[int]:
    """The run of times that starts in the second or third cell."""
    is_participant = not is_time(cells[1]) or (cells[1].isdigit() and ":" in cells[2])
    first = 2 if is_participant else 1
    end = next((at for at in range(first, len(cells)) if not is_time(cells[at])), len(cells))
    return list(range(first, end))


def _beside(document: str) -> str:
    """An export of several documents names each. Its recording is taken to have the same name."""
    return re.sub(r"\.eaf$", ".mp4", document, flags=re.IGNORECASE)


def _annotations(path: Path, entries: list[_Entry], mapping: FileMapping) -> Iterator[Annotation]:
    """A tier of numbers is a parameter of the gestures beside it. One with no text names its gesture."""
    tiers: dict[str, list[_Entry]] = defaultdict(list)
    for entry in entries:
        if math.isnan(entry.start + entry.end):
            raise InputError(f"{entry.origin}: a time is empty; every annotation needs both")
        tiers[entry.tier].append(entry)
    values = {tier: [entry.value for entry in listed if entry.value] for tier, listed in tiers.items()}
    numeric = [tier for tier, listed in values.items() if listed and all(map(is_number, listed))]
    parameters = {
        as_name(tier): sorted((e.media, (e.start + e.end) / 2, e.value) for e in tiers[tier] if e.value)
        for tier in numeric
        if len(numeric) < len(tiers) and (mapping.tiers is None or _is_listed(tier, mapping.tiers))
    }
    words = {tier: listed for tier, listed in values.items() if as_name(tier) not in parameters}
    for tier in _gesture_tiers(path, words, mapping):
        for origin, media, _, participant, start, end, value in tiers[tier]:
            if value or not values[tier]:
                theta = {}
                for name, middles in parameters.items():
                    at = bisect_right(middles, (media, start, ""))
                    if at < len(middles) and middles[at][:2] <= (media, end):
                        theta[name] = plain_value(middles[at][2])
                yield Annotation(origin, media, participant, as_name(value or tier), (start, end), theta)


def _gesture_tiers(path: Path, values: dict[str, list[str]], mapping: FileMapping) -> list[str]:
    if mapping.tiers is not None:
        chosen = [tier for tier in values if _is_listed(tier, mapping.tiers)]
    else:
        tiers = [tier for tier in values if not _NOTES_TIER.search(folded(tier))] or [*values]
        named = [tier for tier in tiers if _GESTURE_TIER.search(folded(tier))]
        chosen = named or [tier for tier in tiers if _are_names(values[tier])]
    advice = f'choose others with tiers = ["NAME"] in {mapping_path(path).name}'
    if not chosen:
        raise InputError(f"{path}: none of the tiers {[*values]!r:.300} is read as gestures; {advice}")
    if mapping.tiers is None and len(values) > 1:
        log.warning(
            "%s: gestures are read from the tiers %.200r of %d; %s", path, chosen, len(values), advice
        )
    return chosen


def _is_listed(tier: str, tiers: list[str]) -> bool:
    return folded(tier) in map(folded, tiers)


def _are_names(values: list[str]) -> bool:
    """Whether nearly all are short enough to be names, unlike those of a transcript."""
    return 10 * sum(len(value.split()) > _LONGEST_NAME_WORDS for value in values) <= len(values)
