"""A rig from views of a board."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from gestured.capture.calibration import unknowns
from gestured.capture.calibration.adjustment import Adjusted, adjust
from gestured.capture.calibration.coverage import covered
from gestured.capture.calibration.result import Calibration, PoorCalibration, length_uncertainty
from gestured.capture.camera.geometry.rig import Camera
from gestured.capture.camera.pictures.picture import Size
from gestured.support.arrays import Bools, Floats

FEWEST_VIEWS = 6
#: Errors in pixels are for a picture this wide, and grow with a wider one.
_USUAL_SIDE_PX = 1280
_CORNER_SD_PX, _WORST_ERROR_PX = 0.4, 1.0
#: A view that fits this many times worse than the typical one was blurred, or moved between the two shutters.
_OUTLIER = 3.0
_WORST_SD = 0.02
_USUAL_LENS = unknowns.plain_lens(unknowns.USUAL_FIELD_OF_VIEW_DEG)


def fit_board(places_m: Floats, pixels: Floats, sizes: Sequence[Size]) -> Calibration:
    """`places_m` is (corners, 3). `pixels` is (views, 2 cameras, corners, 2), NaN where not seen."""
    _check_enough(pixels)
    unit_px = max(1, np.max(sizes) / _USUAL_SIDE_PX)

    def offsets_px(shared: Floats, boards: Floats, pixels: Floats) -> Floats:
        return unknowns.pixels_of(unknowns.rig_of(shared, sizes), _corners(places_m, boards)) - pixels

    def fit(shared: Floats, boards: Floats, pixels: Floats) -> tuple[Adjusted, Floats]:
        def residuals(shared: Floats, boards: Floats) -> Floats:
            offsets = np.where(np.isnan(pixels), 0, offsets_px(shared, boards, pixels))
            return offsets.reshape(len(boards), -1) / (_CORNER_SD_PX * unit_px)

        adjusted = adjust(residuals, _priors, shared, boards)
        return adjusted, (offsets_px(adjusted.shared, adjusted.own, pixels) ** 2).sum(axis=3)

    adjusted, squares = fit(*_first_guess(places_m, pixels, sizes), pixels)
    errors_px = np.sqrt(np.nanmean(squares, axis=(1, 2)))
    kept = errors_px <= max(_OUTLIER * np.median(errors_px), _CORNER_SD_PX * unit_px)
    if not kept.all():
        pixels = pixels[kept]
        _check_enough(pixels)
        adjusted, squares = fit(adjusted.shared, adjusted.own[kept], pixels)

    shared = seen_by(pixels).all(axis=1)
    # Views from one camera alone fit however the two disagree, so they do not count towards the error.
    error_px = float(np.sqrt(np.nanmean(squares[shared])))
    if not error_px <= _WORST_ERROR_PX * unit_px:
        raise PoorCalibration(
            f"the views disagree by {error_px:.1f} px, and {_WORST_ERROR_PX * unit_px:.1f} is the limit. "
            "Keep the board flat, pause in each place, fix both cameras and switch off autofocus. Two videos "
            "must start at the same moment, and two folders must hold the same moments in the same order"
        )
    centre = _corners(places_m, adjusted.own[shared]).mean(axis=(0, 1))
    if (length_sd := length_uncertainty(adjusted, sizes, centre)) > _WORST_SD:
        raise PoorCalibration(
            f"the views leave lengths uncertain by {length_sd:.1%}, and {_WORST_SD:.0%} is the limit. Show "
            "the board nearer and in more places, tilted by about 30° in each direction, or use a larger one"
        )
    rig = unknowns.rig_of(adjusted.shared, sizes)
    return Calibration(rig, "board", int(shared.sum()), error_px, length_sd, covered(list(pixels), sizes))


def seen_by(pixels: Floats) -> Bools:
    """(views, 2): whether each camera saw the board."""
    return np.asarray(np.isfinite(pixels).any(axis=(2, 3)))


def board_pose(camera: Camera, places_m: Floats, pixels: Floats) -> tuple[Rotation, Floats]:
    """From the board to the camera's own axes, given (corners, 2) pixels."""
    seen = np.isfinite(pixels[:, 0])
    _, turn, shift = cv2.solvePnP(
        places_m[seen], pixels[seen], camera.matrix, camera.distortions, flags=cv2.SOLVEPNP_SQPNP
    )
    return Rotation.from_rotvec(np.asarray(turn, np.float64).ravel()), np.asarray(shift, np.float64).ravel()


def _check_enough(pixels: Floats) -> None:
    if (count := seen_by(pixels).all(axis=1).sum()) < FEWEST_VIEWS:
        raise PoorCalibration(
            f"both cameras saw the board clearly in {count} different places, and {FEWEST_VIEWS} are needed. "
            "Hold it where both can see all of it, and move and tilt it between pauses"
        )


def _priors(shared: Floats) -> Floats:
    return np.ravel((unknowns.lenses_in(shared) - _USUAL_LENS) / unknowns.LENS_SPREAD)


def _corners(places_m: Floats, boards: Floats) -> Floats:
    """(views, corners, 3) in the world, for (views, 6) rotation vectors and translations."""
    corners: Floats = places_m @ Rotation.from_rotvec(boards[:, :3]).as_matrix().mT + boards[:, None, 3:]
    return corners


def _first_guess(places_m: Floats, pixels: Floats, sizes: Sequence[Size]) -> tuple[Floats, Floats]:
    """The rig's unknowns and each view's board, from where usual lenses would put the boards."""
    cameras, seen = unknowns.usual_rig(sizes).cameras, seen_by(pixels)
    poses = {
        (view, side): board_pose(cameras[side], places_m, pixels[view, side])
        for view, side in np.argwhere(seen)
    }
    pairs = [(poses[view, 0], poses[view, 1]) for view in np.flatnonzero(seen.all(axis=1))]
    turns = Rotation.concatenate([right[0] * left[0].inv() for left, right in pairs])
    # A small, flat board can be mistaken for its mirror image, so take the turn that most views agree with.
    turn = min(turns, key=lambda turn: np.median((turns * turn.inv()).magnitude()))
    shift = np.median([right[1] - turn.apply(left[1]) for left, right in pairs], axis=0)

    def board(view: int) -> Floats:
        if seen[view, 0]:
            facing, place = poses[view, 0]
        else:
            facing, place = turn.inv() * poses[view, 1][0], turn.inv().apply(poses[view, 1][1] - shift)
        return np.concatenate([facing.as_rotvec(), place])

    boards = np.array([board(view) for view in range(len(pixels))])
    return unknowns.unknowns_of([_USUAL_LENS, _USUAL_LENS], turn, shift), boards
