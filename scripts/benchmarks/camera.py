"""Cameras

Milliseconds of CPU for a frame, beside stock MediaPipe Pose-lite and Hands-lite on the same real footage,
decoding included. Stereo falls short of 3× wherever somebody moves, and [cameras.md](cameras.md#speed) says
why.
"""

import itertools
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from gestured.capture.camera.networks import FOLDER_VARIABLE
from gestured.capture.camera.people.pose import WRISTS
from gestured.capture.source import Source
from gestured.capture.sources import webcam
from gestured.motion.body import BODY_POINTS, Frame
from tests.capture.camera import stock
from tests.capture.camera.footage import Footage, caliscope, images, pose2sim
from tests.capture.camera.studio import write_video

from ._commands import output_of
from ._footage import empty_room, signs
from ._measuring import Row, cpu, once_s, print_table

SIGNS = ("book", "night", "sister")
#: The two take turns this often, so that a change in the machine's load reaches both alike.
TURN_FRAMES = 25
#: A release that carries the hand networks. uv gives it an environment of its own.
STOCK_HANDS = "mediapipe==0.10.21"


def run(reference: Path, folder: Path) -> None:
    costs = "Stock | Ours | Ratio | Target"
    print_table(
        f"`hands = false`, beside Pose | {costs} | Wrists from stock's (target 15 mm)",
        without_hands(reference, folder),
    )
    print_table(
        f"With hands, beside Pose and Hands | {costs} | Frames with fingers: stock, ours",
        with_hands(reference, folder),
    )


def without_hands(reference: Path, folder: Path) -> Iterator[Row]:
    beam = pose2sim(reference, "single", 1, 4)
    yield stereo_row("Stereo, caliscope 2+3: 720p MPEG-4, 6 fps", caliscope(reference), folder)
    yield stereo_row("Stereo, pose2sim 01+04: 1080p H.264, 60 fps", beam, folder)
    yield stereo_row("The same as webcams send it: 720p MJPEG, 30 fps", as_from_webcams(beam, folder), folder)
    left = write_video(folder / "left.avi", empty_room(reference) * 20)
    room = Footage(left, Path(shutil.copy(left, folder / "right.avi")), caliscope(reference).rig)
    yield stereo_row("Stereo, an empty, still room: 720p MJPEG", room, folder, "10×")
    videos = [reference / "camera" / "intel_asl" / f"{sign}.mkv" for sign in SIGNS]
    costs = [race(one_webcam(video, hands=False).read(), [video])[:2] for video in videos]
    yield row("One webcam, three signs: 480p H.264, 30 fps", *np.mean(costs, axis=0), "", "")


def with_hands(reference: Path, folder: Path) -> Iterator[Row]:
    clips, pair = signs(reference)[::2], caliscope(reference)
    takes = ((one_webcam(clip), [clip]) for clip in clips)
    yield hands_row("One webcam, every second clip of `intel_asl`", reference, takes)
    yield hands_row("Stereo, caliscope 2+3", reference, [(pair.source(folder), [pair.left, pair.right])])
    video = hands_down(clips[0], folder)
    stock_ms, ours_ms, _, points = race(one_webcam(video).read(), [video])
    fingers = f"–, {has_fingers(points).mean():.0%}"
    yield row("One webcam, no hand raised, beside Pose alone", stock_ms, ours_ms, "2.2×", fingers)


def one_webcam(video: Path, *, hands: bool = True) -> Source:
    return webcam.open_source(str(video), webcam.Settings(hands=hands))


def has_fingers(points: np.ndarray) -> np.ndarray:
    return np.isfinite(points[:, len(BODY_POINTS) :]).any(axis=(1, 2))


def stereo_row(name: str, footage: Footage, folder: Path, target: str = "3×") -> Row:
    readings = footage.source(folder, hands=False).read()
    stock_ms, ours_ms, pixels, points = race(readings, [footage.left, footage.right])
    theirs = [footage.rig.triangulate(*views).points for views in pixels]
    distances = np.linalg.norm(points[:, WRISTS] - theirs, axis=2)
    apart = f"{1000 * np.nanmedian(distances):.1f} mm" if np.isfinite(distances).any() else ""
    return row(name, stock_ms, ours_ms, target, apart)


def hands_row(name: str, reference: Path, takes: Iterable[tuple[Source, list[Path]]]) -> Row:
    """Stock reads each take's videos just before we do."""
    totals, frames = np.zeros(4), 0
    for source, videos in takes:
        theirs = np.array([stock_hands(reference, video) for video in videos])
        began = cpu()
        points = np.array([each.points for each in source.read() if isinstance(each, Frame)])
        ours_ms, count = 1000 * (cpu() - began), len(points)
        totals += count * theirs[:, 0].sum(), ours_ms, count * theirs[:, 1].mean(), has_fingers(points).sum()
        frames += count
    stock_ms, ours_ms, stock_share, our_share = totals / frames
    return row(name, stock_ms, ours_ms, "3×, goal 5×", f"{stock_share:.0%}, {our_share:.0%}")


def stock_hands(reference: Path, video: Path) -> tuple[float, float]:
    """Milliseconds per frame for stock Pose and Hands, and the share of frames with a hand."""
    script = [reference / "camera" / "stock_hands.py", os.environ[FOLDER_VARIABLE], video]
    environment = ["--no-project", "--isolated", "--python", sys.executable, "--with", STOCK_HANDS]
    printed = output_of(sys.executable, "-m", "uv", "run", *environment, "python", *script)
    result = json.loads(printed.splitlines()[-1])
    return result["cpu_ms_per_frame"], result["share_with_a_hand"]


def row(name: str, stock_ms: float, ours_ms: float, target: str, other: str) -> Row:
    return name, f"{stock_ms:.1f}", f"{ours_ms:.1f}", f"{stock_ms / ours_ms:.1f}×", target, other


def race(readings: Iterator, videos: list[Path]) -> tuple[float, float, np.ndarray, np.ndarray]:
    """Milliseconds per frame for stock and for us, stock's wrists in each view, and our points."""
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
                seconds[index] += once_s(cpu, results[index].extend, itertools.islice(runner, TURN_FRAMES))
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


def hands_down(sign: Path, folder: Path) -> Path:
    """The moment before a sign begins, played back and forth for five seconds."""
    before = list(itertools.islice(images(sign), 5))
    return write_video(folder / "hands-down.avi", (before + before[::-1]) * 15)
