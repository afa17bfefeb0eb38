"""Keeping the axes that were learnt for a calibration that leaves them open, so every start has the same.

The calibration itself may be read-only, or another tool's, so they go in the user's data folder.
"""

import hashlib
import logging
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from platformdirs import user_data_path
from pydantic import PositiveFloat
from scipy.spatial.transform import Rotation

from gestured.capture.camera.geometry.rig import Rig
from gestured.errors import InputError
from gestured.support.arrays import Floats
from gestured.support.documents import Checked, read_document
from gestured.support.storage import write_atomically

log = logging.getLogger(__name__)


class _Axes(Checked):
    format: Literal[1] = 1
    rotation: tuple[float, float, float]
    origin: tuple[float, float, float]
    scale: PositiveFloat


def axes_path(rig: Rig) -> Path:
    """Named by where the cameras are, so that a new calibration gets new axes and a renamed file does not."""
    places = np.concatenate([camera.translation for camera in rig.cameras]).astype("<f8")
    return user_data_path("gestured") / "axes" / f"{hashlib.sha256(places.tobytes()).hexdigest()[:16]}.json"


def with_settled_axes(rig: Rig) -> Rig:
    """The rig in the axes that were kept for it, or as it is."""
    axes = None if rig.metric and rig.oriented else read_document(axes_path(rig), _Axes, "learnt axes")
    if axes is None:
        return rig
    rig = rig.reframed(Rotation.from_rotvec(axes.rotation).as_matrix(), np.array(axes.origin), axes.scale)
    return replace(rig, metric=True, oriented=True)


def keep_axes(rig: Rig, rotation: Floats, origin: Floats, scale: float) -> None:
    turn, path = Rotation.from_matrix(rotation).as_rotvec(), axes_path(rig)
    axes = _Axes(rotation=tuple(turn), origin=tuple(origin), scale=scale)
    try:
        write_atomically(path, axes.model_dump_json(), overwrite=True)
    except InputError as error:
        log.warning("the next start must find up and forward again: %s", error)
    else:
        log.warning(
            "up and forward were taken from the person in view, and are kept in %s. "
            "To set them with care, run `gestured calibrate LEFT RIGHT --from CALIBRATION`",
            path,
        )
