"""One or two cameras, or videos of them, giving pictures that belong together in time."""

import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import cv2

from gestured.capture.camera import device
from gestured.capture.camera.feed import Feed, Lost, VideoFeed
from gestured.capture.camera.photograph import PhotographFeed
from gestured.capture.camera.picture import Picture, Size
from gestured.capture.camera.suffixes import is_photograph
from gestured.capture.source import DeviceState
from gestured.errors import InputError

#: One picture from each camera.
Pictures = tuple[Picture, ...]


class Cameras:
    """Each target is a camera's number, its path, a video or a photograph. Devices are asked for `sizes`."""

    def __init__(self, targets: Sequence[str], sizes: Sequence[Size] | None = None, fps: float = 30) -> None:
        kinds = {_is_device(target) for target in targets}
        if len(kinds) > 1:
            raise InputError(f"{' and '.join(targets)} are a camera and a file; give two of one kind")
        if len({Path(target).resolve() for target in targets}) < len(targets):
            raise InputError(f"{' and '.join(targets)} are the same; stereo needs two different views")
        self.live = kinds.pop()
        self.fps = fps
        self.count = len(targets)
        self.is_photograph = not self.live and is_photograph(Path(targets[0]))
        self._targets = targets
        self._sizes = sizes or [(1280, 720)] * len(targets)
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
            self._feeds = [
                stack.enter_context(closing(self._open(target, size)))
                for target, size in zip(self._targets, self._sizes, strict=True)
            ]
            while True:
                try:
                    pictures = _next_together(self._feeds)
                except Lost as error:
                    yield DeviceState("lost", str(error))
                    continue
                if pictures is None:
                    return
                yield pictures

    def _open(self, target: str, size: Size) -> Feed:
        if self.live:
            return device.DeviceFeed(target, size, self.fps)
        path = Path(target)
        return PhotographFeed(path) if is_photograph(path) else VideoFeed(path)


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


def _is_device(target: str) -> bool:
    if target.isdecimal() and len(target) < 4:
        return True
    if os.path.isfile(target):  # noqa: PTH113 (pathlib raises on a name that is too long)
        return False
    if Path(target).is_relative_to(device.DEVICES):
        return True
    raise InputError(
        f"there is no video file {target!r}. A camera is a number, such as 0, or a path under /dev"
    )
