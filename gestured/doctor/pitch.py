"""Checking that a source is level."""

from collections.abc import Iterator

from gestured.doctor.finding import Finding
from gestured.motion.checks.pitch import PitchEstimator


def check_pitch(estimator: PitchEstimator) -> Iterator[Finding]:
    if pitch := estimator.pitch():
        yield Finding("warning", "pitch", str(pitch))
    elif estimator.has_seen_enough():
        yield Finding("ok", "pitch", "the body shows no steady pitch of 15° or more")
    else:
        text = "not judged. That takes a 3-D source, and somebody who faces the screen with an arm hanging"
        yield Finding("note", "pitch", text)
