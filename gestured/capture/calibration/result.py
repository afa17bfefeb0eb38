"""A calibration, and how far it can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from gestured.capture.calibration.adjustment import Adjusted
from gestured.capture.calibration.unknowns import pixels_of, rig_of
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.rig_file import save_rig
from gestured.capture.camera.pictures.picture import Size
from gestured.errors import InputError
from gestured.support.arrays import Bools, Floats

#: The space that matters, as a share of its distance: arm's reach for somebody who stands 1.7 m away.
_REACH = 0.35
_TRIALS = 60


class PoorCalibration(InputError):
    """The views do not give a calibration worth keeping. The message says what to do differently."""


@dataclass(frozen=True, eq=False)
class Calibration:
    rig: Rig
    method: Literal["board", "person"]
    #: How many views that both cameras shared went into it.
    views: int
    #: From where points were seen to where the rig puts them: root mean square for a board, else the median.
    error_px: float
    #: The standard deviation of a measured length, as a share of it, that the views leave open.
    length_doubt: float
    #: (2 cameras, 3 rows, 3 columns): the ninths of each picture that the views reached.
    coverage: Bools

    def save(self, path: Path | str, *, overwrite: bool = False) -> None:
        notes = {"method": self.method, "views": self.views, "error": round(self.error_px, 3)}
        save_rig(Path(path), self.rig, notes=notes, overwrite=overwrite)


def length_uncertainty(adjusted: Adjusted, sizes: Sequence[Size], centre: Floats) -> float:
    """How much lengths around `centre` differ among the rigs that fit the views about as well."""
    rng = np.random.default_rng(0)
    rig = rig_of(adjusted.shared, sizes)
    directions = rng.normal(size=(_TRIALS, 3))
    reach = _REACH * np.linalg.norm(centre - rig.middle)
    radii = reach * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    pixels = pixels_of(rig, np.array([centre + radii, centre - radii]))
    in_view = ((pixels >= 0) & (pixels < np.array(sizes)[:, None])).all(axis=(0, 1, 3))
    chosen = in_view if in_view.sum() >= 5 else slice(None)
    left, right = pixels[:, :, chosen].swapaxes(0, 1).reshape(2, -1, 2)

    def lengths(rig: Rig) -> Floats:
        starts, ends = rig.triangulate(left, right).points.reshape(2, -1, 3)
        return np.asarray(np.linalg.norm(ends - starts, axis=1))

    spread, axes = np.linalg.eigh(adjusted.covariance)
    samples = adjusted.shared + rng.normal(size=(_TRIALS, len(spread))) * np.sqrt(spread.clip(0)) @ axes.T
    errors = np.array([lengths(rig_of(sample, sizes)) for sample in samples]) / lengths(rig) - 1
    # The median, since a sample may put a point behind the cameras. 1.48 makes it a standard deviation.
    return 1.48 * float(np.median(np.nan_to_num(np.abs(errors), nan=1)))
