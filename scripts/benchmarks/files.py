"""Videos, other formats, labelling and teaching

Wall time, through the commands. The videos are 16 of `utd_video`. The other formats hold ten minutes of the
same movement. `label` is asked over HTTP, as its page asks.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np

from gestured.motion.body import BODY_POINTS
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.simulation import Person, perform
from tests.motion import exports

from ._commands import GESTURED, gestured, running, running_daemon, stored
from ._measuring import Row, best_s, cpu, once_s, print_table, wall

VIDEOS, MINUTES = 16, 10


def run(reference: Path, folder: Path) -> None:
    clips = sorted((reference / "data" / "utd_video").glob("*_1.mp4"))[:VIDEOS]
    rows = [*formats(folder), *videos(clips), *labelling(folder, clips[0]), teaching(folder)]
    print_table("Work | Measured | Which is | Target", rows)


def videos(clips: list[Path]) -> Iterator[Row]:
    began_s = cpu()
    first_s = once_s(wall, gestured, "detect", *clips)
    cores = f"{(cpu() - began_s) / first_s:.1f} cores busy"
    yield f"`detect`, {len(clips)} videos", f"{first_s:.1f} s", cores, "Every core"
    again_s = best_s(wall, gestured, "detect", *clips)
    yield "The same again", f"{again_s:.2f} s", f"{first_s / again_s:.0f}× faster", "No tracking"


def formats(folder: Path) -> Iterator[Row]:
    points = perform(3, 60 * MINUTES, person=Person()).recording.points[:, : len(BODY_POINTS)]
    body = Recording(np.arange(len(points)) / 30, points)
    landmarks = exports.pose_landmarks(body)
    columns = [f"{axis}{n}" for n in range(landmarks.shape[1]) for axis in "xyzv"]
    rows = ([t, *exports.cells(frame)] for t, frame in zip(body.t, landmarks, strict=True))
    files = {
        "our CSV": folder / "own.csv",
        "MediaPipe's table": folder / "landmarks.csv",
        **{kind: folder / f"take.{kind.lower()}" for kind in ("TRC", "C3D", "BVH")},
    }
    write_recording(files["our CSV"], body)
    files["MediaPipe's table"].write_text(exports.csv_text(["time", *columns], rows))
    files["TRC"].write_text(exports.trc_text(body.t, exports.markers(body)))
    exports.write_c3d(files["C3D"], body.t, exports.markers(body))
    files["BVH"].write_text(exports.bvh_text(body))
    for kind, path in files.items():
        seconds, size = best_s(wall, gestured, "detect", path), f"{path.stat().st_size / 1e6:.0f} MB"
        yield (
            f"`detect`, {size} of {kind}",
            f"{seconds:.2f} s",
            f"{60 * MINUTES / seconds:,.0f}× real time",
            "",
        )


def labelling(folder: Path, video: Path) -> Iterator[Row]:
    hour, labels = stored(folder, "hour", [perform(2, 3600)])
    began = wall()
    with label_page(hour, labels) as url:
        fetch(f"{url}/curves")
        fetch(f"{url}/labels")
        yield "`label`, until an hour and its labels are shown", f"{wall() - began:.1f} s", "", ""
        added = ({"gesture": "wave", "span": [0.1 * n, 0.1 * n + 0.05]} for n in range(5))
        saving_s = min(once_s(wall, fetch, f"{url}/labels", {"changes": [{"fields": f}]}) for f in added)
        yield "`label`, saving one more there", f"{1000 * saving_s:.0f} ms", "", ""
    with label_page(video, folder / "video.csv") as url:
        fetch(f"{url}/curves")
        seek_s = np.median([once_s(wall, fetch, f"{url}/pictures/{frame}") for frame in range(25, 0, -5)])
        yield "`label`, stepping back in a video", f"{1000 * seek_s:.0f} ms", "", ""


@contextmanager
def label_page(path: Path, labels: Path) -> Iterator[str]:
    """The address of that file."""
    with running(*GESTURED, "label", path, "--labels", labels, "--port", 0, "--no-browser") as server:
        files = f"{server.stdout.readline().strip()}api/files"
        yield f"{files}/{json.loads(fetch(files))['files'][0]['id']}"


def fetch(url: str, body: object = None) -> bytes:
    headers = {"Origin": url.partition("/api")[0], "Content-Type": "application/json"}
    with urlopen(Request(url, body and json.dumps(body).encode(), headers)) as response:
        return response.read()


def teaching(folder: Path) -> Row:
    """The first lesson records the takes. The second finds them, and so times only what follows."""
    teach = "teach", "lift", "--movement", "swipe_up", "--force", "--control", folder / "control"
    with running_daemon(folder, "--speed", 10):
        gestured(*teach)
    with running_daemon(folder):
        return (
            "`teach`, from 12 takes to a daemon that uses them",
            f"{once_s(wall, gestured, *teach):.1f} s",
            "",
            "",
        )
