"""A whole kiosk

One webcam with fingers and the cursor, and `examples/kiosk` open in headless Chromium, which draws it at
1920x1080 with no GPU. A stand-in for `rpicam-vid` sends 720p JPEGs, 30 a second: the signers of `intel_asl`
for a busy kiosk, and the corner of a real room for an empty one. CPU is in shares of one core. Memory is the
proportional set size of all processes. The delay leaves out the camera's exposure and the screen.
"""

import itertools
import os
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

import cv2
import numpy as np
import psutil

from gestured.capture.camera.pictures.picture import Image
from tests.capture.camera.footage import images
from tests.web.browser import chromium

from ._commands import running_daemon
from ._footage import empty_room, signs
from ._measuring import Row, print_table

RATE_HZ, SETTLING_S = 30, 3
WATCHED_S = {"Busy": 20, "Empty": 10}
APP = Path(__file__).parents[2] / "examples" / "kiosk"
#: Notes each cursor's `t`, and the Unix time at which the page has it and at which it next draws.
NOTE_CURSORS = """
window.cursors = [];
document.addEventListener("gestured:cursor", ({ detail }) => {
  const now = () => (performance.timeOrigin + performance.now()) / 1000;
  const came = now();
  if (detail.visible) requestAnimationFrame(() => cursors.push([detail.t, came, now()]));
});
"""


class Camera:
    """`libcamera:0` shows the JPEGs of `scene`, over and over, to a daemon that is started after this."""

    def __init__(self, folder: Path, scene: Sequence[bytes]) -> None:
        self.show(scene)
        pipe, program = folder / "pictures", folder / "rpicam-vid"
        os.mkfifo(pipe)
        program.write_text(f'#!/bin/sh\nexec cat "{pipe}"\n')
        program.chmod(0o755)
        os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
        Thread(target=self._send, args=[pipe], daemon=True).start()

    def show(self, scene: Sequence[bytes]) -> None:
        self._jpegs = itertools.cycle(scene)

    def _send(self, pipe: Path) -> None:
        with suppress(BrokenPipeError), pipe.open("wb", buffering=0) as out:
            for due in itertools.count(time.monotonic(), 1 / RATE_HZ):
                time.sleep(max(due - time.monotonic(), 0))
                out.write(next(self._jpegs))


def run(reference: Path, folder: Path) -> None:
    signers = itertools.chain.from_iterable(map(images, signs(reference)))
    scenes = {
        "Busy": [
            as_sent(image) for image in itertools.islice(signers, RATE_HZ * (SETTLING_S + WATCHED_S["Busy"]))
        ],
        "Empty": [as_sent(image) for image in empty_room(reference)],
    }
    camera, rows, cursors = Camera(folder, scenes["Empty"]), [], {}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    (folder / "kiosk.toml").write_text(f'web.app_listen = "{address}"')
    options = "--config", folder / "kiosk.toml", "--source", "webcam:libcamera:0", "--app", APP
    with running_daemon(folder, *options) as control, open_page(f"http://{address}/") as page:
        for name, scene in scenes.items():
            camera.show(scene)
            time.sleep(SETTLING_S)
            page.evaluate("cursors.length = 0")
            rows.append((name, *usage(WATCHED_S[name]), f"{control.status().fps:.0f}"))
            cursors[name] = np.array(page.evaluate("cursors"))
    print_table("Kiosk | gestured, CPU | Memory | Chromium, CPU | Memory | Frames a second", rows)
    print_table(
        f"From a picture's arrival, for {len(cursors['Busy'])} cursors | Median | 95th percentile",
        delays(cursors["Busy"]),
    )


def as_sent(image: Image) -> bytes:
    """In the middle of a 1280x720 JPEG."""
    scaled = cv2.resize(image, None, fx=720 / len(image), fy=720 / len(image))
    side = (1280 - scaled.shape[1]) // 2
    wide = cv2.copyMakeBorder(scaled, 0, 0, side, side, cv2.BORDER_REPLICATE)
    return cv2.imencode(".jpg", wide, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


@contextmanager
def open_page(url: str) -> Iterator:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.add_init_script(NOTE_CURSORS)
        page.goto(url)
        page.wait_for_function("window.gestured?.status?.fps > 0")
        yield page


def usage(duration_s: float) -> Iterator[str]:
    """The CPU and memory of the daemon's processes, and then of the browser's."""
    children = psutil.Process().children(recursive=True)
    daemon = [child for child in children if child.exe() == os.path.realpath(sys.executable)]
    browser = [child for child in children if "chrom" in child.name()]
    for process in daemon + browser:
        process.cpu_percent()
    time.sleep(duration_s)
    for group in (daemon, browser):
        alive = [process for process in group if process.is_running()]
        yield f"{sum(process.cpu_percent() for process in alive):.1f}%"
        yield f"{sum(process.memory_full_info().pss for process in alive) / 1e6:.0f} MB"


def delays(cursors: np.ndarray) -> Iterator[Row]:
    """A camera's frames are timed by the monotonic clock."""
    arrived = cursors[:, 0] + time.time() - time.monotonic()
    for what, at in zip(("To the page's script", "To the page's next drawing"), cursors.T[1:], strict=True):
        yield what, *(f"{ms:.0f} ms" for ms in np.percentile(1000 * (at - arrived), (50, 95)))
