"""What each model of tracker does with the bytes that it is sent. No I/O and no clock."""

import math
import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

_LONGEST_COMMAND = 128
_FACTORY_LIST = (2, 4, 1)
# Sensors have no orientation in a recording. These angles touch in FASTRAK's columns.
_ANGLES_DEG = (-150.7, -42.08, 156.93)


class Measurement(NamedTuple):
    """A sensor's true position in the transmitter's axes, and the error code to report with it."""

    position_m: tuple[float, ...]
    error: bytes = b" "
    #: -1 makes the tracker report the field's other solution.
    solution: int = 1


class Rejected(Exception):
    """A command with a missing or unusable parameter."""


class Firmware(ABC):
    """A tracker from one power-up to the next. `sensors` is what it measures now, by station."""

    station_count: ClassVar[int]
    banner: ClassVar[bytes] = b""
    #: Commands that change the saved settings, the baud rate or the frame, and the other dialect's.
    never_send: ClassVar[re.Pattern[bytes]]
    #: The values of each item that an output list may have, other than the position. Text is sent as it is.
    items: ClassVar[Mapping[int, bytes | tuple[float, ...]]]

    def __init__(self) -> None:
        self.sensors: Mapping[int, Measurement] = {}
        self.forbidden: list[bytes] = []
        self.polls_in_a_row = 0
        self.streaming = False
        self.binary = False
        self.centimetres = False
        self.lists: dict[int, tuple[int, ...]] = dict.fromkeys(self._stations(b"*"), _FACTORY_LIST)
        self.hemispheres: dict[int, tuple[float, ...]] = dict.fromkeys(self.lists, (1.0, 0.0, 0.0))
        self._command = b""

    @abstractmethod
    def rate_hz(self) -> float:
        """How often each station is measured."""

    @abstractmethod
    def rejection(self, command: bytes, *, known: bool) -> bytes: ...

    @abstractmethod
    def _is_whole(self, command: bytes) -> bool: ...

    @abstractmethod
    def _obey(self, letter: bytes, parameters: list[bytes]) -> bytes | None:
        """The reply, or None for a command that it does not know."""

    @abstractmethod
    def _header(self, station: int, error: bytes, body: bytes) -> bytes: ...

    @abstractmethod
    def _text(self, value: float) -> bytes: ...

    def receive(self, data: bytes) -> bytes:
        reply = b""
        for byte in data:
            self._command += bytes([byte])
            if self._is_whole(self._command) or len(self._command) > _LONGEST_COMMAND:
                command, self._command = self._command.removesuffix(b"\r"), b""
                reply += self._execute(command)
        return reply

    def stream(self) -> bytes:
        """One round of the continuous output."""
        return self.poll() if self.streaming else b""

    def poll(self) -> bytes:
        return b"".join(map(self._record, sorted(self.sensors)))

    def leave_streaming(self) -> None:
        """Be as another program might have left it."""
        self.streaming = self.binary = self.centimetres = True
        self.lists = dict.fromkeys(self.lists, (4, 0, 2))
        self.hemispheres = dict.fromkeys(self.hemispheres, (-1.0, 0.0, 0.0))
        self._command = b"H1,"

    def _execute(self, command: bytes) -> bytes:
        self.polls_in_a_row = self.polls_in_a_row + 1 if command == b"P" else 0
        if self.never_send.match(command):
            self.forbidden.append(command)
            return b""
        try:
            reply = self._obey(command[:1], command[1:].split(b","))
        except (Rejected, ValueError):
            return self.rejection(command, known=True)
        return self.rejection(command, known=False) if reply is None else reply

    def _stations(self, which: bytes) -> list[int]:
        stations = list(range(1, self.station_count + 1))
        if which != b"*" and int(which) not in stations:
            raise Rejected
        return stations if which == b"*" else [int(which)]

    def _set_list(self, which: bytes, items: list[bytes]) -> bytes:
        numbers = tuple(map(int, items))
        if not numbers or not set(numbers) <= {2, *self.items}:
            raise Rejected
        self.lists.update(dict.fromkeys(self._stations(which), numbers))
        return b""

    def _set_hemisphere(self, which: bytes, vector: list[bytes]) -> bytes:
        x, y, z = map(float, vector)
        self.hemispheres.update(dict.fromkeys(self._stations(which), (x, y, z)))
        return b""

    def _record(self, station: int) -> bytes:
        position_m, error, solution = self.sensors[station]
        inside = sum(p * h for p, h in zip(position_m, self.hemispheres[station], strict=True)) >= 0
        scale = (100 if self.centimetres else 100 / 2.54) * (solution if inside else -solution)
        items = {**self.items, 2: tuple(scale * value for value in position_m)}
        body = b"".join(self._encoded(items[number]) for number in self.lists[station])
        return self._header(station, error, body) + body

    def _encoded(self, item: bytes | tuple[float, ...]) -> bytes:
        if isinstance(item, bytes):
            return item
        return struct.pack(f"<{len(item)}f", *item) if self.binary else b"".join(map(self._text, item))


class Fastrak(Firmware):
    """Case matters, and only commands with parameters end in CR."""

    station_count = 4
    # A digit on its own is what is left of the other dialect's F0, F1, U0 or U1.
    never_send = re.compile(rb"[\x0b\x13\x19\x05\x0f\x17WoABXY\d]|[OH]\*")
    items: ClassVar = {0: b" ", 1: b"\r\n", 4: _ANGLES_DEG, 11: (1.0, 0.0, 0.0, 0.0), 16: b" 0"}

    def __init__(self) -> None:
        super().__init__()
        self.thresholds_m = dict.fromkeys(self.lists, 0.0)
        self._last_sent_m: dict[int, tuple[float, ...]] = {}

    def rate_hz(self) -> float:
        return 120 / max(len(self.sensors), 1)

    def stream(self) -> bytes:
        moved = {
            station: sensor.position_m
            for station, sensor in sorted(self.sensors.items())
            if station not in self._last_sent_m
            or math.dist(sensor.position_m, self._last_sent_m[station]) >= self.thresholds_m[station]
        }
        self._last_sent_m.update(moved)
        return b"".join(map(self._record, moved)) if self.streaming else b""

    def rejection(self, command: bytes, *, known: bool) -> bytes:
        return b"2 E*ERROR*%s*ERROR* EC%d*PS0*FL0*ST0\r\n" % (command, -3 if known else -99)

    def _is_whole(self, command: bytes) -> bool:
        return command[:1] not in b"OHIlxvoAX" or command.endswith(b"\r")

    def _obey(self, letter: bytes, parameters: list[bytes]) -> bytes | None:
        match letter:
            case b"C" | b"c":
                self.streaming = letter == b"C"
            case b"F" | b"f":
                self.binary = letter == b"f"
            case b"U" | b"u":
                self.centimetres = letter == b"u"
            case b"P":
                return self.poll()
            case b"S":
                return self._status()
            case b"l":
                return b"21l%s\r\n" % b"".join(b"%d" % (station in self.sensors) for station in self.lists)
            case b"O":
                return self._set_list(parameters[0], parameters[1:])
            case b"H":
                return self._set_hemisphere(parameters[0], parameters[1:])
            case b"I":
                station, inches = parameters
                self.thresholds_m.update(dict.fromkeys(self._stations(station), float(inches) * 0.0254))
            case b"" | b"x" | b"v" | b"\x11":
                pass
            case _:
                return None
        return b""

    def _status(self) -> bytes:
        flags = 0x3F0 + self.binary + 2 * self.centimetres + 8 * self.streaming
        present = sum(1 << (station - 1) for station in self.sensors)
        return b"21S%03X    F3%X  %-6s%-32s\r\n" % (flags, present, b"1.0", b"gestured emulator")

    def _header(self, station: int, error: bytes, body: bytes) -> bytes:
        return b"0%d%s" % (station, error)

    def _text(self, value: float) -> bytes:
        return b"%7.2f" % value


class Patriot(Firmware):
    """Case is ignored, and every command but P ends in CR."""

    station_count = 2
    tag = b"PA"
    banner = b"Patriot Ready!\r\n"
    # Without a parameter, F and U are FASTRAK's.
    never_send = re.compile(rb"[\x0b\x0f\x13\x17\x19WABG]|[FU](?![01]$)|I\d", re.IGNORECASE)
    items: ClassVar = {0: b" ", 1: b"\r\n", 4: _ANGLES_DEG, 7: (1.0, 0.0, 0.0, 0.0)}

    def rate_hz(self) -> float:
        return 60

    def rejection(self, command: bytes, *, known: bool) -> bytes:
        return b"Invalid Parameter\r\n" if known else b"Invalid Command\r\n"

    def _is_whole(self, command: bytes) -> bool:
        return command in (b"P", b"p") or command.endswith(b"\r")

    def _obey(self, letter: bytes, parameters: list[bytes]) -> bytes | None:
        match letter.upper():
            case b"C" if parameters == [b""]:
                self.streaming = True
            case b"P":
                self.streaming = False
                return self.poll()
            case b"F":
                self.binary = parameters == [b"1"]
            case b"U":
                self.centimetres = parameters == [b"1"]
            case b"O":
                return self._set_list(parameters[0], parameters[1:])
            case b"H":
                return self._set_hemisphere(parameters[0], parameters[1:])
            case b"\x05":
                return b"Echo Off\r\n"
            case b"\x15":
                mask = sum(1 << (station - 1) for station in self.sensors)
                return self._reply(
                    b"u", struct.pack("<HH", mask, mask) if self.binary else b"%04X%04X\r\n" % (mask, mask)
                )
            case b"\x16":
                name = type(self).__name__.encode()
                return self._reply(b"v", b"\r\nPolhemus %s\r\n\r\ngestured emulator\r\n" % name)
            case b"X" | b"Y":
                pass
            case _:
                return None
        return b""

    def _reply(self, letter: bytes, body: bytes) -> bytes:
        return (self._binary_header(0, letter, b" ", body) if self.binary else b"00%s  " % letter) + body

    def _header(self, station: int, error: bytes, body: bytes) -> bytes:
        if self.binary:
            return self._binary_header(station, b"C" if self.streaming else b"P", error, body)
        return b"%02d%s " % (station, error)

    def _binary_header(self, station: int, command: bytes, error: bytes, body: bytes) -> bytes:
        return struct.pack("<2sBccBH", self.tag, station, command, error, 0, len(body))

    def _text(self, value: float) -> bytes:
        return b"%8.3f " % value


class Liberty(Patriot):
    station_count = 16
    tag = b"LY"
    banner = b""

    def rate_hz(self) -> float:
        return 240


FIRMWARES: dict[str, type[Firmware]] = {"fastrak": Fastrak, "patriot": Patriot, "liberty": Liberty}
