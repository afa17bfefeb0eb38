"""What every way to reach a camera offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from typing import NamedTuple

from gestured.capture.camera.pictures.feed import Lost
from gestured.capture.camera.pictures.picture import Image, Size

#: When a picture was taken, by `time.monotonic`, and either a BGR image or the bytes of a JPEG.
Shots = Generator[tuple[float, Image], None, None]


class Mode(NamedTuple):
    """What to ask of a camera."""

    size: Size
    fps: float
    #: Whether a smaller size, taken to reach the rate, must have the same shape. A calibration needs that.
    keeps_shape: bool = False


class Attached(NamedTuple):
    #: What to write after `webcam:`. It survives replugging where the system allows.
    target: str
    name: str
    #: The system's number for it, or None if it has none.
    number: int | None


class Driver(ABC):
    #: Whether a picture can equal the last. A sensor's noise rules that out, unless a codec hides it.
    may_repeat = False

    def __init__(self, label: str) -> None:
        #: For messages, which are published.
        self.label = label

    @abstractmethod
    def shots(self) -> Shots:
        """Open the camera, and read it until it fails with `Lost`. Closing the generator releases it."""

    def attend(self) -> None:  # noqa: B027 (most drivers need nothing)
        """Called on the source's own thread at the start, and while there are no pictures."""


def named(cameras: Sequence[Attached], target: str) -> Attached:
    """The one camera that `name:TEXT` means: the one of that name, or else with TEXT in its name."""
    text = target.removeprefix("name:").strip().casefold()
    found = [camera for camera in cameras if text == camera.name.casefold()]
    found = found or [camera for camera in cameras if text in camera.name.casefold()]
    if len(found) == 1:
        return found[0]
    choice = ", ".join(f"{camera.number} ({camera.name})" for camera in found or cameras) or "none"
    if found:
        raise Lost(f"could be any of {choice}; name one as `gestured doctor` lists it")
    raise Lost(f"is not plugged in; the cameras are: {choice}")
