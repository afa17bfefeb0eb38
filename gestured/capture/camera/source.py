"""Cameras as a source of frames."""

import math
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import Any

from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.misalignment import MisalignmentMonitor
from gestured.capture.camera.geometry.space import Space
from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.capture.camera.hands.hand import HandEstimator
from gestured.capture.camera.hands.tracker import Hands
from gestured.capture.camera.networks import read_hand_network
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.pictures.cameras import Cameras, Pictures
from gestured.capture.camera.pictures.preview import PREVIEW_EVERY_S, preview
from gestured.capture.camera.settings import CameraSettings
from gestured.capture.source import DeviceState, Note, Reading, Source
from gestured.errors import InputError

#: A camera is slow below the first share of the rate that it was asked for, and well again above the second.
_SLOW, _WELL_AGAIN = 0.6, 0.7
_SETTLING_FRAMES = 30


class CameraSource(Source):
    def __init__(self, cameras: Cameras, space: Space, settings: CameraSettings) -> None:
        self.live = cameras.live
        self._cameras = cameras
        estimator, hands = PoseEstimator(), None
        if settings.hands and (network := read_hand_network()):
            hands = Hands(HandEstimator(network), space, cameras.count, is_photograph=cameras.is_photograph)
        self.follower = Follower(estimator, space, hands)
        self._next_preview_t = -math.inf if settings.preview else math.inf
        self._slowness = ""
        self._told_zone: dict[str, list[float]] | None = None

    @property
    def fraction_read(self) -> float:
        return self._cameras.fraction_read

    def read(self) -> Generator[Reading, None, None]:
        reported, frames = DeviceState("ok"), 0
        with closing(self._cameras.read()) as readings:
            for pictures in readings:
                if isinstance(pictures, DeviceState):
                    reported, frames = pictures, 0
                    yield reported
                    continue
                frame = self.follower.see(pictures)
                frames += 1
                if reported.state == "lost":
                    yield (reported := DeviceState("ok"))
                yield frame
                yield from self._notes(pictures)
                trouble = self._trouble(pictures) or (
                    self._check_rates() if frames > _SETTLING_FRAMES else ""
                )
                if trouble != reported.detail:
                    yield (reported := DeviceState("degraded" if trouble else "ok", trouble))

    def request(self, name: str, arguments: Mapping[str, Any]) -> None:
        if name != "preview":
            super().request(name, arguments)
        elif self._next_preview_t == math.inf:
            # Only the configuration may let pictures out, not whoever can reach the page.
            raise InputError(
                "the preview is off; set `preview = true` in the source's table of the configuration"
            )

    def _notes(self, pictures: Pictures) -> Iterator[Note]:
        if pictures[0].t >= self._next_preview_t:
            self._next_preview_t = pictures[0].t + PREVIEW_EVERY_S
            yield preview(pictures, self.follower.poses)
        zone = self.follower.space.zone_in_frames()
        if zone and zone != self._told_zone:
            self._told_zone = zone
            yield Note("zone", zone)

    def _trouble(self, pictures: Pictures) -> str:
        return ""

    def _check_rates(self) -> str:
        rates_hz = self._cameras.rates_hz()
        if not (self.live and rates_hz):
            return ""
        name = min(rates_hz, key=rates_hz.__getitem__)
        if rates_hz[name] > _WELL_AGAIN * self._cameras.fps:
            self._slowness = ""
        elif rates_hz[name] < _SLOW * self._cameras.fps and not self._slowness:
            self._slowness = (
                f"{name} gives about {rates_hz[name]:.0f} of {self._cameras.fps:g} pictures a second. "
                "Add light, or give it a USB bus of its own"
            )
        return self._slowness


class StereoSource(CameraSource):
    """Also reports a camera that has been moved."""

    def __init__(self, cameras: Cameras, space: StereoSpace, settings: CameraSettings) -> None:
        super().__init__(cameras, space, settings)
        self._stereo = space
        self._monitor = MisalignmentMonitor()

    def _trouble(self, pictures: Pictures) -> str:
        self._monitor.observe(self._stereo.rig, pictures, self.follower.poses)
        return self._monitor.trouble
