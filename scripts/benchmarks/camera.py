"""The camera sources beside stock MediaPipe Pose-lite and Hands-lite, in CPU time of the whole process.

Both read the same videos. From the checkout: `python -m scripts.benchmarks.camera SHARED`.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from gestured.capture.camera.networks import FOLDER_VARIABLE
from gestured.capture.camera.people.pose import WRISTS
from gestured.capture.source import Source
from gestured.capture.sources import webcam
from gestured.motion.body import BODY_POINTS, Frame
from tests.capture.camera.footage import Footage, caliscope, images, pose2sim
from tests.capture.camera.studio import write_video

SIGNS = ("book", "night", "sister")
#: The two take turns this often, so that a change in the machine's load reaches both alike.
TURN_FRAMES = 25
#: A release that carries the hand networks. uv gives it an environment of its own.
STOCK_HANDS = "mediapipe==0.10.21"


def run(shared: Path | None) -> None:
    if shared is None or find_spec("mediapipe") is None:
        print("The camera benchmark needs the shared footage and MediaPipe.")
        return
    os.environ.setdefault(FOLDER_VARIABLE, str(shared / "camera" / "models"))
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        print_without_hands(shared, Path(name))
        print_with_hands(shared, Path(name))


def print_without_hands(shared: Path, folder: Path) -> None:
    print(
        "| `hands = false` | Stock Pose, ms | Ours, ms | Ratio | Target | Wrists from stock (at most 15 mm) |"
    )
    print("|---|---|---|---|---|---|")
    beam = pose2sim(shared, "single", 1, 4)
    stereo_row("caliscope 2+3: 720p MPEG-4, 6 fps", caliscope(shared), folder)
    stereo_row("pose2sim 01+04: 1080p H.264, 60 fps", beam, folder)
    stereo_row("The same as webcams send it: 720p MJPEG, 30 fps", as_from_webcams(beam, folder), folder)
    for codec, label in (("MJPG", "MJPEG"), ("mp4v", "MPEG-4")):
        stereo_row(f"An empty, still room: 720p {label}", empty_room(shared, folder, codec), folder, "10×")
    videos = [shared / "camera" / "intel_asl" / f"{sign}.mkv" for sign in SIGNS]
    costs = [race(one_webcam(video, hands=False).read(), [video])[:2] for video in videos]
    row("One webcam, three signs: 480p H.264, 30 fps", *np.mean(costs, axis=0), "", "")


def print_with_hands(shared: Path, folder: Path) -> None:
    print(
        "\n| `hands = true` | Stock, ms | Ours, ms | Ratio | Target | Frames with fingers, stock and ours |"
    )
    print("|---|---|---|---|---|---|")
    signs = sorted((shared / "camera" / "intel_asl").glob("*.mkv"))
    hands_row("One webcam, `intel_asl`", shared, ((one_webcam(sign), [sign]) for sign in signs))
    pair = caliscope(shared)
    hands_row("caliscope 2+3", shared, [(pair.source(folder), [pair.left, pair.right])])
    video = hands_down(signs[0], folder)
    stock_ms, ours_ms, _, points = race(one_webcam(video).read(), [video])
    row(
        "No hand raised, beside Pose alone", stock_ms, ours_ms, "2.2×", f"–, {has_fingers(points).mean():.0%}"
    )


def one_webcam(video: Path, *, hands: bool = True) -> Source:
    return webcam.open_source(str(video), webcam.Settings(hands=hands))


def has_fingers(points: np.ndarray) -> np.ndarray:
    return np.isfinite(points[:, len(BODY_POINTS) :]).any(axis=(1, 2))


def stereo_row(name: str, footage: Footage, folder: Path, target: str = "3×") -> None:
    readings = footage.source(folder, hands=False).read()
    stock_ms, ours_ms, pixels, points = race(readings, [footage.left, footage.right])
    theirs = [footage.rig.triangulate(*views).points for views in pixels]
    distances = np.linalg.norm(points[:, WRISTS] - theirs, axis=2)
    apart = f"{1000 * np.nanmedian(distances):.1f} mm" if np.isfinite(distances).any() else ""
    row(name, stock_ms, ours_ms, target, apart)


def hands_row(name: str, shared: Path, takes: Iterable[tuple[Source, list[Path]]]) -> None:
    """Stock reads each take's videos just before we do."""
    totals, frames = np.zeros(4), 0
    for source, videos in takes:
        stock = np.array([stock_hands(shared, video) for video in videos])
        began = time.process_time()
        points = np.array([each.points for each in source.read() if isinstance(each, Frame)])
        ours_ms, count = 1000 * (time.process_time() - began), len(points)
        totals += count * stock[:, 0].sum(), ours_ms, count * stock[:, 1].mean(), has_fingers(points).sum()
        frames += count
    stock_ms, ours_ms, stock_share, our_share = totals / frames
    row(name, stock_ms, ours_ms, "3×, goal 5×", f"{stock_share:.0%}, {our_share:.0%}")


def stock_hands(shared: Path, video: Path) -> tuple[float, float]:
    """Milliseconds per frame for stock Pose and Hands, and the share of frames with a hand."""
    script = [shared / "camera" / "stock_hands.py", os.environ[FOLDER_VARIABLE], video]
    environment = ["--no-project", "--isolated", "--python", sys.executable, "--with", STOCK_HANDS]
    command = [sys.executable, "-m", "uv", "run", *environment, "python", *script]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"stock MediaPipe Hands did not run:\n{done.stderr[-2000:]}")
    result = json.loads(done.stdout.splitlines()[-1])
    return result["cpu_ms_per_frame"], result["share_with_a_hand"]


def row(name: str, stock_ms: float, ours_ms: float, target: str, other: str) -> None:
    print(
        f"| {name} | {stock_ms:.1f} | {ours_ms:.2f} | {stock_ms / ours_ms:.1f}× | {target} | {other} |",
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


def hands_down(sign: Path, folder: Path) -> Path:
    """The moment before a sign begins, played back and forth for five seconds."""
    before = list(itertools.islice(images(sign), 5))
    return write_video(folder / "hands-down.avi", (before + before[::-1]) * 15)


if __name__ == "__main__":
    run(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
