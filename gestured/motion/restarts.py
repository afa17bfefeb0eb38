"""Labels on a recording whose clock starts again, as when two takes were pasted into one file."""

import numpy as np

from gestured.errors import InputError
from gestured.motion.recording import Recording


def check_unambiguous(file: str, recording: Recording, start: float, end: float, origin: str = "") -> None:
    """Refuse a label whose times the clock passes through more than once."""
    t, restarts = recording.t, recording.restarts
    if not len(restarts):
        return
    firsts, lasts = t[np.append(0, restarts)], t[np.append(restarts, len(t)) - 1]
    (runs,) = np.nonzero((firsts <= end) & (lasts >= start))
    if len(runs) > 1:
        frame = restarts[runs[1] - 1]
        raise InputError(
            f"{origin}{': ' if origin else ''}the clock of {file} starts again at frame {frame + 1}, where t "
            f"goes from {t[frame - 1]} back to {t[frame]}, so the label from {start} to {end} fits more than "
            "one part of it; split the recording there into one file for each take, or shift the later "
            "times and their labels so that t keeps rising"
        )
