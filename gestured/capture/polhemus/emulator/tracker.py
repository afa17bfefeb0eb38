"""The emulated tracker: firmware, playback and faults, run against the clock in a thread."""

import logging
import random
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from gestured.capture.polhemus.emulator.faults import Fault
from gestured.capture.polhemus.emulator.firmware import FIRMWARES, Fastrak, Firmware, Measurement
from gestured.capture.polhemus.emulator.playback import Playback
from gestured.capture.polhemus.emulator.terminal import Terminal
from gestured.motion.recording import Recording

log = logging.getLogger(__name__)

_DAMAGED_SHARE = 0.003
_STOLEN_SHARE = 0.2
_LONGEST_BACKLOG_S = 1.0
_BANNER_EVERY_S = 0.3


class ForbiddenCommand(Exception):
    """The driver did something that would harm a real tracker, or leave it unusable."""


class Emulator:
    """Plays a recording at `link` while it is entered, from the first time that a program asks for it.

    Assign to `faults` at any time. Leaving raises `ForbiddenCommand` if one was received.
    """

    def __init__(self, model: str, recording: Recording, link: Path, faults: Iterable[str] = ()) -> None:
        self.playback = Playback(recording)
        self.link = link
        self.faults = faults
        #: Each harmful thing that the driver has done.
        self.forbidden: set[str] = set()
        self._model = model
        self.firmware = self._power_up()
        self._terminal: Terminal | None = None
        self._random = random.Random(0)
        self._played_from: float | None = None
        self._due = self._line_free_at = self._banner_at = 0.0
        self._wedged = self._off = False
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._run, name="emulator", daemon=True)

    def __enter__(self) -> Self:
        self._plug()
        self._due = time.monotonic()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._thread.join()
        self._listen()  # a driver's last words count too
        if self._terminal:
            self._terminal.close()
        if self.forbidden:
            raise ForbiddenCommand(f"a real {self._model} must never get {', '.join(sorted(self.forbidden))}")

    @property
    def faults(self) -> Iterable[str]:
        return self._faults

    @faults.setter
    def faults(self, names: Iterable[str]) -> None:
        self._faults = frozenset(map(Fault, names))

    def _power_up(self) -> Firmware:
        firmware = FIRMWARES[self._model]()
        if Fault.LEFT_STREAMING in self._faults:
            firmware.leave_streaming()
        if Fault.THRESHOLD in self._faults and isinstance(firmware, Fastrak):
            firmware.thresholds_m = dict.fromkeys(firmware.thresholds_m, 0.05)
        return firmware

    def catch_up(self) -> None:
        """Measure and send every round that is due by now, and then answer the commands that have come."""
        now = time.monotonic()
        self._due = max(self._due, now - _LONGEST_BACKLOG_S)
        while self._due <= now:
            self._plug()
            self._power(self._due)
            self._measure(self._due)
            self._send_round(self._due)
            self._due += 1 / self.firmware.rate_hz()
        self._listen()

    def _run(self) -> None:
        while not self._leaving.wait(self._due - time.monotonic()):
            self.catch_up()

    def _plug(self) -> None:
        if Fault.UNPLUGGED not in self._faults:
            self._terminal = self._terminal or Terminal(self.link)
            self._terminal.hold_lock(Fault.BUSY in self._faults)
        elif self._terminal:
            self._terminal.close()
            self._terminal = None

    def _power(self, now: float) -> None:
        was_off, self._off = self._off, Fault.POWER_CUT in self._faults
        if was_off and not self._off:
            self.firmware, self._wedged = self._power_up(), False
            self._send(self.firmware.banner)
        if Fault.NULL_MODEM in self._faults and now >= self._banner_at:
            self._banner_at = now + _BANNER_EVERY_S  # as when the user keeps restarting it
            self._send(self.firmware.banner)

    def _measure(self, now: float) -> None:
        t = 0.0 if self._played_from is None else max(now - self._played_from, 0.0)
        positions = {} if Fault.NO_SENSOR in self._faults else self.playback.at(t)
        sign = -1 if Fault.FLIP in self._faults and t % 1 >= 0.5 else 1
        self.firmware.sensors = {
            station: Measurement(position, self._error(station), sign)
            for station, position in positions.items()
        }

    def _error(self, station: int) -> bytes:
        if Fault.HOT_PLUG in self._faults and station == 2:
            return b"d"
        if Fault.ERRORS in self._faults:
            return b"k" if isinstance(self.firmware, Fastrak) else b"u"
        return b" "

    def _send_round(self, now: float) -> None:
        data = self.firmware.stream()
        if not data or now < self._line_free_at:
            return
        baud = 9600 if Fault.SLOW_LINE in self._faults else 115200
        self._line_free_at = now + len(data) * 10 / baud
        if Fault.ERRORS in self._faults and self._random.random() < 0.02:
            data += self.firmware.rejection(b"?", known=False)
        self._send(data)

    def _listen(self) -> None:
        if self._terminal and (data := self._terminal.read()):
            if not self._terminal.is_raw():
                self._object_to("echo or XON/XOFF on the port")
            if not (self._off or self._wedged or self._faults & {Fault.SILENT, Fault.NULL_MODEM}):
                self._obey(data)

    def _obey(self, data: bytes) -> None:
        was_streaming = self.firmware.streaming
        self._send(self.firmware.receive(data))
        self._object_to(*map(repr, self.firmware.forbidden))
        self.firmware.forbidden.clear()
        # The handshake itself polls a few times, and the recording's start should not be spent on it.
        in_use = (self.firmware.streaming and not was_streaming) or self.firmware.polls_in_a_row > 2
        if in_use and self._played_from is None:
            self._played_from = time.monotonic()
        if was_streaming and not self.firmware.streaming:
            self._wedged = Fault.ONE_CONNECTION in self._faults

    def _object_to(self, *harms: str) -> None:
        for harm in set(harms) - self.forbidden:
            log.error("a real %s must never get %s", self._model, harm)
            self.forbidden.add(harm)

    def _send(self, data: bytes) -> None:
        if not data or not self._terminal or self._off or Fault.SILENT in self._faults:
            return
        if Fault.NOISE in self._faults:
            data = b"".join(map(self._damaged, data))
        if Fault.SECOND_READER in self._faults and self._random.random() < _STOLEN_SHARE:
            data = data[self._random.randrange(len(data)) :]
        self._terminal.write(data)

    def _damaged(self, byte: int) -> bytes:
        if self._random.random() >= _DAMAGED_SHARE:
            return bytes([byte])
        return self._random.choice(
            [b"", self._random.randbytes(1), bytes([byte]) + self._random.randbytes(3)]
        )
