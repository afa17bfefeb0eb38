"""Checking what a camera's view of a visitor allows: which way is up, and whether fingers can be read."""

from collections.abc import Iterator

from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.space import Sighting
from gestured.capture.camera.hands.tracker import CLEAR_HAND_PX, SHORTEST_HAND_PX, hand_length_px
from gestured.capture.camera.people.upright import upper_edge
from gestured.capture.camera.settings import Edge
from gestured.doctor.cameras import check_hand_network
from gestured.doctor.finding import Finding

_ADULT_HAND_M = 0.18
_NAMES = {1: ["the camera"], 2: ["the left camera", "the right camera"]}
_MOUNTINGS = {"top": "upright", "bottom": "upside down", "left": "on its side", "right": "on its side"}


def check_view(follower: Follower, *, hands: bool, up: Edge | None = None) -> Iterator[Finding]:
    """For a follower that has watched the place where visitors stand."""
    yield from _check_up(follower.last_sighting, up)
    if hands and follower.space.focal_px:
        yield check_hand_network()
        yield _check_fingers(follower.space.focal_px, follower.last_sighting)


def _check_fingers(focal_px: float, sighting: Sighting | None) -> Finding:
    clear_m, farthest_m = (focal_px * _ADULT_HAND_M / length for length in (CLEAR_HAND_PX, SHORTEST_HAND_PX))
    reach = f"An adult's are read well up to {clear_m:.1f} m, and not at all beyond {farthest_m:.1f} m"
    if sighting is None:
        return Finding("note", "fingers", f"nobody was in view. {reach}")
    length_px = max(map(hand_length_px, sighting.poses))
    measured = f"a hand is about {length_px:.0f} pixels long"
    if length_px >= CLEAR_HAND_PX:
        return Finding("ok", "fingers", f"{measured}. {reach}")
    outcome = "cannot be read" if length_px < SHORTEST_HAND_PX else "may be misread"
    fix = "Raise the source's `size`, use a narrower lens, or have visitors stand nearer"
    return Finding(
        "warning", "fingers", f"they {outcome}: {measured}, and needs {CLEAR_HAND_PX}. {reach}. {fix}"
    )


def _check_up(sighting: Sighting | None, configured: Edge | None) -> Iterator[Finding]:
    edges = [upper_edge(pose) for pose in sighting.poses] if sighting else [None]
    for name, edge in zip(_NAMES[len(edges)], edges, strict=True):
        if edge is None:
            yield Finding("note", "up", "not judged. Stand upright in view, and run this again")
            continue
        text = f"{name} is {_MOUNTINGS[edge]}: the {edge} edge of its picture is up"
        if configured not in (None, edge):
            yield Finding(
                "fault", "up", f'{text}, but `up` is "{configured}". Remove it, or make it "{edge}"'
            )
        else:
            yield Finding("ok", "up", text if edge == "top" else f"{text}, and the body is turned upright")
