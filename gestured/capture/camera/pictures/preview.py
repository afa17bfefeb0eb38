"""Small pictures for aiming the cameras. This is the only way in which a picture leaves the process."""

import base64
from collections.abc import Sequence

import cv2

from gestured.capture.camera.people.pose import VISIBLE, Pose
from gestured.capture.camera.pictures.picture import Picture
from gestured.capture.source import Note
from gestured.motion.body import BODY_POINTS

PREVIEW_EVERY_S = 0.2
_SIDE_PX = 320
_QUALITY = 60


def preview(pictures: Sequence[Picture], poses: Sequence[Pose]) -> Note:
    """Each view as a JPEG in base64, with the points seen in it as fractions of its width and height."""
    points = [_points(pose, picture) for pose, picture in zip(poses, pictures, strict=False)]
    return Note("preview", {"images": [_jpeg(picture) for picture in pictures], "points": points})


def _jpeg(picture: Picture) -> str:
    _, data = cv2.imencode(".jpg", picture.thumbnail(_SIDE_PX), [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])
    return base64.b64encode(data.tobytes()).decode()


def _points(pose: Pose, picture: Picture) -> dict[str, list[float]]:
    fractions = (pose.pixels / picture.size).round(3).tolist()
    return {name: fractions[row] for row, name in enumerate(BODY_POINTS) if pose.visibility[row] > VISIBLE}
