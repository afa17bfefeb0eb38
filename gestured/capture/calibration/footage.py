"""Pairs of pictures to calibrate from: two cameras, two videos or two folders."""

import os
import re
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from gestured.capture.camera.pictures.cameras import Cameras, Pictures
from gestured.capture.camera.pictures.photograph import read_image
from gestured.capture.camera.pictures.picture import Image, Picture, Size
from gestured.capture.camera.settings import LARGEST_SIDE_PX
from gestured.capture.source import DeviceState
from gestured.errors import InputError

_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm")
_MOST_FILES = 10_000
#: Cameras take a few seconds to start.
PATIENCE_S = 8.0


class Footage:
    """Cameras are opened as `Cameras` opens them, and watched for at most `duration_s` at each reading."""

    def __init__(
        self, left: str, right: str, sizes: Sequence[Size], duration_s: float, *, keep_shapes: bool = False
    ) -> None:
        self._cameras: Cameras | None = None
        self._files: list[tuple[Path, Path]] = []
        if any(map(os.path.isdir, (left, right))):
            self._files = _paired_files(Path(left), Path(right))
        else:
            self._cameras = Cameras([left, right], sizes, keep_shapes=keep_shapes)
        self.live = bool(self._cameras and self._cameras.live)
        self._duration_s = duration_s
        #: Of the pictures read so far.
        self.sizes: list[Size] = []

    def read(self) -> Generator[Pictures, None, None]:
        """From the start, for files."""
        with closing(self._filmed(self._cameras) if self._cameras else self._photographed()) as pairs:
            for pictures in pairs:
                sizes = [picture.size for picture in pictures]
                if self.sizes and sizes != self.sizes:
                    raise InputError(
                        f"the sizes change from {self.sizes} to {sizes}; each camera must keep one size"
                    )
                self.sizes = sizes
                yield pictures

    def _filmed(self, cameras: Cameras) -> Generator[Pictures, None, None]:
        started = heard = time.monotonic()
        with closing(cameras.read()) as readings:
            for reading in readings:
                if not isinstance(reading, DeviceState):
                    heard = time.monotonic()
                    yield reading
                    if self.live and heard - started > self._duration_s:
                        return
                elif time.monotonic() - heard > PATIENCE_S:
                    raise InputError(reading.detail)

    def _photographed(self) -> Generator[Pictures, None, None]:
        for second, paths in enumerate(self._files):
            yield tuple(Picture.of(second, _read_image(path)) for path in paths)


def _paired_files(left: Path, right: Path) -> list[tuple[Path, Path]]:
    """One folder may serve both cameras, if its files' names say `left` and `right`."""
    lefts, rights = _images_in(left), _images_in(right)
    if left.samefile(right):
        lefts = [path for path in lefts if "left" in path.name.lower()]
        rights = [path for path in rights if "right" in path.name.lower()]
        if not lefts:
            raise InputError(f"{left} is given twice, so its pictures' names must hold `left` and `right`")
    if len(lefts) != len(rights):
        raise InputError(
            f"{left} has {len(lefts)} pictures from the left camera and {right} has {len(rights)} from the "
            "right. They are paired in the order of their names, so remove those that have no partner"
        )
    return list(zip(lefts, rights, strict=True))


def _images_in(folder: Path) -> list[Path]:
    try:
        paths = [
            path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES and path.name[0] != "."
        ]
    except OSError as error:
        raise InputError(f"cannot list {folder}: {error.strerror}; give two folders, or none") from error
    if not 0 < len(paths) <= _MOST_FILES:
        raise InputError(
            f"{folder} has {len(paths)} pictures ({' '.join(_SUFFIXES)}); give 1 to {_MOST_FILES}"
        )
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def _read_image(path: Path) -> Image:
    # Turning each picture as its tag says would make one camera look like several.
    image = read_image(path, upright=False)
    if max(image.shape) > LARGEST_SIDE_PX:
        raise InputError(f"{path} is over {LARGEST_SIDE_PX} pixels across; scale the pictures down")
    return image
