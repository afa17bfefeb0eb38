"""The camera sources beside stock MediaPipe Pose-lite, in CPU time of the whole process.

Both read the same videos on one thread. From the checkout: `python -m scripts.benchmarks.camera SHARED`.
"""

import itertools
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from gestured.capture.camera.networks import FOLDER_VARIABLE
from gestured.capture.camera.pose import ELBOWS, INDEXES, WRISTS
from gestured.capture.source import open_source
from gestured.motion.body import Frame
from tests.capture.camera.footage import (
    HANDS_IN_VIEW,
    Footage,
    caliscope,
    images,
    lengths,
    pose2sim,
    variation,
)
from tests.capture.camera.studio import write_video

SIGNS = ("book", "night", "sister")
#: The two take turns this often, so that a change in the machine's load reaches both alike.
TURN_FRAMES = 25


def run(shared: Path | None) -> None:
    if shared is None or find_spec("mediapipe") is None:
        print("The camera benchmark needs the shared footage and MediaPipe.")
        return
    os.environ.setdefault(FOLDER_VARIABLE, str(shared / "camera" / "models"))
    cv2.setNumThreads(1)
    print("| Footage | Stock, ms | Ours, ms | Ratio | Target | Wrists from stock (at most 15 mm) |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hands = stereo_row("caliscope 2+3: 720p MPEG-4, 6 fps", caliscope(shared), folder)
        beam = pose2sim(shared, "single", 1, 4)
        stereo_row("pose2sim 01+04: 1080p H.264, 60 fps", beam, folder)
        stereo_row("The same as webcams send it: 720p MJPEG, 30 fps", as_from_webcams(beam, folder), folder)
        for codec, label in (("MJPG", "MJPEG"), ("mp4v", "MPEG-4")):
            stereo_row(
                f"An empty, still room: 720p {label}", empty_room(shared, folder, codec), folder, target=10
            )
    videos = [shared / "camera" / "intel_asl" / f"{sign}.mkv" for sign in SIGNS]
    costs = [race(open_source(f"webcam:{video}").read(), [video])[:2] for video in videos]
    row("One webcam, three signs: 480p H.264, 30 fps", *np.mean(costs, axis=0), "", "")
    print_accuracy(hands[HANDS_IN_VIEW])


def stereo_row(name: str, footage: Footage, folder: Path, target: int = 3) -> np.ndarray:
    stock_ms, ours_ms, pixels, points = race(footage.source(folder).read(), [footage.left, footage.right])
    theirs = [footage.rig.triangulate(*views).points for views in pixels]
    distances = np.linalg.norm(points[:, WRISTS] - theirs, axis=2)
    apart = f"{1000 * np.nanmedian(distances):.1f} mm" if np.isfinite(distances).any() else ""
    row(name, stock_ms, ours_ms, "10×" if target == 10 else "2×, goal 3×", apart)
    return points


def row(name: str, stock_ms: float, ours_ms: float, target: str, apart: str) -> None:
    print(
        f"| {name} | {stock_ms:.1f} | {ours_ms:.2f} | {stock_ms / ours_ms:.1f}× | {target} | {apart} |",
        flush=True,
    )


def race(readings: Iterator, videos: list[Path]) -> tuple[float, float, np.ndarray, np.ndarray]:
    """Milliseconds per frame for stock and for us, stock's wrists in each view, and our points."""
    from tests.capture.camera import stock

    with ExitStack() as stack:
        views = [
            stock.wrists_px(stack.enter_context(stock.landmarker(stock.bundle())), path) for path in videos
        ]
        runners = zip(*views, strict=True), (each.points for each in readings if isinstance(each, Frame))
        results, seconds = ([], []), np.zeros(2)
        frames = -1
        while frames < len(results[0]):
            frames = len(results[0])
            for index, runner in enumerate(runners):
                began = time.process_time()
                results[index].extend(itertools.islice(runner, TURN_FRAMES))
                seconds[index] += time.process_time() - began
    return *(1000 * seconds / frames), *map(np.array, results)


def as_from_webcams(footage: Footage, folder: Path) -> Footage:
    paths = []
    for path in (footage.left, footage.right):
        halved = itertools.islice(images(path), 0, None, 2)
        small = (
            cv2.resize(image, None, fx=2 / 3, fy=2 / 3, interpolation=cv2.INTER_AREA) for image in halved
        )
        paths.append(write_video(folder / f"{path.stem}.avi", small))
    left, right = (camera.at_size((725, 1280)) for camera in footage.rig.cameras)
    return Footage(*paths, replace(footage.rig, left=left, right=right))


def empty_room(shared: Path, folder: Path, codec: str) -> Footage:
    """The corner of a real room, with a sensor's noise added to each of 150 pictures."""
    footage = caliscope(shared)
    corner = cv2.resize(next(images(footage.left))[100:415, :560], (1280, 720))
    noises = np.random.default_rng(0).integers(0, 6, (7, *corner.shape), np.uint8)
    noisy = (cv2.add(corner, noise) for noise in itertools.islice(itertools.cycle(noises), 150))
    left = write_video(folder / f"left-{codec}.avi", noisy, codec=codec)
    return Footage(left, Path(shutil.copy(left, folder / f"right-{codec}.avi")), footage.rig)


def print_accuracy(points: np.ndarray) -> None:
    print("\n| caliscope 2+3 | Both found | Length from the joint before varies by (left, right) | Target |")
    print("|---|---|---|---|")
    for name, inner, outer, target in (
        ("Wrists", ELBOWS, WRISTS, "95%, 5%"),
        ("Index fingers", WRISTS, INDEXES, ""),
    ):
        found = np.isfinite(points[:, outer]).all(axis=(1, 2)).mean()
        left, right = variation(lengths(points, inner, outer))
        print(f"| {name} | {found:.0%} | {left:.1%}, {right:.1%} | {target} |")


if __name__ == "__main__":
    run(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
