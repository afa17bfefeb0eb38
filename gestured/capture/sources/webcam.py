"""`webcam:DEVICE`: one camera, or one video, with no calibration. Depth is the pose network's guess."""

from typing import TYPE_CHECKING

from pydantic import Field

from gestured.capture.camera.settings import CameraSettings, Edge, Pixels

if TYPE_CHECKING:
    from gestured.capture.camera.source import CameraSource


class Settings(CameraSettings):
    size: tuple[Pixels, Pixels] = Field((1280, 720), description="The width and height to ask of the camera.")
    field_of_view_deg: float = Field(65, ge=20, le=140, description="Along the picture's longer side.")
    mirrored: bool = Field(False, description="The picture is flipped, as in a mirror.")
    up: Edge | None = Field(None, description="The picture's edge that is up; by default, as people stand.")


def open_source(target: str, settings: Settings) -> "CameraSource":
    from gestured.capture.camera.geometry.single_space import SingleSpace
    from gestured.capture.camera.pictures.cameras import Cameras
    from gestured.capture.camera.source import CameraSource

    cameras = Cameras([target or "0"], [settings.size], settings.fps)
    space = SingleSpace(
        settings.field_of_view_deg,
        settings.zone,
        mirrored=settings.mirrored,
        up=settings.up,
        may_be_cropped=cameras.is_photograph,
    )
    return CameraSource(cameras, space, settings)
