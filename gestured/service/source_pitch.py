"""Whether the running source looks up or down, for the log and for `status`."""

import logging

from gestured.motion.checks.pitch import PitchEstimator

log = logging.getLogger(__name__)

#: More than a file needs, since a daemon sees every odd posture sooner or later.
_LEAST_S, _WINDOW_S = 5.0, 60.0


class SourcePitch(PitchEstimator):
    def __init__(self) -> None:
        super().__init__(_LEAST_S, _WINDOW_S)
        self._is_logged = False

    def status_deg(self) -> float | None:
        """The `pitch_deg` of a status message. The first pitch that it gives is logged."""
        pitch = self.pitch()
        if pitch and not self._is_logged:
            log.warning("%s", pitch)
            self._is_logged = True
        return pitch.deg if pitch else None
