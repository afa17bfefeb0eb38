"""The cursor and its presses, on real people. docs/cursor.md gives the method."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from gestured.model.file import load_models
from gestured.motion.body import ROW
from gestured.motion.directions import AZIMUTH, ELEVATION
from gestured.motion.labels import Take
from gestured.motion.recording import Recording
from gestured.screen.pointer import Pointer
from gestured.spotting.events import Cursor, Event, Select
from gestured.spotting.recognizer import Recognizer

from .bench import Bench, Row
from .wording import percent, share

_APPEARS_S = 0.4
#: A press may begin or end this far outside its label.
_TOLERANCE_S = 0.5


def arm_already_out(bench: Bench) -> Iterator[Row]:
    takes = bench.takes("vr_pointing")
    for arm, reach in (("straight", 1.0), ("at 60% of its reach", 0.6)):
        appeared, pairs = [], []
        for take in takes:
            recording = _ending(take.recording, reach)
            shown = [c for c in _only(Cursor, _play(bench, recording)) if c.visible]
            appeared.append(bool(shown) and shown[0].t - recording.t[0] <= _APPEARS_S)
            if shown:
                theta = take.labels[0].theta
                pairs.append((shown[-1].x, -shown[-1].y, theta[AZIMUTH], theta[ELEVATION]))
        r = np.corrcoef(np.transpose(pairs))
        work = f"`vr_pointing`, arm already out, {arm}: a cursor within {_APPEARS_S} s; r of x, y"
        yield Row(work, f"{share(appeared)}; {r[0, 2]:.2f}, {r[1, 3]:.2f}", target="95%; 0.85")


def unmeant(bench: Bench) -> Iterator[Row]:
    for data_set, target in (
        ("react_idle", "3%; none"),
        ("talking", "10 an hour"),
        ("cad60", "10 an hour"),
        ("kard", ""),
    ):
        takes = [take for take in bench.takes(data_set) if not take.labels]
        events = [event for take in takes for event in _play(bench, take.recording)]
        shown = sum(c.visible for c in _only(Cursor, events)) / sum(len(take.recording) for take in takes)
        hours = sum(np.ptp(take.recording.t) for take in takes) / 3600
        clicks = _only(Select, events)
        measured = (
            f"{percent(shown)}; {len(clicks) / hours:.1f} an hour ({_kinds(clicks)} in {60 * hours:.0f} min)"
        )
        yield Row(f"`{data_set}`: time with a cursor; clicks", measured, target=target)


def presses(bench: Bench) -> Iterator[Row]:
    for data_set, gesture, press in (
        ("shrec21", "grab", "grab"),
        ("shrec21", "pinch", "grab"),
        ("kinder_gator", "push_button", "push"),
    ):
        spans = list(_during(bench, bench.takes(data_set), (gesture,)))
        pressed = [any(c.pressed and c.press == press for c in _only(Cursor, events)) for events in spans]
        yield Row(f"`{data_set}`: `{gesture}` that presses", share(pressed))
    for data_set in ("slideshow_webcam", "kinder_gator", "shrec21"):
        takes = bench.takes(data_set)
        swipes = {
            label.gesture for take in takes for label in take.labels if label.gesture.startswith("swipe")
        }
        clicked = [bool(_only(Select, events)) for events in _during(bench, takes, swipes)]
        yield Row(f"`{data_set}`: swipes that click", share(clicked))


@cache
def pointer_of(bench: Bench) -> Pointer:
    return Pointer(Recognizer(load_models(bench.bundled)))


def _play(bench: Bench, recording: Recording) -> list[Event]:
    return pointer_of(bench).push_recording(recording) + pointer_of(bench).lose()


def _ending(recording: Recording, reach: float) -> Recording:
    """The take's last moments, held for a second, with the hand drawn toward its shoulder."""
    ending = recording.between(recording.t[-1] - 0.2, np.inf).held(0.0, 1.0)
    points, hand = ending.points.copy(), [ROW["right_wrist"], ROW["right_index"]]
    points[:, hand] -= (1 - reach) * (points[:, hand[0]] - points[:, ROW["right_shoulder"]])[:, None]
    return Recording(ending.t, points)


def _during(bench: Bench, takes: Iterable[Take], gestures: Iterable[str]) -> Iterator[list[Event]]:
    """The events around each label of these gestures."""
    for take in takes:
        if labels := [label for label in take.labels if label.gesture in gestures]:
            events = _only(Cursor | Select, _play(bench, take.recording))
            for label in labels:
                yield [e for e in events if label.start - _TOLERANCE_S <= e.t <= label.end + _TOLERANCE_S]


def _only(kind, events: Iterable[Event]) -> list:
    return [event for event in events if isinstance(event, kind)]


def _kinds(clicks: list[Select]) -> str:
    return ", ".join(f"{n} by {press}" for press, n in Counter(c.press for c in clicks).items()) or "none"
