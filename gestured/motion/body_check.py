"""Positions that cannot be a person in metres on our axes. One mistracked point never decides anything."""

import numpy as np

from gestured.arrays import Bools, Floats
from gestured.motion.body import ROW, SIDES

_SHOULDERS = [ROW[f"{side}_shoulder"] for side in SIDES]
_WRISTS = [ROW[f"{side}_wrist"] for side in SIDES]
_LARGEST_BODY_M = 6.0
_LARGEST_ROOM_M = 30.0
_FEWEST_FRAMES = 5

_MIRRORED = (
    "the right shoulder is left of the left one throughout, so the body seems to be mirrored; "
    "+x is the person's own right: negate x, or swap the left_ and right_ columns"
)
_MIRRORED_IN_DEPTH = (
    "the arms reach only backwards, so the body may be mirrored in depth (left-handed axes); "
    "+z is behind the person: if so, negate z"
)


class BodyCheck:
    """Gathers evidence block by block. Later frames may clear a doubt, as when someone turns round."""

    def __init__(self) -> None:
        self._unit_doubt: str | None = None
        self._frames_in_3d = 0
        self._facing = self._reversed = 0
        self._reach_while_reversed_m = 0.0
        self._reaching_ahead = self._reaching_behind = 0

    def add(self, points: Floats) -> None:
        in_3d = np.isfinite(points[:, :, 2]).any(axis=1)
        if self._frames_in_3d < _FEWEST_FRAMES and in_3d.any():
            self._unit_doubt = _unit_doubt(points[in_3d])
        self._frames_in_3d += int(in_3d.sum())
        facing, reversed_ = _orientation(points)
        reach_z = points[:, _WRISTS, 2] - points[:, _SHOULDERS, 2]
        self._facing += int(facing.sum())
        self._reversed += int(reversed_.sum())
        self._reach_while_reversed_m += float(np.nansum(reach_z[reversed_]))
        self._reaching_ahead += int((reach_z[facing] < -0.25).sum())
        self._reaching_behind += int(_is_far_behind(points[facing & (reach_z > 0.35).any(axis=1)]).sum())

    def doubt(self) -> str | None:
        """A reason to refuse the frames so far."""
        return self._unit_doubt or (_MIRRORED if self._frames_in_3d and self._is_mirrored() else None)

    def caution(self) -> str | None:
        """A likely fault that an honest recording can show too. In 2-D, a mirror looks like a back view."""
        if self._is_mirrored():
            return _MIRRORED
        return _MIRRORED_IN_DEPTH if self._reaching_behind > 10 * (self._reaching_ahead + 1) else None

    def _is_mirrored(self) -> bool:
        # Someone with their back to the screen has the shoulders reversed too, but the hands towards +z.
        turned_away = self._reach_while_reversed_m > 0.04 * self._reversed
        return self._reversed > 9 * self._facing + _FEWEST_FRAMES and not turned_away


def _orientation(points: Floats) -> tuple[Bools, Bools]:
    """Which frames face the screen, and which have left and right reversed, the head agreeing."""
    left, right = points[:, _SHOULDERS[0]], points[:, _SHOULDERS[1]]
    head_x = points[:, ROW["head"], 0]
    across = right - left
    is_level = np.abs(across[:, 1]) < 0.6 * np.abs(across[:, 0])
    facing = is_level & (across[:, 0] > 0)
    head_disagrees = (head_x < right[:, 0]) | (head_x > left[:, 0])
    return facing, is_level & (across[:, 0] < 0) & ~head_disagrees


def _is_far_behind(points: Floats) -> Bools:
    """Which wrists are far behind the back at shoulder height, in someone who is not bowing."""
    shoulders, head = points[:, _SHOULDERS], points[:, [ROW["head"]]]
    arms = points[:, _WRISTS] - shoulders
    is_upright = (head - shoulders)[..., 2] > -0.04
    is_behind_both = points[:, _WRISTS, 2] - shoulders[..., 2].max(axis=1, keepdims=True) > 0.35
    is_attached = np.linalg.norm(arms, axis=-1) < 0.9
    found: Bools = is_upright & is_behind_both & is_attached & (arms[..., 1] > -0.2)
    return found


def _unit_doubt(points: Floats) -> str | None:
    sample = points[:: max(1, len(points) // 16)]
    distances = np.linalg.norm(sample[:, :, None] - sample[:, None], axis=-1)
    distances = distances[distances > 0]
    if len(distances):
        # The lower quartile, since every distance to a mistracked point is wrong.
        size, limit, what = (
            np.sort(distances)[len(distances) // 4],
            _LARGEST_BODY_M,
            "points of the body lie {} apart",
        )
    else:
        path = np.sort(sample[np.isfinite(sample[:, :, 2])], axis=0)
        spread = path[-1 - len(path) // 10] - path[len(path) // 10]
        size, limit, what = np.linalg.norm(spread), _LARGEST_ROOM_M, "the point moves by {}"
    if size <= limit:
        return None
    return (
        f"{what.format(f'{size:.0f}')}, so positions seem to be in millimetres, centimetres or pixels; "
        "give metres (divide millimetres by 1,000), or leave out the .z columns of a 2-D recording"
    )
