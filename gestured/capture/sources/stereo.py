"""`stereo:LEFT,RIGHT`: two calibrated cameras, or two videos."""

from functools import partial
from pathlib import Path

from pydantic import Field

from gestured.capture.camera.pictures.addresses import without_secrets
from gestured.capture.camera.settings import CameraSettings, Pixels
from gestured.capture.source import Source
from gestured.errors import InputError


class Settings(CameraSettings):
    calibration: Path | None = Field(None, description="The file that `gestured calibrate` wrote.")
    size: tuple[Pixels, Pixels] | None = Field(
        None, description="The width and height to ask of the cameras; by default, as calibrated."
    )


def two_targets(target: str) -> list[str]:
    targets = [part.strip() for part in target.split(",")]
    if len(targets) != 2 or not all(targets):
        raise InputError(
            f"stereo:{without_secrets(target)} must name two cameras or videos with one comma, "
            "such as stereo:0,2"
        )
    return targets


def open_source(target: str, settings: Settings) -> Source:
    from gestured.capture.camera.geometry.rig_file import load_rig
    from gestured.capture.camera.geometry.settled_axes import keep_axes, with_settled_axes
    from gestured.capture.camera.geometry.stereo_space import StereoSpace
    from gestured.capture.camera.pictures.cameras import Cameras
    from gestured.capture.camera.source import StereoSource

    targets = two_targets(target)
    if settings.calibration is None:
        raise InputError("stereo needs --calibration FILE; `gestured calibrate` makes one")
    rig = with_settled_axes(load_rig(settings.calibration, targets))
    cameras = Cameras(
        targets, [settings.size or camera.size for camera in rig.cameras], settings.fps, keep_shapes=True
    )
    return StereoSource(cameras, StereoSpace(rig, settings.zone, partial(keep_axes, rig)), settings)
