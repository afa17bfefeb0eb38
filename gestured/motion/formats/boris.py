"""BORIS: its exports of aggregated events, and of tabular events with START and STOP."""

import math
import re
from collections.abc import Iterator

from gestured.motion.formats.annotations import Annotation, as_name
from gestured.motion.table import MISSING, Table, is_number, plain_value

_MEDIA = ("media_file_name", "media_file_path", "media_file", "source")
_NOBODY = MISSING | {"no focal subject"}


def is_header(columns: list[str]) -> bool:
    has_times = {"start_(s)", "stop_(s)"} <= {*columns} or "time" in columns
    return "behavior" in columns and has_times


def read_annotations(table: Table, rows: list[tuple[int, list[str]]]) -> Iterator[Annotation]:
    titles = {cells[0].lower(): cells[1] for cells in table.title_rows() if len(cells) > 1}
    media_by_observation: dict[str, str] = {}
    running: dict[tuple[str, str, str], tuple[int, float]] = {}
    for line, cells in rows:
        row = dict(zip(table.columns, cells, strict=False))
        media = _media(row)
        observation = row.get("observation_id", "")
        if (
            media_by_observation.setdefault(observation, media) != media
            or ";" in row.get("source", "").partition("|")[0]
        ):
            raise table.error(line, "the observation runs through several videos; give each its own")
        # BORIS adds the observation's offset to every time.
        offset = row.get("time_offset_(s)", titles.get("time offset (s)", ""))
        offset_s = plain_value(offset) if is_number(offset) else 0.0
        start, end = (
            _time(table, line, row, column if column in row else "time") - offset_s
            for column in ("start_(s)", "stop_(s)")
        )
        subject = "" if row.get("subject", "").lower() in _NOBODY else row["subject"]
        if not (gesture := as_name(row["behavior"])):
            raise table.error(line, "the behavior is empty; every event needs one")
        key = (observation, subject, gesture)
        edge = (row.get("status") or row.get("behavior_type", "")).upper() if "stop_(s)" not in row else ""
        if edge == "START":
            if running.setdefault(key, (line, start))[0] != line:
                raise table.error(
                    line, f"{gesture[:40]!r} starts again before its STOP; mend the pair in BORIS"
                )
            continue
        if edge == "STOP":
            if key not in running:
                raise table.error(line, f"{gesture[:40]!r} stops with no START; mend the pair in BORIS")
            line, start = running.pop(key)
        yield Annotation(f"{table.path} line {line}", media, subject, gesture, (start, end), {})
    for (*_, gesture), (line, _) in running.items():
        raise table.error(line, f"{gesture[:40]!r} starts and has no STOP; mend the pair in BORIS")


def _media(row: dict[str, str]) -> str:
    cell = next((row[column] for column in _MEDIA if row.get(column, "").lower() not in MISSING), "")
    return re.sub(r"^player #\d+: ?", "", cell.partition("|")[0], flags=re.IGNORECASE)


def _time(table: Table, line: int, row: dict[str, str], column: str) -> float:
    if math.isnan(seconds := table.seconds(line, column, row[column])):
        raise table.error(line, f"{column} is empty; every event needs its time")
    return seconds
