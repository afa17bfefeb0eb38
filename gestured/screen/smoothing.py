"""Smoothing that holds a resting point still and does not lag behind a moving one.

An interacting multiple model filter (Blom and Bar-Shalom, 1988) runs two Kalman filters on one coordinate.
One expects rest, and so averages over a second or more. The other expects a steady velocity, and so has no
lag. Each counts by how well it has been predicting.
"""

import math

from gestured.jit import inlined
from gestured.screen.records import Record, record

#: `moving` is the probability of movement. `rest` is the resting filter's estimate, and `place` and `rate`
#: are the moving one's. `value` and `velocity` are the result.
SMOOTHED = record("value velocity moving rest rest_var place rate place_var covariance rate_var")

# Lengths are in arms. A rest drifts by this much in a second, and a movement's velocity changes by this much.
_DRIFT, _SWERVE = 0.008, 0.45
#: Tremor, which is smoothed away even if the tracker has no noise.
_LEAST_NOISE = 0.005
#: How often in a second a rest ends, and a movement does.
_STARTS_HZ, _STOPS_HZ = 0.2, 1.8
#: While it seems to rest, the result follows the filters with this time constant, which hides a lone outlier.
_SETTLING_S = 0.15


@inlined
def restart(own: Record, value: float, noise: float, arm: float) -> None:
    own.value = own.rest = own.place = value
    own.velocity = own.rate = own.covariance = 0.0
    own.rest_var = own.place_var = noise**2 + (_LEAST_NOISE * arm) ** 2
    own.moving, own.rate_var = 0.5, arm**2


@inlined
def smooth(own: Record, value: float, noise: float, arm: float, elapsed: float) -> None:
    """Take in a sample whose error has the deviation `noise`. `arm` is an arm's length in its units."""
    if not math.isfinite(own.rest + value):
        restart(own, value, noise, arm)
        return
    moving = _mix(own, elapsed)
    swerve = (_SWERVE * arm) ** 2 * elapsed
    own.rest_var += (_DRIFT * arm) ** 2 * elapsed
    own.place += own.rate * elapsed
    own.place_var += elapsed * (2 * own.covariance + elapsed * (own.rate_var + swerve / 3))
    own.covariance += elapsed * (own.rate_var + swerve / 2)
    own.rate_var += swerve

    variance = noise**2 + (_LEAST_NOISE * arm) ** 2
    rest_miss, rest_spread = value - own.rest, own.rest_var + variance
    miss, spread = value - own.place, own.place_var + variance
    own.rest += rest_miss * own.rest_var / rest_spread
    own.rest_var *= variance / rest_spread
    own.place += miss * own.place_var / spread
    own.rate += miss * own.covariance / spread
    own.rate_var -= own.covariance**2 / spread
    own.covariance *= variance / spread
    own.place_var *= variance / spread

    surprise = min(miss**2 / spread - rest_miss**2 / rest_spread, 100.0)
    own.moving = moving / (moving + (1 - moving) * math.sqrt(spread / rest_spread) * math.exp(surprise / 2))
    blend = own.rest + own.moving * (own.place - own.rest)
    own.value += (blend - own.value) * elapsed / (elapsed + _SETTLING_S * (1 - own.moving))
    own.velocity = own.moving * own.rate


@inlined
def _mix(own: Record, elapsed: float) -> float:
    """Start each filter from a blend of both, as it may just have taken over. Returns the prior of moving."""
    starts = (1 - own.moving) * _STARTS_HZ * elapsed / (1 + _STARTS_HZ * elapsed)
    stops = own.moving * _STOPS_HZ * elapsed / (1 + _STOPS_HZ * elapsed)
    moving: float = own.moving + starts - stops
    started, stopped = starts / moving, stops / (1 - moving)
    gap, wider = own.place - own.rest, own.place_var - own.rest_var
    own.rest += stopped * gap
    own.rest_var += stopped * (wider + (1 - stopped) * gap**2)
    own.place -= started * gap
    own.place_var += started * ((1 - started) * gap**2 - wider)
    own.covariance = (1 - started) * (own.covariance + started * gap * own.rate)
    own.rate_var = (1 - started) * (own.rate_var + started * own.rate**2)
    own.rate *= 1 - started
    return moving
