"""One or two cameras, or videos of them, giving pictures that belong together in time."""

import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import cv2

from gestured.capture.camera.pictures.addresses import without_secrets
from gestured.capture.camera.pictures.device import DeviceFeed
from gestured.capture.camera.pictures.drivers import driver_for
from gestured.capture.camera.pictures.drivers.driver import Driver, Mode
from gestured.capture.camera.pictures.feed import Feed, Lost, VideoFeed
from gestured.capture.camera.pictures.photograph import PhotographFeed
from gestured.capture.camera.pictures.picture import Picture, Size
from gestured.capture.camera.pictures.suffixes import is_photograph
from gestured.capture.source import DeviceState
from gestured.errors import InputError

#: One picture from each camera.
Pictures = tuple[Picture, ...]


class Cameras:
    """Each target is a camera, a video or a photograph. Cameras are asked for `sizes`.

    One that is too slow at its size gives a smaller one, of the same shape if `keep_shapes`.
    """

    def __init__(
        self,
        targets: Sequence[str],
        sizes: Sequence[Size] | None = None,
        fps: float = 30,
        *,
        keep_shapes: bool = False,
    ) -> None:
        modes = [Mode(size, fps, keep_shapes) for size in sizes or [(1280, 720)] * len(targets)]
        self._drivers = [driver for driver in map(_driver_unless_file, targets, modes) if driver]
        both = without_secrets(" and ".join(targets))
        if 0 < len(self._drivers) < len(targets):
            raise InputError(f"{both} are a camera and a file; give two of one kind")
        if len({os.path.realpath(target) for target in targets}) < len(targets):
            raise InputError(f"{both} are the same; stereo needs two different views")
        self.live = bool(self._drivers)
        self.fps = fps
        self.count = len(targets)
        self.is_photograph = not self.live and is_photograph(Path(targets[0]))
        self._targets = targets
        self._feeds: list[Feed] = []

    @property
    def fraction_read(self) -> float:
        return max((feed.fraction_read for feed in self._feeds), default=0.0)

    def rates_hz(self) -> dict[str, float]:
        """The measured rate of each camera that has given pictures."""
        return {feed.name: 1 / feed.period_s for feed in self._feeds if feed.period_s}

    def read(self) -> Generator[Pictures | DeviceState, None, None]:
        """Pictures until a video ends, and a `lost` state about once a second while a device gives none.

        Take what you need from each set of pictures before asking for the next.
        """
        cv2.setNumThreads(1)  # on pictures this small, OpenCV's pool spends more CPU than it saves
        with ExitStack() as stack:
            self._feeds = [stack.enter_context(closing(self._open(view))) for view in range(self.count)]
            while True:
                try:
                    pictures = _next_together(self._feeds)
                except Lost as error:
                    yield DeviceState("lost", str(error))
                    continue
                if pictures is None:
                    return
                yield pictures

    def _open(self, view: int) -> Feed:
        if not self.live:
            path = Path(self._targets[view])
            return PhotographFeed(path) if is_photograph(path) else VideoFeed(path)
        label = self._drivers[view].label
        if len({driver.label for driver in self._drivers}) < self.count:  # two streams of one host
            label += f" ({('left', 'right')[view]})"
        return DeviceFeed(f"camera {label}", self._drivers[view])


def _next_together(feeds: Sequence[Feed]) -> Pictures | None:
    """The next picture of each feed, passing over any whose successor is nearer in time to the others."""
    firsts = [feed.next() for feed in feeds]
    latest_t = max((picture.t for picture in firsts if picture), default=0.0)
    pictures = []
    for feed, picture in zip(feeds, firsts, strict=True):
        while picture and feed.period_s and picture.t + 0.6 * feed.period_s < latest_t:
            picture = feed.next()
        if picture is None:
            return None
        pictures.append(picture)
    return tuple(pictures)


def _driver_unless_file(target: str, mode: Mode) -> Driver | None:
    if (driver := driver_for(target, mode)) or os.path.isfile(target):  # noqa: PTH113 (the name may be too long)
        return driver
    raise InputError(
        f"there is no video file {without_secrets(target)!r}. A camera is a number, name:TEXT, "
        "an rtsp:// address, or what `gestured doctor` lists"
    )
