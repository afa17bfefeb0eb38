"""Finding out which tracker is on the line, and setting it up.

The two dialects give the same letters different meanings, some of them destructive. So nothing but
queries and stop commands goes out until the tracker has said what it is. Every setting is then sent,
because a configuration saved in the tracker can override the factory's.
"""

import re
from typing import NamedTuple

from gestured.capture.polhemus import records
from gestured.capture.polhemus.line import Line, TrackerLost
from gestured.capture.polhemus.records import Layout, Model, Parser
from gestured.capture.polhemus.settings import Settings

_FASTRAK_STATUS = re.compile(rb"2.S.{50}\r\n")
_ISOTRAK_STATUS = re.compile(rb"2.{20}", re.DOTALL)
# A late FASTRAK record starts with 0 as well, but then has its station.
_PATRIOT_IDENTITY = re.compile(rb"0(?![1-4])|0\d[vV]|PA|LY")

_RATES_HZ = {"patriot": 60, "liberty": 240}
_FASTEST_POLL_HZ = 60
_BITS_PER_BYTE = 10

SWITCH_ADVICE = "If a FASTRAK has Select switches between its sockets, set each sensor's switch down"


class Tracker(NamedTuple):
    """A tracker that is set up but not yet sending.

    `request` starts the stream. If the line cannot carry the stream, it asks for one round of records
    instead, and is to be sent every `poll_s`.
    """

    model: Model
    layout: Layout
    stations: frozenset[int]
    request: bytes
    stop: bytes
    poll_s: float | None = None


def connect(line: Line, settings: Settings) -> Tracker:
    hemisphere = ",".join(f"{round(value, 3) + 0.0:g}" for value in settings.hemisphere_axis()).encode()
    set_up = _set_up_fastrak if _is_fastrak(line, settings.baud) else _set_up_patriot
    return set_up(line, settings, hemisphere)


def _silence(line: Line) -> bytes:
    """End a half-sent command and any stream. Returns what was heard meanwhile."""
    heard, quiet = line.ask(b"\rP")
    # Only a FASTRAK streams on after P. With a CR, this same letter would start the others.
    if not quiet and not line.ask(b"c")[1]:
        raise TrackerLost(
            "data keeps coming and commands do not stop it; check the baud rate, the cable, and that this "
            "is the tracker's port"
        )
    return heard


def _is_fastrak(line: Line, baud: int) -> bool:
    heard = _silence(line)
    status, _ = line.ask(b"S")
    if _FASTRAK_STATUS.search(status):
        return True
    if _ISOTRAK_STATUS.fullmatch(status):
        raise TrackerLost("this is an ISOTRAK; only FASTRAK, PATRIOT and LIBERTY are supported")
    heard += status + _silence(line)
    if _FASTRAK_STATUS.search(heard):
        return True
    identity, _ = line.ask(b"\x16\r")
    # A FASTRAK whose status line was lost rejects this query, and is found on the next attempt.
    if _PATRIOT_IDENTITY.match(identity.removeprefix(b"\x16\r").lstrip()) and b"*ERROR*" not in identity:
        return False
    if records.BANNER.search(heard + identity):
        raise TrackerLost(
            "the tracker's banner arrives but it hears no command; try a straight-through cable"
        )
    if heard + identity:
        raise TrackerLost(f"the replies make no sense; check that the tracker is set to {baud} baud")
    raise TrackerLost(
        f"no tracker answers; check its power, that it is set to {baud} baud, and its cable: a FASTRAK needs "
        "a null-modem cable and a PATRIOT a straight one. Then switch it off and on"
    )


def _set_up_fastrak(line: Line, settings: Settings, hemisphere: bytes) -> Tracker:
    binary = settings.encoding == "binary"
    line.set(b"U", b"f" if binary else b"F")
    for station in range(1, 5):
        # A movement threshold left in the tracker would make a still sensor look like a dead one.
        line.set(b"O%d,2,4,1\r" % station, b"H%d,%s\r" % (station, hemisphere), b"I%d,0\r" % station)
    layout = records.FASTRAK_BINARY if binary else records.FASTRAK_ASCII
    # It drops whole solutions by itself on a slow line, so it can always stream.
    return Tracker("fastrak", layout, _stations(line.ask(b"P")[0], layout), request=b"C", stop=b"c")


def _set_up_patriot(line: Line, settings: Settings, hemisphere: bytes) -> Tracker:
    """PATRIOT and LIBERTY share a dialect, and a binary record's tag tells them apart."""
    line.set(b"\x050\r", b"U0\r", b"O*,2,4,1\r", b"H*,%s\r" % hemisphere, b"F1\r")
    reply, _ = line.ask(b"P")
    stations = _stations(reply, records.PATRIOT_BINARY)
    model = next(records.TAGS[match[0][:2]] for match in records.PATRIOT_BINARY.pattern.finditer(reply))

    def line_s(record_bytes: int) -> float:
        return record_bytes * len(stations) * _BITS_PER_BYTE / settings.baud

    period_s = 1 / _RATES_HZ[model]
    layout, record_bytes = records.PATRIOT_BINARY, 34
    if settings.encoding == "ascii":
        line.set(b"F0\r")
        layout, record_bytes = records.PATRIOT_ASCII, 60
    elif line_s(record_bytes) > period_s:
        line.set(b"O*,2,1\r")  # without the angles, which nothing here uses
        record_bytes = 22
    if line_s(record_bytes) <= period_s:
        return Tracker(model, layout, stations, request=b"C\r", stop=b"P")
    poll_s = max(1.2 * line_s(record_bytes), 1 / _FASTEST_POLL_HZ)
    return Tracker(model, layout, stations, request=b"P", stop=b"", poll_s=poll_s)


def _stations(reply: bytes, layout: Layout) -> frozenset[int]:
    stations = frozenset(record.station for record in Parser(layout).feed(reply))
    if not stations:
        raise TrackerLost(
            "the tracker answers but reports no sensor; plug one in with the tracker off. The transmitter, "
            f"which is the larger cube, is not a sensor. {SWITCH_ADVICE}"
        )
    return stations
