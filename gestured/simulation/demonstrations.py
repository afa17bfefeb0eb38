"""Each gesture made plainly, as one would to show it to somebody, and seen without noise."""

from gestured.motion.body import Side
from gestured.motion.labels import Label, Take
from gestured.simulation.actor import Actor, Performed, Span
from gestured.simulation.geometry import direction
from gestured.simulation.gestures import enact, look_up
from gestured.simulation.poses import Theta
from gestured.simulation.scene import Scene
from gestured.simulation.tracker import Tracker

#: Values that read well from the front, where an arm that points straight ahead is a dot.
_THETA = {"azimuth_deg": 50.0, "elevation_deg": 20.0, "size_m": 0.9}
#: Where the right wrist begins and ends: arm lengths out from its shoulder, up and forward.
_SWIPES = {
    "swipe_left": ((0.6, -0.15, 0.5), (-0.55, -0.15, 0.55)),
    "swipe_right": ((-0.5, -0.15, 0.5), (0.65, -0.15, 0.5)),
    "swipe_up": ((0.15, -0.85, 0.25), (0.15, 0.4, 0.58)),
    "swipe_down": ((0.22, 0.3, 0.55), (0.15, -0.85, 0.25)),
}
_ARM: Side = "right"
_SWIPE_S, _PAUSE_S = 0.5, 1.0
_UPRIGHT = direction(0.0, 65.0)


def demonstration(gesture: str, theta: Theta | None = None, hold_s: float = _PAUSE_S) -> Take:
    """From rest to rest, with the right arm."""
    scene = _scene()
    actor = scene.actor
    if gesture in _SWIPES:
        span = swipe(actor, gesture)
        actor.performed.append(Performed(Label(gesture, span.start, span.end), _ARM))
    else:
        usual = {name: _THETA[name] for name in look_up(gesture).parameters if name in _THETA}
        enact(actor, gesture, {**usual, **(theta or {})}, side=_ARM, hold_s=hold_s, rest=False)
    return _finished(scene)


def pinching() -> Take:
    """An open hand pinches, and opens again. It is turned inward, so that the pinch shows from the front."""
    scene = _scene()
    actor = scene.actor
    actor.shape(_ARM, "open")
    actor.reach({_ARM: actor.person.spot(_ARM, 0.1, 0.0, 0.5)}, _PAUSE_S, aim=direction(-80.0, 40.0))
    actor.wait(_PAUSE_S)
    span = Span(actor.now, actor.now + _PAUSE_S)
    for shape in ("pinch", "open"):
        actor.shape(_ARM, shape, 0.35)
        actor.wait(1.2 * _PAUSE_S)
    actor.performed.append(Performed(Label("pinch", span.start, span.end), _ARM))
    return _finished(scene)


def _scene() -> Scene:
    scene = Scene(0, tracker=Tracker(noise_m=0.0, fingers=True, finger_noise_m=0.0))
    scene.actor.wait(_PAUSE_S)
    return scene


def swipe(actor: Actor, gesture: str) -> Span:
    """The hand stays where the stroke leaves it."""
    first, last = ({_ARM: actor.person.spot(_ARM, *place)} for place in _SWIPES[gesture])
    actor.shape(_ARM, "open")
    actor.reach(first, actor.travel_s(first), aim=_UPRIGHT)
    actor.wait(0.1)
    span = actor.reach(last, _SWIPE_S, arc=0.6, aim=_UPRIGHT)
    actor.wait(0.3)
    return span


def _finished(scene: Scene) -> Take:
    scene.actor.rest()
    scene.actor.wait(_PAUSE_S)
    return scene.take()
