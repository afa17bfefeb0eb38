"""BORIS: its exports of aggregated events, and of tabular events with START and STOP."""

import logging
import math
import re
from collections.abc import Iterator

from gestured.motion.formats.annotations import Annotation, as_name
from gestured.motion.formats.mapping import FileMapping, mapping_path
from gestured.motion.formats.table import MISSING, Table, is_number, plain_value

_MEDIA = ("media_file_name", "media_file_path", "media_file", "source")
_NOBODY = MISSING | {"no focal subject"}

log = logging.getLogger(__name__)


def is_header(columns: list[str]) -> bool:
    has_times = {"start_(s)", "stop_(s)"} <= {*columns} or "time" in columns
    return "behavior" in columns and has_times


def read_annotations(
    table: Table, rows: list[tuple[int, list[str]]], mapping: FileMapping
) -> Iterator[Annotation]:
    titles = {cells[0].lower(): cells[1] for cells in table.title_rows() if len(cells) > 1}
    media_by_observation: dict[str, str] = {}
    running: dict[tuple[str, str, str], tuple[int, float, dict[str, float]]] = {}
    with_unnamed_numbers = ""
    for line, cells in rows:
        row = dict(zip(table.columns, cells, strict=False))
        media = _media(row)
        observation = row.get("observation_id", "")
        has_playlist = ";" in row.get("source", "").partition("|")[0]
        if has_playlist or media_by_observation.setdefault(observation, media) != media:
            raise table.error(line, "the observation runs through several videos; give each its own")
        # BORIS adds the observation's offset to every time.
        offset = row.get("time_offset_(s)", titles.get("time offset (s)", ""))
        offset_s = 0.0 if offset.lower() in MISSING else _value(table, line, "the time offset", offset)
        start, end = (
            _time(table, line, row, column if column in row else "time") - offset_s
            for column in ("start_(s)", "stop_(s)")
        )
        subject = "" if row.get("subject", "").lower() in _NOBODY else row["subject"]
        if not (gesture := as_name(row["behavior"])):
            raise table.error(line, "the behavior is empty; every event needs one")
        modifiers = _modifiers(row)
        if gesture not in mapping.modifiers and any(map(is_number, modifiers)):
            with_unnamed_numbers = gesture
        named = zip(mapping.modifiers.get(gesture, ()), modifiers, strict=False)
        theta = {
            name: _value(table, line, name, cell)
            for name, cell in named
            if name and cell.lower() not in MISSING
        }
        key = (observation, subject, gesture)
        edge = (row.get("status") or row.get("behavior_type", "")).upper() if "stop_(s)" not in row else ""
        if edge == "START":
            if running.setdefault(key, (line, start, theta))[0] != line:
                raise table.error(
                    line, f"{gesture[:40]!r} starts again before its STOP; mend the pair in BORIS"
                )
            continue
        if edge == "STOP":
            if key not in running:
                raise table.error(line, f"{gesture[:40]!r} stops with no START; mend the pair in BORIS")
            line, start, theta = running.pop(key)
        yield Annotation(table.origin(line), media, subject, gesture, (start, end), theta)
    for (*_, gesture), (line, *_) in running.items():
        raise table.error(line, f"{gesture[:40]!r} starts and has no STOP; mend the pair in BORIS")
    if with_unnamed_numbers:
        log.warning(
            '%s: modifiers are left out; to make them parameters, put modifiers.%.40s = ["NAME"] in %s',
            table.path,
            with_unnamed_numbers,
            mapping_path(table.path).name,
        )


def _modifiers(row: dict[str, str]) -> list[str]:
    """Each has a column or, up to version 7, they share one."""
    cells = [cell for column, cell in row.items() if column.startswith("modifier")]
    return cells[0].split("|") if "modifiers" in row else cells


def _value(table: Table, line: int, name: str, cell: str) -> float:
    """BORIS keeps such a number as it was typed, so its decimal mark may differ from that of the times."""
    if not is_number(cell):
        raise table.error(line, f"{name} is {cell[:40]!r}; give a plain number")
    return plain_value(cell)


def _media(row: dict[str, str]) -> str:
    cell = next((row[column] for column in _MEDIA if row.get(column, "").lower() not in MISSING), "")
    return re.sub(r"^player #\d+: ?", "", cell.partition("|")[0], flags=re.IGNORECASE)


def _time(table: Table, line: int, row: dict[str, str], column: str) -> float:
    if math.isnan(seconds := table.seconds(line, column, row[column])):
        raise table.error(line, f"{column} is empty; every event needs its time")
    return seconds
