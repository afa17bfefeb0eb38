"""Real pictures for the benchmarks of cameras."""

from pathlib import Path

import cv2
import numpy as np

from gestured.capture.camera.pictures.picture import Image
from tests.capture.camera.footage import caliscope, images


def signs(reference: Path) -> list[Path]:
    return sorted((reference / "camera" / "intel_asl").glob("*.mkv"))


def empty_room(reference: Path) -> list[Image]:
    """A few 720p pictures of the corner of a real room, each with a sensor's noise added."""
    corner = cv2.resize(next(images(caliscope(reference).left))[100:415, :560], (1280, 720))
    noises = np.random.default_rng(0).integers(0, 6, (7, *corner.shape), np.uint8)
    return [cv2.add(corner, noise) for noise in noises]
