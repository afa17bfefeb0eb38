"""Smoothing that holds a resting point still and does not lag behind a moving one.

An interacting multiple model filter (Blom and Bar-Shalom, 1988) runs two Kalman filters on one coordinate.
One expects rest, and so averages over a second or more. The other expects a steady velocity, and so has no
lag. Each counts by how well it has been predicting.
"""

import math

from gestured.jit import inlined
from gestured.screen import tuning
from gestured.screen.records import Record, record

#: `moving` is the probability of movement. `rest` is the resting filter's estimate, and `place` and `rate`
#: are the moving one's. `value` and `velocity` are the result.
SMOOTHED = record("value velocity moving rest rest_var place rate place_var covariance rate_var")


@inlined
def restart(state: Record, value: float, noise: float, arm: float) -> None:
    state.value = state.rest = state.place = value
    state.velocity = state.rate = state.covariance = 0.0
    state.rest_var = state.place_var = noise**2 + (tuning.TREMOR * arm) ** 2
    state.moving, state.rate_var = 0.5, arm**2


@inlined
def smooth(state: Record, value: float, noise: float, arm: float, elapsed: float) -> None:
    """Take in a sample whose error has the deviation `noise`. `arm` is an arm's length in its units."""
    if not math.isfinite(state.rest + value):
        restart(state, value, noise, arm)
        return
    moving = _mix(state, elapsed)
    process_var = (tuning.VELOCITY_DRIFT * arm) ** 2 * elapsed
    state.rest_var += (tuning.REST_DRIFT * arm) ** 2 * elapsed
    state.place += state.rate * elapsed
    state.place_var += elapsed * (2 * state.covariance + elapsed * (state.rate_var + process_var / 3))
    state.covariance += elapsed * (state.rate_var + process_var / 2)
    state.rate_var += process_var

    variance = noise**2 + (tuning.TREMOR * arm) ** 2
    rest_error, rest_error_var = value - state.rest, state.rest_var + variance
    error, error_var = value - state.place, state.place_var + variance
    state.rest += rest_error * state.rest_var / rest_error_var
    state.rest_var *= variance / rest_error_var
    state.place += error * state.place_var / error_var
    state.rate += error * state.covariance / error_var
    state.rate_var -= state.covariance**2 / error_var
    state.covariance *= variance / error_var
    state.place_var *= variance / error_var

    surprise = min(error**2 / error_var - rest_error**2 / rest_error_var, 100.0)
    resting = (1 - moving) * math.sqrt(error_var / rest_error_var) * math.exp(surprise / 2)
    state.moving = moving / (moving + resting)
    blend = state.rest + state.moving * (state.place - state.rest)
    state.value += (blend - state.value) * elapsed / (elapsed + tuning.OUTLIER_S * (1 - state.moving))
    state.velocity = state.moving * state.rate


@inlined
def _mix(state: Record, elapsed: float) -> float:
    """Start each filter from a blend of both, as it may just have taken over. Returns the prior of moving."""
    starts = (1 - state.moving) * tuning.STARTS_HZ * elapsed / (1 + tuning.STARTS_HZ * elapsed)
    stops = state.moving * tuning.STOPS_HZ * elapsed / (1 + tuning.STOPS_HZ * elapsed)
    moving: float = state.moving + starts - stops
    started, stopped = starts / moving, stops / (1 - moving)
    gap, wider = state.place - state.rest, state.place_var - state.rest_var
    state.rest += stopped * gap
    state.rest_var += stopped * (wider + (1 - stopped) * gap**2)
    state.place -= started * gap
    state.place_var += started * ((1 - started) * gap**2 - wider)
    state.covariance = (1 - started) * (state.covariance + started * gap * state.rate)
    state.rate_var = (1 - started) * (state.rate_var + started * state.rate**2)
    state.rate *= 1 - started
    return moving
