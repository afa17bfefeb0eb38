"""The settings that the camera sources share. Nothing here needs OpenCV."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from gestured.capture.source import SourceSettings


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("give the lower end first")
    return span


LARGEST_SIDE_PX = 8192

Edge = Literal["top", "right", "bottom", "left"]
Pixels = Annotated[int, Field(ge=120, le=LARGEST_SIDE_PX)]
_Metres = Annotated[float, Field(ge=-50, le=50)]
_Span = Annotated[tuple[_Metres, _Metres], AfterValidator(_ordered)]


class Zone(SourceSettings):
    """Where somebody must stand to be followed, in metres from the camera, or from midway between two."""

    x: _Span = Field((-1.0, 1.0), description="From the visitor's left to their right.")
    z: _Span = Field((0.3, 3.0), description="From near the screen to far from it.")


class CameraSettings(SourceSettings):
    fps: float = Field(30, ge=1, le=240, description="The frame rate to ask of a camera.")
    zone: Zone | None = Field(None, description="Where somebody must stand to be followed.")
    hands: bool = Field(True, description="Track the fingers of a raised hand.")
    preview: bool = Field(False, description="Publish small pictures under the topic `preview`.")
