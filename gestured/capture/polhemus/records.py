"""Bytes from a tracker, cut into records.

No layout has a checksum, and a binary float can spell CR LF or a tag. So a record is taken only where its
header, length, trailer and values all hold, and the search otherwise moves on by one byte.
"""

import re
import struct
from typing import Literal, NamedTuple

Model = Literal["fastrak", "patriot", "liberty"]

METRES_PER_INCH = 0.0254
TAGS: dict[bytes, Model] = {b"PA": "patriot", b"LY": "liberty"}
BANNER = re.compile(rb"Patriot Re(ady|setting)")

# The widest that ASCII can carry. Degrees are smaller still.
_LARGEST_VALUE = 1000.0
# Longer than any record or banner, so that one which has only partly arrived is kept.
_TAIL_BYTES = 64


class Record(NamedTuple):
    """One sensor's position in the transmitter's axes. `error` is the tracker's code, or 0 for none."""

    station: int
    position_m: tuple[float, float, float]
    error: int


class Layout(NamedTuple):
    """`pattern` captures the station, error and values. `columns` is an ASCII value's width, 0 in binary."""

    pattern: re.Pattern[bytes]
    columns: int
    station_in_digits: bool = True


FASTRAK_ASCII = Layout(re.compile(rb"0([1-4])([ A-Za-z])((?:[-+ \d]{4}\.\d\d){6})\r\n"), 7)
FASTRAK_BINARY = Layout(re.compile(rb"0([1-4])([ A-Za-z])(.{24})\r\n", re.DOTALL), 0)
PATRIOT_ASCII = Layout(re.compile(rb"(0[1-9]|1[0-6])([\0 A-Za-z]) ((?:[-+ \d]{4}\.\d{3} ){6})\r\n"), 9)
#: The header's length field says whether angles follow the position: 26 bytes with them, 14 without.
PATRIOT_BINARY = Layout(
    re.compile(rb"(?:PA|LY)([\x01-\x10]).(.).[\x1a\x0e]\0((?<=\x1a\0).{24}|(?<=\x0e\0).{12})\r\n", re.DOTALL),
    0,
    station_in_digits=False,
)


class Parser:
    """Gives the same records however the bytes are split between calls to `feed`."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._tail = b""
        #: How many bytes were part of no record.
        self.skipped_bytes = 0
        #: The tracker printed its power-up banner, so it has forgotten its settings.
        self.restarted = False

    def feed(self, data: bytes) -> list[Record]:
        data = self._tail + data
        records = []
        used = search_from = 0
        while match := self._layout.pattern.search(data, search_from):
            search_from = match.start() + 1
            if record := self._decode(*match.groups()):
                records.append(record)
                self.skipped_bytes += match.start() - used
                used = search_from = match.end()
        self.restarted |= BANNER.search(data) is not None
        self._tail = data[used:][-_TAIL_BYTES:]
        self.skipped_bytes += len(data) - used - len(self._tail)
        return records

    def _decode(self, station: bytes, error: bytes, body: bytes) -> Record | None:
        try:
            values = _values(body, self._layout.columns)
        except ValueError:
            return None
        if not all(abs(value) < _LARGEST_VALUE for value in values):  # NaN fails this too
            return None
        x, y, z = (value * METRES_PER_INCH for value in values[:3])
        number = int(station) if self._layout.station_in_digits else station[0]
        return Record(number, (x, y, z), 0 if error == b" " else error[0])


def _values(body: bytes, columns: int) -> tuple[float, ...]:
    if not columns:
        return struct.unpack(f"<{len(body) // 4}f", body)
    # By column, because a wide negative value touches the one before it.
    return tuple(float(body[at : at + columns]) for at in range(0, len(body), columns))


_FASTRAK_ERRORS = {
    "abcdefg": "a self-calibration fault, as when a sensor is plugged in while the tracker is on",
    "j": "a saturated signal; keep the sensor further from the transmitter",
    "kl": "a weak signal; bring the transmitter nearer and check the sensor's plug",
    "mw": "a fault in the tracker's memory",
    "s": "a reset of its position",
    "tu": "a compensation fault",
    "v": "no video sync; check the tracker's sync setting",
    "xy": "a position or angle outside the limits set in the tracker",
}
_PATRIOT_ERRORS = {
    "abcdefgABCDEFG": "a transmitter failure; check its plug",
    "I": "a self-test error; switch the tracker off and on",
    "u": "a position outside the mapped area",
    "\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f": "a hardware fault",
}


def describe_error(model: Model, code: int) -> str:
    meanings = _FASTRAK_ERRORS if model == "fastrak" else _PATRIOT_ERRORS
    meaning = next((text for codes, text in meanings.items() if chr(code) in codes), "a fault")
    return f"error {chr(code)!r}: {meaning}"
