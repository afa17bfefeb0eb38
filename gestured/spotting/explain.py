"""Why a gesture is not firing."""

from dataclasses import replace

from gestured.spotting.events import GestureState
from gestured.spotting.gesture import Gesture
from gestured.spotting.spotter import Spotter
from gestured.spotting.verifier import FIRE, GATED, probability

_LOWEST_SCORE = -999.0


def explain(spotter: Spotter, threshold: float, disabled: set[str], present: bool) -> dict[str, GestureState]:
    """Each gesture's state on the newest row, from whichever of its variants is nearest to firing."""
    scanner = spotter.scanner
    logits = scanner.predictions[scanner.end - 1 - scanner.first, :, FIRE].tolist()
    judged = present and scanner.features.started
    states: dict[str, GestureState] = {}
    unseen: dict[str, tuple[str, ...]] = {}
    for gesture, logit in zip(spotter.gestures, logits, strict=True):
        missing = scanner.features.lacking(gesture.variant.features) if judged else ()
        enabled = gesture.name not in disabled
        reason = _reason(spotter, gesture, logit - threshold, missing) if present else "nobody is there"
        state = GestureState(
            active=not missing,
            enabled=enabled,
            missing=missing,
            score=max(scanner.alignment(gesture.place, scanner.end - 1).score, _LOWEST_SCORE),
            confidence=probability(logit),
            threshold=probability(threshold),
            reason=reason if enabled else "switched off",
        )
        states[gesture.name] = max(states.get(gesture.name, state), state, key=_nearness)
        if missing:
            unseen[gesture.name] = tuple(dict.fromkeys(unseen.get(gesture.name, ()) + missing))
    return states | {name: replace(states[name], unseen=points) for name, points in unseen.items()}


def _nearness(state: GestureState) -> tuple[int, bool, float, float]:
    return -len(state.missing), state.reason == "held", state.confidence, state.score


def _reason(spotter: Spotter, gesture: Gesture, margin: float, missing: tuple[str, ...]) -> str:
    if missing:
        return f"the source does not track {', '.join(missing)}"
    if spotter.holding and spotter.holding.gesture is gesture:
        return "held"
    if margin > 0:
        return (
            "this movement has already fired a gesture"
            if spotter.trigger.is_spent(gesture.place)
            else "about to fire"
        )
    if spotter.announcer.announced is gesture:
        return "under way"
    return "the movement is unlike it" if margin < GATED / 2 else "similar, but below the threshold"
