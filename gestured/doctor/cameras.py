"""Checking cameras, or videos in their place, and the networks that find people in their pictures."""

import os
import shlex
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

import numpy as np

from gestured.capture.camera import networks
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.pictures.cameras import Cameras, Pictures
from gestured.capture.camera.pictures.drivers import attached_cameras
from gestured.capture.camera.pictures.feed import Lost
from gestured.capture.source import DeviceState
from gestured.doctor.finding import Finding
from gestured.errors import InputError

#: Cameras take a few seconds to start.
PATIENCE_S = 6.0
_MEASURE_S = 2.0
_SLOW = 0.7
_DARKEST_GREY = 25


def list_cameras() -> Generator[Finding, None, list[str]]:
    """Returns their targets."""
    try:
        cameras = attached_cameras()
    except Lost as error:
        yield Finding("warning", "cameras", str(error))
        return []
    for target, name, number in cameras:
        also = "" if number is None or str(number) == target else f", and for now webcam:{number}"
        yield Finding("note", "camera", f"{name} is {shlex.quote(f'webcam:{target}')}{also}")
    if not cameras:
        yield Finding("note", "cameras", "none found")
    return [camera.target for camera in cameras]


def watch(cameras: Cameras, duration_s: float) -> Iterator[Pictures]:
    """Pictures for `duration_s` on their own clock. A camera that stays silent raises `InputError`."""
    first_t, heard = None, time.monotonic()
    with closing(cameras.read()) as readings:
        for reading in readings:
            if isinstance(reading, DeviceState):
                if first_t is not None or time.monotonic() - heard > PATIENCE_S:
                    raise InputError(reading.detail)
                continue
            first_t = reading[0].t if first_t is None else first_t
            yield reading
            if reading[0].t - first_t >= duration_s:
                return


def check_rates(targets: Sequence[str], cameras: Cameras) -> Iterator[Finding]:
    """Measure the cameras together, since two that share a USB bus may each work alone."""
    looks = [
        [(picture.size, picture.grey_thumbnail(64).mean()) for picture in pictures]
        for pictures in watch(cameras, _MEASURE_S)
    ]
    rates_hz = list(cameras.rates_hz().values())
    if len(rates_hz) < len(targets):
        raise InputError(f"{' and '.join(targets)} gave under one picture a second")
    # Exposure takes a moment to settle, so the last pictures count.
    for target, rate_hz, ((width, height), grey) in zip(targets, rates_hz, looks[-1], strict=True):
        measured = f"{target} gives {width}x{height} at {np.round(rate_hz):.0f} pictures a second"
        if grey < _DARKEST_GREY:
            yield Finding(
                "warning", "camera", f"{measured}, but they are dark. Uncover its lens, or add light"
            )
        elif rate_hz < _SLOW * cameras.fps:
            fix = "Add light, or give it a USB bus of its own" if cameras.live else "Quick gestures need more"
            yield Finding("warning", "camera", f"{measured}, not {cameras.fps:g}. {fix}")
        else:
            yield Finding("ok", "camera", measured)


def check_networks(*, needed: bool) -> tuple[Finding, PoseEstimator | None]:
    """Never downloads."""
    folder = networks.network_folder()
    if not os.environ.get(networks.FOLDER_VARIABLE) and not all(
        map(networks.is_present, networks.POSE_NETWORKS)
    ):
        text = (
            f"not in {folder} yet. The first use of a camera downloads them; with no network, "
            f"copy them there, or name their folder in {networks.FOLDER_VARIABLE}"
        )
        return Finding("warning" if needed else "note", "pose networks", text), None
    try:
        return Finding("ok", "pose networks", f"in {folder}, with the right checksums"), PoseEstimator()
    except InputError as error:
        return Finding("fault" if needed else "warning", "pose networks", str(error)), None


def check_hand_network() -> Finding:
    """Never downloads."""
    network, folder = networks.HAND_LANDMARKS, networks.network_folder()
    if networks.is_present(network):
        return Finding("ok", "hand network", f"in {folder}, with the right checksum")
    fix = f"Put {network.urls[0]} there as {network.name}"
    if not os.environ.get(networks.FOLDER_VARIABLE):
        return Finding(
            "warning", "hand network", f"not in {folder} yet. The next run downloads it. Or: {fix}"
        )
    if (folder / network.name).exists():
        return Finding("fault", "hand network", f"the one in {folder} is damaged or another version. {fix}")
    return Finding("warning", "hand network", f"not in {folder}, so no fingers are tracked. {fix}")
