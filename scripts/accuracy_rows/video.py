"""The bundled gestures from pixels."""

import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gestured.errors import InputError
from gestured.motion.labels import Take
from gestured.training.mirror import reflected_name

from .bench import Bench, Row, json_lines, run
from .wording import share

#: FFmpeg's filter for each view, and the share of swipes that should be right in it.
_VIEWS = {
    "as filmed": ("", "90%"),
    "left-handed": ("hflip", "90%"),
    "a laptop's view": ("crop=320:240:176:30,scale=640:480", "85%"),
}


def actions(bench: Bench) -> Iterator[Row]:
    for view, (video_filter, target) in _VIEWS.items():
        takes = [_filtered(bench, take, view, video_filter) for take in bench.takes("utd_video")]
        fired = defaultdict(list)
        for outcome in bench.evaluate(takes, bench.bundled).outcomes:
            if outcome["detection"]:
                fired[outcome["file"]].append(outcome["detection"]["gesture"])
        clips = [(take.labels[0].gesture, fired[take.name]) for take in takes]
        work = f"`utd_video`, {view}"
        right = [found == [made] for made, found in clips if made.startswith("swipe")]
        yield Row(f"{work}: swipes that give the right event and no other", share(right), target=target)
        waves = [made in found for made, found in clips if made == "wave"]
        others = [bool(found) for made, found in clips if made in ("clap", "throw")]
        measured = f"{share(waves)}; {share(others)}"
        yield Row(f"{work}: waves found; claps and throws that fire", measured, target="85%; 10%")


def sign_language(bench: Bench) -> Iterator[Row]:
    clips = sorted(path for path in (bench.data.parent / "camera" / "intel_asl").glob("*.m[kp][v4]"))
    if not clips:
        raise InputError(f"there are no clips in camera/intel_asl beside {bench.data}")
    fired = {message["file"] for message in json_lines(run("detect", *clips, *bench.bundled_options))}
    yield Row(
        "`intel_asl`: sign-language clips that fire", share([str(c) in fired for c in clips]), target="5%"
    )


def _filtered(bench: Bench, take: Take, view: str, video_filter: str) -> Take:
    if not video_filter:
        return take
    path = bench.scratch / view / Path(take.name).name
    path.parent.mkdir(parents=True, exist_ok=True)
    encoding = ["-vf", video_filter, "-preset", "veryfast", "-crf", "18"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", take.name, *encoding, path], check=True)
    rename = reflected_name if video_filter == "hflip" else str
    return replace(
        take, name=str(path), labels=tuple(replace(x, gesture=rename(x.gesture)) for x in take.labels)
    )
