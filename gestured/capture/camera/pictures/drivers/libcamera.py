"""A Raspberry Pi's own cameras, through `rpicam-vid`.

OpenCV cannot read them, and libcamera's Python bindings come only with the system's Python and NumPy.
"""

import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Iterator

import numpy as np

from gestured.capture.camera.pictures.drivers.driver import Attached, Driver, Mode, Shots
from gestured.capture.camera.pictures.feed import Lost
from gestured.errors import InputError

PREFIX = "libcamera:"
_PROGRAM = "rpicam-vid"
_PATIENCE_S = 5.0
_JPEG_END = b"\xff\xd9"


class Libcamera(Driver):
    def __init__(self, target: str, mode: Mode) -> None:
        super().__init__(target)
        if not re.fullmatch(r"[0-9]{1,2}", number := target.removeprefix(PREFIX)):
            raise InputError(f"{target} needs a camera's number, as in {PREFIX}0")
        self._command = [
            *(_PROGRAM, "--camera", number, "--framerate", f"{mode.fps:g}"),
            *("--width", str(mode.size[0]), "--height", str(mode.size[1])),
            *("--codec", "mjpeg", "--quality", "85", "--timeout", "0", "--nopreview", "--verbose", "0"),
            *("--flush", "--output", "-"),
        ]

    def shots(self) -> Shots:
        with tempfile.TemporaryFile() as errors:
            try:
                # If we are killed, it ends at its next write.
                program = subprocess.Popen(
                    self._command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
                )
            except OSError as error:
                raise Lost(f"needs {_PROGRAM} ({error.strerror}); install the package rpicam-apps") from None
            with program:
                try:
                    assert program.stdout
                    for jpeg in _jpegs(program.stdout.fileno()):
                        yield time.monotonic(), np.frombuffer(jpeg, np.uint8)
                finally:
                    program.kill()
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2][:200]
        raise Lost(
            f"sends no pictures ({said or 'no reason given'}); check its ribbon cable with `rpicam-hello`"
        )


def attached() -> list[Attached]:
    try:
        listing = subprocess.run(
            [_PROGRAM, "--list-cameras"], capture_output=True, timeout=_PATIENCE_S
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    found = re.findall(r"^(\d+) : (\S+)", listing.decode(errors="replace"), re.MULTILINE)
    return [Attached(f"{PREFIX}{number}", sensor, None) for number, sensor in found]


def _jpegs(pipe: int) -> Iterator[bytes]:
    """Until the pipe ends or falls silent."""
    rest = b""
    while select.select([pipe], [], [], _PATIENCE_S)[0] and (data := os.read(pipe, 1 << 20)):
        *whole, rest = (rest + data).split(_JPEG_END)
        yield from (jpeg + _JPEG_END for jpeg in whole)
