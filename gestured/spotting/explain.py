"""Why a gesture is not firing."""

from gestured.events import GestureState
from gestured.spotting.moment import probability
from gestured.spotting.spotter import Spotter
from gestured.spotting.verdicts import GATED, LOGIT
from gestured.spotting.watch import Watch

_LOWEST_SCORE = -999.0


def explain(spotter: Spotter, floor: float, disabled: set[str], present: bool) -> dict[str, GestureState]:
    """Each gesture's state on the newest row, from whichever of its variants is nearest to firing."""
    scanner = spotter.scanner
    logits = scanner.verdicts[scanner.end - 1 - scanner.first, :, LOGIT].tolist()
    judged = present and scanner.features.started
    states: dict[str, GestureState] = {}
    for watch, logit in zip(spotter.watches, logits, strict=True):
        missing = scanner.features.lacking(watch.variant.features) if judged else ()
        enabled = watch.name not in disabled
        reason = _reason(spotter, watch, logit - floor, missing) if present else "nobody is there"
        state = GestureState(
            active=not missing,
            enabled=enabled,
            missing=missing,
            score=max(scanner.alignment(watch.index, scanner.end - 1).score, _LOWEST_SCORE),
            confidence=probability(logit),
            threshold=probability(floor),
            reason=reason if enabled else "switched off",
        )
        states[watch.name] = max(states.get(watch.name, state), state, key=_nearness)
    return states


def _nearness(state: GestureState) -> tuple[int, bool, float, float]:
    return -len(state.missing), state.reason == "held", state.confidence, state.score


def _reason(spotter: Spotter, watch: Watch, margin: float, missing: tuple[str, ...]) -> str:
    if missing:
        return f"the source does not track {', '.join(missing)}"
    if spotter.holding and spotter.holding.watch is watch:
        return "held"
    if margin > 0:
        return "this movement has already fired a gesture" if watch.spent else "about to fire"
    if watch in spotter.announcer.attempts:
        return "under way"
    return "the movement is unlike it" if margin < GATED / 2 else "similar, but below the threshold"
