"""The shared footage as stereo pairs, with its calibrations turned into our layout."""

import tomllib
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np

from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.capture.camera.geometry.rig_file import save_rig
from gestured.capture.sources import stereo
from gestured.motion.recording import Recording

#: The frames of `caliscope` 2 and 3 in which both cameras show both wrists.
HANDS_IN_VIEW = slice(5, 52)


class Footage(NamedTuple):
    left: Path
    right: Path
    #: In metres, in the footage's own axes.
    rig: Rig

    @property
    def target(self):
        return f"{self.left},{self.right}"

    def calibration(self, folder, *, metadata=True):
        """Write the rig into `folder`. Without `metadata` it is as other tools leave it: units unstated."""
        path = Path(folder) / "calibration.toml"
        save_rig(path, self.rig, overwrite=True)
        if not metadata:
            path.write_text(path.read_text().partition("[metadata]")[0])
        return path

    def source(self, folder, **settings):
        """The stereo source, told to keep the footage's own axes."""
        kept = self._replace(rig=replace(self.rig, oriented=True))
        return stereo.open_source(
            self.target, stereo.Settings(calibration=kept.calibration(folder), **settings)
        )

    def track(self, folder, frames=None):
        """(frames, points, 3). Footage with a true calibration gives nothing but frames."""
        return Recording.of(islice(self.source(folder).read(), frames)).points


def images(path):
    capture = cv2.VideoCapture(str(path))
    while (image := capture.read()[1]) is not None:
        yield image


def lengths(points, inner, outer):
    return np.linalg.norm(points[:, outer] - points[:, inner], axis=2)


def variation(lengths):
    return np.nanstd(lengths, axis=0) / np.nanmean(lengths, axis=0)


def caliscope(shared, left=2, right=3):
    folder = shared / "camera" / "caliscope_hands"
    tables = tomllib.loads((folder / "camera_array.toml").read_text())["cameras"]

    def camera(number):
        table = tables[str(number)]
        arrays = (np.array(table[key]) for key in ("matrix", "distortions", "rotation", "translation"))
        return Camera(f"cam_{number}", tuple(table["size"]), *arrays)

    rig = Rig(camera(left), camera(right), oriented=False)
    return Footage(folder / f"cam_{left}.mp4", folder / f"cam_{right}.mp4", rig)


def pose2sim(shared, scene, left, right):
    """`scene` is "single" or "multi"."""
    folder = shared / "camera" / f"pose2sim_{scene}"
    root = ElementTree.parse(folder / "Calib.qca.txt")
    names = [f"cam{number:02}" for number in (left, right)]
    cameras = [_qualisys_camera(root.find(f".//camera[@serial='{name}']")) for name in names]
    return Footage(*(folder / f"{name}.mp4" for name in names), Rig(*cameras, oriented=False))


def _qualisys_camera(element):
    def numbers(tag, *keys):
        return np.array([float(element.find(tag).get(key)) for key in keys])

    fx, fy, cx, cy = numbers("intrinsic", "focalLengthU", "focalLengthV", "centerPointU", "centerPointV") / 64
    distortions = numbers(
        "intrinsic", "radialDistortion1", "radialDistortion2", "tangentalDistortion1", "tangentalDistortion2"
    )
    turn = numbers("transform", *(f"r{row}{column}" for row in "123" for column in "123")).reshape(3, 3)
    rotation = np.diag([1.0, -1.0, -1.0]) @ turn
    translation = -rotation @ numbers("transform", *"xyz") / 1000
    size = tuple(int(last) + 1 for last in numbers("fov_video", "right", "bottom"))
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    return Camera(element.get("serial"), size, matrix, distortions, rotation, translation)
