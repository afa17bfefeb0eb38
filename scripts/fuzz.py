"""Feed every parser and file reader damaged input, for longer than the tests do.

A target may accept its input or raise InputError. Anything else is a finding: another exception, a warning
from NumPy, a hang, or a number that is not finite where one must be. The first input for each kind of
finding is saved. A run is repeatable from its seed.
"""

import argparse
import json
import logging
import random
import re
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pympi import Eaf

from gestured.bundled_files import BUNDLED_CONFIG, BUNDLED_MODELS
from gestured.capture.camera.geometry.rig_file import load_rig
from gestured.capture.polhemus import records
from gestured.capture.polhemus.emulator.firmware import FIRMWARES, Measurement
from gestured.capture.polhemus.settings import Settings
from gestured.capture.polhemus.tracking import Tracking
from gestured.capture.remote.decoding import FrameDecoder
from gestured.capture.remote.live_check import LiveCheck
from gestured.errors import InputError
from gestured.model.file import load_models
from gestured.motion.body import POINTS
from gestured.motion.conventions import Conventions
from gestured.motion.labels_file import read_takes
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording, write_recording
from gestured.protocol import messages
from gestured.protocol.control import decode_request
from gestured.protocol.stamping import Stamper
from gestured.screen.calibration_file import load_screen
from gestured.service.config import load_config
from gestured.simulation import Person, perform
from gestured.spotting.events import Event
from gestured.spotting.recognizer import Recognizer

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))  # The tests' writers of other programs' formats make the seeds.

from tests.motion.exports import (  # noqa: E402
    MEDIAPIPE_POSE,
    bvh_text,
    cells,
    csv_text,
    markers,
    pose_landmarks,
    trc_text,
    write_c3d,
)

SAMPLES = ROOT / "tests/samples"
HANG_S = 10

TOKEN = re.compile(rb'-?\d+(?:\.\d+)?(?:e-?\d+)?|"[^"\n]*"|\[[^][]*\]|\w+')
NUMBER = re.compile(rb"-?\d+(?:\.\d+)?(?:e-?\d+)?")
EXTREMES = b"0 -1 1 2 31 1000 1e-320 1e-30 1e-6 1e5 1e8 1e30 -1e30 1e308 -1e308 1e999".split()
AWKWARD = [
    *EXTREMES,
    *(b"nan", b"NaN", b"inf", b"-Infinity", b"null", b"true", b"[]", b"{}", b'""', b"[[]]", b"1979-05-27"),
    *(b"9" * 30, b"9" * 5000, b"[" * 5000, b'"%s"' % (b"a" * 5000), b'"\\u0000"', b'"\\ud800"', b'"../x"'),
    *(b"", b"\0", b"\xff", b"\xef\xbb\xbf", b"\r", b"\n", b'"', b",", b";", b"1,5", "٣".encode()),
]
LABELS = b"file,subject,gesture,start,end,size_m\ntake.csv,p1,size,0.2,0.9,0.4\ntake.csv,p1,wave,1,1,\n"
ANNOTATIONS = [
    b"Observation id,Subject,Behavior,Start (s),Stop (s),Time offset (s)\no1,p1,size,0.2,0.9,0.0\n",
    b"Time,Subject,Behavior,Status\n0.2,p1,size,START\n0.9,p1,size,STOP\n1.0,p1,wave,POINT\n",
    b"arm\tp1\t00:00:00.200\t0.2\t00:00:00.900\t0.9\tsize\n"
    b"size_m\tp1\t00:00:00.200\t0.2\t00:00:00.900\t0.9\t0.4\n",
    b"Begin Time - msec\tEnd Time - msec\tarm\tsize_m\n200\t900\tsize\t0.4\n",
]
MAPPING = b'unit = 0.001\naxes = "-y,z,-x"\ntime_unit = 1\nrate = 30\n[points]\nhead = ["LFHD", "C7"]\n'
REQUESTS = [
    {"request": "status"},
    {"request": "enable", "gesture": "point", "on": False},
    {"request": "sensitivity", "value": 0.7},
    {"request": "source", "name": "perform", "arguments": {"gesture": "point"}},
]


class Target(NamedTuple):
    name: str
    seeds: list[bytes]
    feed: Callable[[bytes], object]


def mutated(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice([1, 1, 1, 2, 3, 8])):
        # Half of the changes fall near the top, where a file's structure is declared.
        start = chance.randint(0, min(len(data), chance.choice([600, len(data)])))
        end = min(len(data), start + chance.choice([1, 1, 2, 8, 60, 1000]))
        kind = chance.randrange(12)
        if kind > 7 and (number := NUMBER.search(data, start)):  # still well formed, so it gets further
            (start, end), new = number.span(), chance.choice(EXTREMES)
        elif kind < 4 and (token := TOKEN.search(data, start)):
            (start, end), new = token.span(), chance.choice(AWKWARD)
        elif kind == 4:
            new = chance.randbytes(end - start)
        elif kind == 5:
            new = data[start:end] * chance.choice([0, 2, 50])
        elif kind == 6:
            new = data[chance.randint(0, len(data)) :][: end - start]
        else:
            end, new = len(data), b""
        data = data[:start] + new + data[end:]
    return data


def track(layout: records.Layout, data: bytes) -> None:
    parser, tracking = records.Parser(layout), Tracking(Settings(), frozenset({1, 2}))
    for at in range(0, len(data), 50):
        for frame in tracking.frames(parser.feed(data[at : at + 50]), at / 5000):
            assert np.isfinite(frame.t) and not np.isinf(frame.points).any()


def tracker_targets() -> Iterator[Target]:
    for name, model, set_up, layout in [
        ("fastrak-ascii", "fastrak", b"F", records.FASTRAK_ASCII),
        ("fastrak-binary", "fastrak", b"f", records.FASTRAK_BINARY),
        ("patriot-ascii", "patriot", b"F0\r", records.PATRIOT_ASCII),
        ("liberty-binary", "liberty", b"F1\rO2,2,1\r", records.PATRIOT_BINARY),
    ]:
        firmware = FIRMWARES[model]()
        firmware.sensors = {1: Measurement((0.6, -0.3, -0.2)), 2: Measurement((0.7, 0.2, 0.1))}
        yield Target(name, [firmware.receive(set_up + b"P" * 10)], partial(track, layout))


def publish(events: list[Event]) -> None:
    """The messages refuse a number that is not finite."""
    stamper = Stamper("fuzz")
    for event in events:
        messages.encode(stamper.event(event))


def landmark_tables(take: Recording) -> Iterator[bytes]:
    frames = list(zip(take.t.round(3), pose_landmarks(take), strict=True))
    header = ["time", *(f"{name}_{axis}" for name in MEDIAPIPE_POSE for axis in "xyzv")]
    yield csv_text(header, ([t, *cells(pose)] for t, pose in frames)).encode()
    rows = ([t, "pose", number, *cells(point)] for t, pose in frames for number, point in enumerate(pose))
    yield csv_text(["time", "type", "landmark", *"xyzv"], rows).encode()


def file_targets(folder: Path, take: Recording, recognizer: Recognizer) -> Iterator[Target]:
    def through(name: str, read: Callable[[Path], object]) -> Callable[[bytes], object]:
        def feed(data: bytes) -> object:
            (folder / name).write_bytes(data)
            return read(folder / name)

        return feed

    def samples(root: Path, pattern: str) -> list[bytes]:
        return [path.read_bytes() for path in sorted(root.rglob(pattern))]

    def detect(path: Path) -> None:
        publish(recognizer.lose() + recognizer.push_recording(read_recording(path)))

    def use_model(path: Path) -> None:
        publish(Recognizer(load_models(path.parent)).push_recording(take))

    (folder / "models").mkdir()
    write_recording(folder / "take.csv", take)
    clean = (folder / "take.csv").read_bytes()
    yield Target("recording", [clean, clean[:1500], clean.replace(b",", b";")], through("fuzzed.csv", detect))
    yield Target("labels", [LABELS], through("labels.csv", read_takes))
    short = take.between(1.5, 1.8)
    write_c3d(folder / "clean.c3d", short.t, markers(short))
    yield Target("trc", [trc_text(short.t, markers(short)).encode()], through("fuzzed.trc", detect))
    yield Target("c3d", [(folder / "clean.c3d").read_bytes()], through("fuzzed.c3d", detect))
    yield Target("bvh", [bvh_text(short).encode()], through("fuzzed.bvh", detect))
    yield Target("landmarks", list(landmark_tables(short)), through("fuzzed.csv", detect))
    yield Target("annotations", ANNOTATIONS, through("take.txt", read_takes))
    document = Eaf()
    document.add_annotation("default", 200, 900, "size")
    document.to_file(folder / "take.eaf")
    yield Target("eaf", [(folder / "take.eaf").read_bytes()], through("take.eaf", read_takes))
    (folder / "mapped.trc").write_text(trc_text(short.t, markers(short)))
    yield Target(
        "mapping", [MAPPING], through("mapped.mapping.toml", lambda _: detect(folder / "mapped.trc"))
    )
    yield Target("model", samples(BUNDLED_MODELS, "*.json"), through("models/fuzzed.json", use_model))
    # Without the comments, and with the examples in them switched on, changes fall on settings.
    configurations = [
        re.sub(rb"(?m)^#.*\n", b"", variant)
        for text in samples(BUNDLED_CONFIG, "*.toml")
        for variant in (text, re.sub(rb"(?m)^# ?(\w+ = |\[)", rb"\1", text))
    ]
    yield Target("configuration", configurations, through("fuzzed.toml", load_config))
    yield Target("calibration", samples(SAMPLES, "calibration*.toml"), through("rig.toml", load_rig))
    yield Target("screen", samples(SAMPLES, "screen*.json"), through("screen.json", load_screen))


def message_targets(take: Recording, recognizer: Recognizer) -> Iterator[Target]:
    def decode(data: bytes) -> None:
        body = messages.encode(messages.decode(data.split(b" ", 1)))[1]
        json.loads(body, parse_constant=lambda constant: 1 / 0)

    def recognise(data: bytes) -> None:
        decoder, check = FrameDecoder(), LiveCheck(Conventions())
        publish(recognizer.lose())
        for line in data.splitlines():
            with suppress(InputError):
                for frame in check.push(decoder.decode(line, 0.0), 0.0):
                    publish(recognizer.push(frame))

    stamper = Stamper("fuzz")
    stamped = [stamper.event(event) for event in recognizer.lose() + recognizer.push_recording(take)]
    one_of_each = {message.family: b" ".join(messages.encode(message)) for message in stamped}
    frames = [
        json.dumps({"t": t, "points": dict(zip(POINTS, points.round(3).tolist(), strict=True))}).encode()
        for t, points, _ in take
    ]
    yield Target("message", list(one_of_each.values()), decode)
    yield Target("request", [json.dumps(request).encode() for request in REQUESTS], decode_request)
    yield Target("zmq-frames", [frames[0], b"\n".join(frames)], recognise)


class Hang(Exception):
    """Not a TimeoutError, which a file reader would report as bad input."""


def hang(*_: object) -> None:
    raise Hang(f"no answer in {HANG_S} s")


def fuzz(target: Target, chance: random.Random, duration_s: float, out: Path) -> int:
    """Returns the number of kinds of finding."""
    found: set[tuple[str, str]] = set()
    runs = accepted = 0
    deadline = time.process_time() + duration_s
    while time.process_time() < deadline:
        data = mutated(chance.choice(target.seeds), chance)
        runs += 1
        signal.setitimer(signal.ITIMER_PROF, HANG_S)
        try:
            target.feed(data)
            accepted += 1
        except InputError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            if (kind := (type(error).__name__, f"{ours.filename}:{ours.lineno}")) not in found:
                found.add(kind)
                saved = out / f"{target.name}-{len(found)}"
                saved.write_bytes(data)
                print(f"{saved}: {kind[0]} at {kind[1]}: {error!s:.200}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{target.name}: {runs} inputs, {accepted} accepted, {len(found)} kinds of finding", flush=True)
    return len(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="by default, all")
    parser.add_argument("--seconds", type=float, default=20, help="of CPU time for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"), help="where findings are saved")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    take = perform(0, 4, gestures=["point"], person=Person()).recording
    recognizer = Recognizer(load_models())
    logging.disable(logging.WARNING)
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGPROF, hang)
    with tempfile.TemporaryDirectory() as folder:
        targets = [
            *tracker_targets(),
            *file_targets(Path(folder), take, recognizer),
            *message_targets(take, recognizer),
        ]
        if unknown := set(options.targets) - {target.name for target in targets}:
            parser.error(f"no target {unknown.pop()}; there are {', '.join(t.name for t in targets)}")
        chosen = [target for target in targets if target.name in options.targets or not options.targets]
        findings = [
            fuzz(target, random.Random(options.seed), options.seconds, options.out) for target in chosen
        ]
    sys.exit(1 if any(findings) else 0)


if __name__ == "__main__":
    main()
