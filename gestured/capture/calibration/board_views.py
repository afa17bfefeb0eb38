"""Collecting views of a board, and telling whoever holds it what is still needed."""

import math
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from gestured.capture.calibration import coverage, unknowns
from gestured.capture.calibration.board import Board, Charuco, finder_for
from gestured.capture.calibration.board_fit import board_pose, seen_by
from gestured.capture.calibration.footage import Footage
from gestured.capture.calibration.result import PoorCalibration
from gestured.capture.camera.pictures.picture import Size, to_grey
from gestured.support.arrays import Floats
from gestured.support.reporting import Report

_LOOK_EVERY_S = 0.09
_SPACING = 0.005
#: Faster than this, in picture widths a second, the board blurs, and moves between two cameras' shutters.
_STILL = 0.05
_LIVE_SPACING = 0.04
_ENOUGH_VIEWS, _ENOUGH_TILTED, _ENOUGH_NINTHS = 15, 4, 7
_TILTED = math.cos(math.radians(25))


def collect_board(footage: Footage, board: Board, report: Report) -> tuple[Floats, Floats]:
    """The (corners, 3) places on the board and their (views, 2 cameras, corners, 2) pixels.

    Files are read to their end, and cameras until there is enough.
    """
    finder = finder_for(board)
    kept = coverage.DistinctViews[bool](_LIVE_SPACING if footage.live else _SPACING)
    before, before_t = None, -math.inf
    with closing(footage.read()) as pairs:
        for pictures in pairs:
            if (elapsed_s := pictures[0].t - before_t) < _LOOK_EVERY_S:
                continue
            pixels = finder.find([to_grey(picture.image()) for picture in pictures])
            seen = seen_by(pixels[None])[0]
            still_px = _STILL * np.max(footage.sizes) * elapsed_s
            is_usable = seen.any() and (
                not footage.live or (before is not None and coverage.movement_px(pixels, before) < still_px)
            )
            if is_usable:
                kept.offer(pixels, footage.sizes, _is_tilted(finder.places_m, pixels, footage.sizes))
            before, before_t = pixels, pictures[0].t
            progress, done, need = _progress(kept, footage.sizes)
            if not seen.all():
                need = f"the {('left', 'right')[seen.argmin()]} camera does not see the board; come nearer"
            elif not is_usable:
                need = "hold it still"
            report(f"{progress}: {need}" if footage.live else progress, done)
            if footage.live and done >= 1:
                break
    if not kept.points:
        counted = (
            "--board, which counts squares, and --dictionary" if isinstance(board, Charuco) else "the count"
        )
        raise PoorCalibration(
            f"neither camera saw a {board}{' held still' if footage.live else ''}. Check {counted}; show it "
            "nearer, in even light, and not mirrored"
        )
    return finder.places_m, np.array(kept.points)


def _progress(kept: coverage.DistinctViews[bool], sizes: Sequence[Size]) -> tuple[str, float, str]:
    """What there is, the share of enough that it makes, and what is needed most."""
    ninths = coverage.covered(kept.points, sizes)
    shared = sum(seen_by(points[None]).all() for points in kept.points)
    needs = {
        "move it a little and pause": shared / _ENOUGH_VIEWS,
        f"hold it {coverage.emptiest_place(ninths)}": ninths.sum(axis=(1, 2)).min() / _ENOUGH_NINTHS,
        "tilt it by about 30°": sum(kept.views) / _ENOUGH_TILTED,
    }
    done = sum(min(share, 1) for share in needs.values()) / len(needs)
    return f"{shared} views; {coverage.describe(ninths)}", done, min(needs, key=needs.__getitem__)


def _is_tilted(places_m: Floats, pixels: Floats, sizes: Sequence[Size]) -> bool:
    """A board that always faces the cameras squarely cannot tell a long lens from a short distance."""
    side = int(seen_by(pixels[None]).argmax())
    facing, _ = board_pose(unknowns.usual_rig(sizes).cameras[side], places_m, pixels[side])
    return bool(abs(facing.as_matrix()[2, 2]) < _TILTED)
