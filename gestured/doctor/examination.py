"""The checks, in the order in which a new installation needs them to pass."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gestured.capture.camera.geometry.rig_file import load_rig
from gestured.capture.camera.geometry.settled_axes import with_settled_axes
from gestured.capture.camera.networks import HAND_LANDMARKS, is_present
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.pictures.addresses import without_secrets
from gestured.capture.camera.pictures.cameras import Cameras
from gestured.capture.source import open_source, source_module
from gestured.capture.sources import polhemus, stereo, webcam
from gestured.doctor.cameras import check_networks, check_rates, list_cameras
from gestured.doctor.finding import Finding
from gestured.doctor.stereo import check_alignment, describe_rig
from gestured.doctor.trackers import check_frames, check_polhemus, list_ports
from gestured.doctor.view import check_view
from gestured.errors import InputError
from gestured.motion.checks.pitch import Pitch
from gestured.protocol.control import Control, NoAnswer
from gestured.protocol.endpoints import control_path
from gestured.protocol.messages import Status
from gestured.protocol.private import is_endpoint
from gestured.service.config import Config, load_config
from gestured.service.resources import load_resources


def examine(
    config_file: Path | None = None, overrides: Mapping[str, Any] | None = None, *, duration_s: float = 3.0
) -> Iterator[Finding]:
    """Check what `run_daemon` would use, given the same first two arguments. Findings come as they are made.

    The source is watched for `duration_s`. No serial port is opened unless it is the source's.
    """
    for finding in _findings(config_file, overrides, duration_s):
        yield finding._replace(text=without_secrets(finding.text))


def _findings(
    config_file: Path | None, overrides: Mapping[str, Any] | None, duration_s: float
) -> Iterator[Finding]:
    yield from list_ports()
    attached = yield from list_cameras()
    try:
        config = load_config(config_file, overrides)
    except InputError as error:
        yield Finding("fault", "configuration", str(error))
        return
    yield Finding("ok", "configuration", f"{config_file or 'the defaults'}, with the source {config.source}")
    yield from _guarded("models", _check_models(config))
    finding, estimator = check_networks(needed=config.scheme in ("stereo", "webcam"))
    yield finding

    status = _daemon_status(config)
    if status:
        yield from _describe_daemon(status)
    is_named = bool(config_file or (overrides or {}).get("source"))
    if status and (status.source == config.scheme or not is_named):
        yield Finding("note", "source", "left alone, as the daemon may hold it. Stop that to measure it here")
    elif is_named:
        yield from _guarded("source", _check_source(config, estimator, duration_s))
    else:
        yield from _survey(config, attached)


def _guarded(subject: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except InputError as error:
        yield Finding("fault", subject, str(error))


def _check_models(config: Config) -> Iterator[Finding]:
    """Also reads the screen's calibration and the keys, as the daemon does."""
    resources = load_resources(config)
    yield Finding("ok", "models", ", ".join(resources.models))
    for reason in filter(None, (*resources.skipped, resources.screen_skipped)):
        yield Finding("warning", "skipped", reason)


def _daemon_status(config: Config) -> Status | None:
    try:
        path = config.control or control_path(config.publish)
        return Control(path, timeout_s=1.0).status() if is_endpoint(path) else None
    except (NoAnswer, InputError, PermissionError):
        return None


def _describe_daemon(status: Status) -> Iterator[Finding]:
    text = f"running on the source {status.source}, at {status.fps:g} frames a second"
    if status.state == "ok":
        yield Finding("ok", "daemon", text)
    else:
        text = f"{text}: {status.detail or status.state}"
        yield Finding("fault" if status.state == "lost" else "warning", "daemon", text)
    if status.pitch_deg:
        yield Finding("warning", "pitch", str(Pitch(status.pitch_deg)))
    if status.problem:
        yield Finding("warning", "daemon", f"its last reload was refused: {status.problem}")


def _survey(config: Config, attached: list[str]) -> Iterator[Finding]:
    """With no source named: try each camera alone, and say what could be done next."""
    working = []
    for name in attached:
        try:
            yield from check_rates([name], Cameras([name]))
            working.append(name)
        except InputError as error:
            yield Finding("fault", "camera", str(error))
    settings = config.sources.get("stereo")
    if isinstance(settings, stereo.Settings) and settings.calibration:
        try:
            yield describe_rig(settings.calibration, with_settled_axes(load_rig(settings.calibration)))
        except InputError as error:
            yield Finding("fault", "calibration", str(error))
    elif len(working) > 1:
        yield Finding("note", "next", shlex.join(["gestured", "calibrate", *working[:2]]))
    elif working:
        yield Finding("note", "next", shlex.join(["gestured", "demo", "--source", f"webcam:{working[0]}"]))


def _check_source(config: Config, estimator: PoseEstimator | None, duration_s: float) -> Iterator[Finding]:
    target = config.source.partition(":")[2]
    match settings := config.source_settings or source_module(config.scheme).Settings():
        case stereo.Settings():
            yield from _check_stereo(stereo.two_targets(target), settings, estimator, duration_s)
        case webcam.Settings():
            yield from _check_webcam(target or "0", settings, estimator, duration_s)
        case polhemus.Settings() if target:
            yield from check_polhemus(target, settings)
        case _:
            yield from check_frames(config.source, open_source(config.source, settings), duration_s)


def _check_webcam(
    target: str, settings: webcam.Settings, estimator: PoseEstimator | None, duration_s: float
) -> Iterator[Finding]:
    yield from check_rates([target], Cameras([target], [settings.size], settings.fps))
    if estimator is None:
        return
    has_hands = settings.hands and is_present(HAND_LANDMARKS)
    source = webcam.open_source(target, settings.model_copy(update={"hands": has_hands}))
    yield from check_frames(f"webcam:{target}", source, duration_s)
    yield from check_view(source.follower, hands=settings.hands, up=settings.up)


def _check_stereo(
    targets: list[str], settings: stereo.Settings, estimator: PoseEstimator | None, duration_s: float
) -> Iterator[Finding]:
    rig = None
    try:
        if settings.calibration is None:
            raise InputError("none was given. `gestured calibrate` makes one, for --calibration FILE")
        rig = with_settled_axes(load_rig(settings.calibration, targets))
        yield describe_rig(settings.calibration, rig)
    except InputError as error:
        yield Finding("fault", "calibration", str(error))
    calibrated = [camera.size for camera in rig.cameras] if rig else None
    cameras = Cameras(
        targets, [settings.size] * 2 if settings.size else calibrated, settings.fps, keep_shapes=True
    )
    yield from check_rates(targets, cameras)
    if rig and estimator:
        yield from _guarded(
            "calibration", check_alignment(rig, cameras, estimator, duration_s, hands=settings.hands)
        )
