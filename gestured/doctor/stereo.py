"""Checking a calibration against what the cameras show now."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.matching import misalignment
from gestured.capture.camera.geometry.misalignment import MISALIGNED
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.space import ADULT_RADIUS_M
from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.capture.camera.hands.hand import HandEstimator
from gestured.capture.camera.hands.tracker import Hands
from gestured.capture.camera.networks import HAND_LANDMARKS, is_present, read_network
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.pictures.cameras import Cameras
from gestured.doctor.cameras import watch
from gestured.doctor.finding import Finding
from gestured.doctor.pitch import check_pitch
from gestured.doctor.view import check_view
from gestured.motion.checks.pitch import PitchEstimator

_NARROWEST_M = 0.25
_FEWEST_LOOKS = 3


def describe_rig(path: Path, rig: Rig) -> Finding:
    text = f"{path}: two cameras {rig.baseline:.2f} {'m' if rig.metric else 'units'} apart"
    if rig.metric and rig.baseline < _NARROWEST_M:
        advice = "Depth will be noisy; mount them 0.5 m or more apart, and calibrate again"
        return Finding("warning", "calibration", f"{text}. {advice}")
    if not rig.oriented:
        text += ". The first visitor will set up and forward, unless `gestured calibrate --from` does"
    return Finding("ok", "calibration", text)


def check_alignment(
    rig: Rig, cameras: Cameras, estimator: PoseEstimator, duration_s: float, *, hands: bool
) -> Iterator[Finding]:
    space = StereoSpace(rig)
    fingers = None
    if hands and is_present(HAND_LANDMARKS):
        fingers = Hands(HandEstimator(read_network(HAND_LANDMARKS)), space, cameras.count)
    follower, pitch = Follower(estimator, space, fingers), PitchEstimator()
    misses, followed, pairs, started_s = [], 0, 0, time.thread_time()
    for pictures in watch(cameras, duration_s):
        pitch.push(follower.see(pictures))
        pairs += 1
        followed += follower.sighting is not None
        if follower.poses:
            misses.append(misalignment(space.rig, *follower.poses))
    cost_ms = 1000 * (time.thread_time() - started_s) / pairs
    if len(misses) < _FEWEST_LOOKS:
        text = "both cameras saw nobody, so it was not tried. Stand there alone, and run this again"
        yield Finding("warning", "calibration", text)
        return
    miss = abs(float(np.median(np.nan_to_num(misses, nan=np.inf))))
    if miss == np.inf:
        text = "the person comes out inside out. Swap the cameras' names, or run `gestured calibrate`"
        yield Finding("fault", "calibration", text)
    elif miss > MISALIGNED or not followed:
        text = "the views do not fit it: a camera was moved, or the two are swapped. Run `gestured calibrate`"
        yield Finding("fault", "calibration", text)
    else:
        yield Finding(
            "ok", "calibration", f"the rays to a person meet within {100 * ADULT_RADIUS_M * miss:.1f} cm"
        )
        text = f"somebody was followed in {followed} of {pairs} pairs, for {cost_ms:.0f} ms of CPU a pair"
        if cameras.live and cost_ms * cameras.fps > 1000:
            yield Finding(
                "warning", "tracking", f"{text}. That drops pictures; lower `size`, or use a faster CPU"
            )
        else:
            yield Finding("ok", "tracking", text)
        yield from check_pitch(pitch)
        yield from check_view(follower, hands=hands)
