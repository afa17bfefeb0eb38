"""From two cameras, videos or folders of pictures to a calibration in the kiosk's axes."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from gestured.capture.calibration.board import Board, Charuco
from gestured.capture.calibration.board_fit import fit_board
from gestured.capture.calibration.board_views import collect_board
from gestured.capture.calibration.footage import Footage
from gestured.capture.calibration.measurements import Measurements
from gestured.capture.calibration.person_fit import fit_person
from gestured.capture.calibration.person_views import collect_standing, collect_waving
from gestured.capture.calibration.result import Calibration, PoorCalibration
from gestured.capture.camera.geometry.axes import orient
from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.capture.camera.geometry.rig_file import load_rig
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.pose import SHOULDERS
from gestured.capture.camera.pictures.picture import Size
from gestured.errors import InputError
from gestured.support.reporting import Report, unreported

_HUMAN_SHOULDERS_M = 0.2, 0.5

log = logging.getLogger(__name__)


def calibrate(
    left: str | Path,
    right: str | Path,
    using: Board | Measurements | None = None,
    *,
    size: Size = (1280, 720),
    duration_s: float = 120.0,
    report: Report = unreported,
) -> Calibration:
    """Calibrate with a board, by default the printed `Charuco()`, or from a person and `Measurements`.

    Cameras are asked for `size`, and each step takes them at most `duration_s`. A result that is not worth
    keeping raises `PoorCalibration`.
    """
    footage = Footage(str(left), str(right), [size, size], duration_s)
    if isinstance(using, Measurements):
        estimator = PoseEstimator()
        calibration = fit_person(collect_waving(footage, estimator, report), footage.sizes, using)
    else:
        calibration = fit_board(*collect_board(footage, using or Charuco(), report), footage.sizes)
        try:
            estimator = PoseEstimator()
        except InputError as error:
            log.warning("up and forward are left open: %s", error)
            return calibration
    return replace(calibration, rig=_oriented(calibration.rig, footage, estimator, report))


def orient_calibration(
    left: str, right: str, path: Path, *, duration_s: float = 120.0, report: Report = unreported
) -> Rig:
    """A calibration that exists, in metres and in the axes of somebody who stands facing the screen."""
    rig = load_rig(path, (left, right))
    footage = Footage(left, right, [camera.size for camera in rig.cameras], duration_s, keep_shapes=True)
    bodies = collect_standing(footage, rig, PoseEstimator(), report)
    if bodies is None:
        raise PoorCalibration(
            f"with {path}, the two views showed nobody who stood facing the screen. Stand where both cameras "
            "see you, and check that they are named in the file's order and have not been moved"
        )
    first, second = map(Camera.at_size, rig.cameras, footage.sizes)
    return orient(replace(rig, left=first, right=second), bodies)


def _oriented(rig: Rig, footage: Footage, estimator: PoseEstimator, report: Report) -> Rig:
    """The rig in the kiosk's axes, or as it is if nobody shows them."""
    try:
        bodies = collect_standing(footage, rig, estimator, report)
    except (KeyboardInterrupt, InputError) as error:  # the first step's work is good without this one
        log.warning("up and forward are left open: %s", str(error) or "interrupted")
        return rig
    if bodies is None:
        return rig
    width_m = np.median(np.linalg.norm(np.diff(bodies[:, SHOULDERS], axis=1), axis=2))
    if not _HUMAN_SHOULDERS_M[0] < width_m < _HUMAN_SHOULDERS_M[1]:
        raise PoorCalibration(
            f"the person's shoulders come out {width_m:.2f} m apart, so the scale is wrong. Measure a square "
            "of the board for --square-mm, or check the length that was given"
        )
    return orient(rig, bodies)
