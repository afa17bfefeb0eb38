"""The noise of the simulated trackers, and the measurement of real recordings that it comes from."""

from pathlib import Path

import numpy as np

from gestured.motion.body import ROW
from gestured.motion.labels_file import read_takes
from gestured.simulation import Tracker

#: For the paper's stereo cameras: the noise of real depth-camera wrists.
CAMERAS = Tracker(rate_hz=20, noise_m=0.008)
#: For the paper's magnetic tracker: the noise of real motion capture.
MAGNETIC = Tracker(rate_hz=30, noise_m=0.001)


def measure_m(labels: Path) -> float:
    """The standard deviation of each coordinate of the right wrist, in the median recording.

    A third difference removes nearly all of a smooth movement, and multiplies white noise's variance by 20.
    """
    wrists = (take.recording.points[:, ROW["right_wrist"]] for take in read_takes(labels))
    squares = (np.diff(wrist, 3, axis=0) ** 2 for wrist in wrists)
    return float(np.median([np.sqrt(np.nanmean(one) / 20) for one in squares if np.isfinite(one).any()]))
