"""The cameras on real footage: small hands, turned cameras, changes of shape, bystanders and stereo."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.single_space import SingleSpace
from gestured.capture.camera.hands import view as hand_view
from gestured.capture.camera.hands.geometry import bone_lengths
from gestured.capture.camera.hands.hand import HandEstimator
from gestured.capture.camera.hands.tracker import Hands, hand_length_px
from gestured.capture.camera.networks import HAND_LANDMARKS, read_network
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.pose import ELBOWS, HEAD, SHOULDERS, WRISTS
from gestured.capture.camera.pictures.picture import Image, Picture
from gestured.capture.files.tracking import track
from gestured.jit import realtime_kernel
from gestured.motion.body import HAND, SIDES
from gestured.motion.recording import Recording
from gestured.motion.shapes import SHAPES, WORK, shape_probabilities
from gestured.support.arrays import Floats
from tests.capture.camera.footage import HANDS_IN_VIEW, caliscope, images, lengths, pose2sim, variation
from tests.capture.camera.studio import write_video

from .bench import Bench, Row, json_lines, run
from .wording import share

_HAND_LENGTHS_PX = (20, 28, 35, 45, 60)
#: About what a webcam sends.
_JPEG_QUALITY = 80
#: A shape counts as shown if this many pictures in a row have it.
_HELD_PICTURES = 6


class _Webcam:
    """Shows each picture to a new `webcam:` source as the first of a video, without loading networks anew."""

    def __init__(self) -> None:
        self._pose, self._hand = PoseEstimator(), HandEstimator(read_network(HAND_LANDMARKS))

    def see(self, image: Image) -> Floats:
        space = SingleSpace(65)
        self.follower = Follower(self._pose, space, Hands(self._hand, space, 1))
        return self.follower.see([Picture.of(0, image)]).points


def small_hands(bench: Bench) -> Iterator[Row]:
    webcam, read = _Webcam(), {length_px: [] for length_px in _HAND_LENGTHS_PX}
    for shape, image in _stills(bench):
        webcam.see(image)
        if sighting := webcam.follower.sighting:
            for length_px, results in read.items():
                scale = length_px / hand_length_px(sighting.poses[0])
                small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
                found = _shapes(webcam.see(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)))
                results.append((found == {shape}, bool(found - {shape})))
    for length_px, results in read.items():
        right, wrong = zip(*results, strict=True)
        work = f"`hand_stills`, shrunk to a hand of {length_px} pixels: right; another shape"
        yield Row(work, f"{share(right)}; {share(wrong)}")


def turned(bench: Bench) -> Iterator[Row]:
    clips = [*_signs(bench), *sorted((bench.data / "utd_video").glob("*_1.mp4"))]
    pictures = [*(image for _, image in _stills(bench)), *(next(images(clip)) for clip in clips)]
    webcam = _Webcam()
    for quarters in range(4):
        bodies = (webcam.see(np.ascontiguousarray(np.rot90(image, quarters))) for image in pictures)
        work = f"Photographs and first pictures of videos, turned by {90 * quarters}°: an upright body"
        yield Row(work, share([_is_upright(body) for body in bodies]))


def changes(bench: Bench) -> Iterator[Row]:
    """A shape begins on the first picture in which the hand network, run on every one, shows it."""
    clips, delays_s = _signs(bench), []
    published = json_lines(run("detect", *clips, "--topic", "hand"))
    for clip in clips:
        with patch.multiple(hand_view, _REST_S=0, _LONGEST_S=0, _RETRY_S=0):
            reference = Recording.joined(track(clip))
        for side, arm in enumerate(SIDES):
            own = [change for change in published if (change["file"], change["arm"]) == (str(clip), arm)]
            for shape, start, end in _holds(reference, side):
                if [None, *(change["shape"] for change in own if change["t"] < start)][-1] != shape:
                    times = (change["t"] for change in own if change["shape"] == shape)
                    delays_s.append(next((t - start for t in times if start <= t <= end), np.inf))
    in_time = share([delay_s <= 0.12 for delay_s in delays_s])
    measured = f"{1000 * np.median(delays_s):.0f} ms; {in_time}"
    yield Row("`intel_asl`: median delay of a new shape; those within 120 ms", measured, target="120 ms")


def bystander(bench: Bench) -> Iterator[Row]:
    """Each visitor's first swipes and wave, with the next person pasted in, nearer and motionless."""
    folder = bench.data / "utd_video"
    people = sorted({path.name.partition("_")[0] for path in folder.glob("*.mp4")})
    videos: dict[str, list[Path]] = {"alone": [], "beside": []}
    for visitor, other in itertools.pairwise([*people, people[0]]):
        statue = cv2.resize(next(images(folder / f"{other}_wave_1.mp4"))[90:, 200:460], (320, 480))
        for action in ("swipe_left", "swipe_right", "wave"):
            clip = [image[:, 120:520] for image in images(folder / f"{visitor}_{action}_1.mp4")]
            for name, beside in (("alone", np.full_like(statue, 128)), ("beside", statue)):
                path = bench.scratch / f"{name}-{visitor}-{action}.avi"
                pictures = (np.hstack([beside, image]) for image in [*clip[:1] * 8, *clip, *clip[-1:] * 8])
                videos[name].append(write_video(path, pictures, fps=15))
    found = {}
    for name, paths in videos.items():
        fired = {
            (each["file"], each["gesture"])
            for each in json_lines(run("detect", *paths, *bench.bundled_options))
        }
        found[name] = share([(str(path), path.stem.rpartition("-")[2]) in fired for path in paths])
    yield Row(
        "`utd_video`: gestures found beside a nearer bystander", found["beside"], f"alone {found['alone']}"
    )


def stereo(bench: Bench) -> Iterator[Row]:
    points = pose2sim(bench.data.parent, "single", 1, 2).track(bench.scratch)
    forearms = np.isfinite(points[:, ELBOWS + WRISTS]).all(axis=(1, 2))
    yield Row("`pose2sim_single` 01+02: both forearms found", share(forearms), target="95%")
    points = caliscope(bench.data.parent).track(bench.scratch)[HANDS_IN_VIEW]
    left, right = variation(lengths(points, ELBOWS, WRISTS))
    yield Row("`caliscope_hands` 2+3: forearms vary in length by", f"{left:.1%}, {right:.1%}", target="5%")
    bones = np.array([variation(bone_lengths(points[:, rows])) for rows in HAND.values()])
    measured = f"{np.median(bones):.1%}; {bones.max():.1%}"
    yield Row("`caliscope_hands` 2+3: the median finger bone, and the worst, vary by", measured, target="10%")


def _stills(bench: Bench) -> Iterator[tuple[str, Image]]:
    """The photographs of our shapes that had no part in choosing their limits."""
    for shape in SHAPES:
        for path in sorted((bench.data / "hand_stills").glob(f"{shape}_[0-9]*.jpg"))[1::2]:
            yield shape, cv2.imread(str(path))


def _signs(bench: Bench) -> Sequence[Path]:
    return sorted((bench.data.parent / "camera" / "intel_asl").glob("*.mkv"))


@realtime_kernel
def _probabilities(points: Floats, side: int, work: Floats, out: Floats) -> bool:
    return shape_probabilities(points, side, work, out)


def _shape(points: Floats, side: int) -> str:
    likely = np.zeros(len(SHAPES))
    return SHAPES[likely.argmax()] if _probabilities(points, side, np.zeros(WORK), likely) else "none"


def _shapes(points: Floats) -> set[str]:
    return {_shape(points, side) for side in range(len(SIDES))} - {"none"}


def _holds(recording: Recording, side: int) -> Iterable[tuple[str, float, float]]:
    shown = zip((_shape(points, side) for points in recording.points), recording.t, strict=True)
    for shape, group in itertools.groupby(shown, key=lambda each: each[0]):
        times = [t for _, t in group]
        if shape != "none" and len(times) >= _HELD_PICTURES:
            yield shape, times[0] - 1e-3, times[-1] + 1e-3


def _is_upright(points: Floats) -> bool:
    left, right = points[SHOULDERS]
    x, y, _ = points[HEAD] - (left + right) / 2
    return bool(y > abs(x) and right[0] > left[0])
