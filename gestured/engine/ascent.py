"""The M step: move θ to the best point within its bounds, taking the means to be linear in θ.

That maximises gᵀs − ½ sᵀHs over the step s, with g = Σ_j J_jᵀ pull_j and H = Σ_j occupancy_j J_jᵀ J_j. Merely
clamping the free optimum is wrong when parameters are correlated, so this is an active-set method: hold
some parameters at their bounds, solve for the rest, stop at the first bound in the way, and repeat.
"""

from gestured.engine.blocks import Record
from gestured.engine.grids import Grid, view
from gestured.engine.lanes import Lanes, Mask, any_lane, maximum, minimum, splat, where
from gestured.jit import inlined
from gestured.support.arrays import Singles

# Damping leaves θ where it is along any direction that the window says nothing about. It shortens steps,
# but does not move the point that they converge to.
_RELATIVE_DAMPING = 1e-5
_LEAST_CURVATURE = 1e-6
_AT_BOUND = 1 - 1e-6


@inlined
def ascend(memory: Singles, block: Record, slopes: Grid[Lanes]) -> None:
    """Update `block.theta` from the results of `expect`. `slopes` (N, M, d) is J = ∂φ/∂θ."""
    _form_quadratic(memory, block, slopes)
    theta, gradient, held = view(memory, block.theta), view(memory, block.gradient), view(memory, block.held)
    d = block.parameters
    for k in range(d):
        held[k] = where(_is_blocked(theta[k], gradient[k]), 1.0, 0.0)
    moving = splat(0.0) < 1.0
    for _ in range(4 * d):
        _solve(memory, block)
        moving = _step(memory, block, moving)
        if not any_lane(moving):
            break


@inlined
def _is_blocked(theta: Lanes, direction: Lanes) -> Mask:
    return (abs(theta) > _AT_BOUND) & (theta * direction > 0.0)


@inlined
def _form_quadratic(memory: Singles, block: Record, slopes: Grid[Lanes]) -> None:
    occupancy, pull = view(memory, block.occupancy), view(memory, block.pull)
    curvature, gradient = view(memory, block.curvature), view(memory, block.gradient)
    states, terms = block.states, block.terms
    for k in range(block.parameters):
        for other in range(k + 1):
            g = h = splat(0.0)
            for m in range(terms):
                for j in range(states):
                    g += slopes[j, m, k] * pull[j, m]
                    h += slopes[j, m, k] * slopes[j, m, other] * occupancy[j]
            gradient[k] = g
            curvature[k, other] = curvature[other, k] = h
        curvature[k, k] = curvature[k, k] * (1 + _RELATIVE_DAMPING) + _LEAST_CURVATURE


@inlined
def _solve(memory: Singles, block: Record) -> None:
    """Gauss–Jordan elimination of [H | g], skipping held parameters. The last column ends up as the step."""
    curvature, gradient = view(memory, block.curvature), view(memory, block.gradient)
    system, held, d = view(memory, block.system), view(memory, block.held), block.parameters
    for k in range(d):
        for column in range(d):
            system[k, column] = curvature[k, column]
        system[k, d] = gradient[k]
    for k in range(d):
        inverse = (1.0 - held[k]) / maximum(system[k, k], curvature[k, k] * (_RELATIVE_DAMPING / 2))
        for column in range(k + 1, d + 1):
            scaled = system[k, column] * inverse
            for row in range(d):
                system[row, column] = system[row, column] - system[row, k] * scaled
            system[k, column] = scaled


@inlined
def _step(memory: Singles, block: Record, moving: Mask) -> Mask:
    """Go as far as the bounds allow, hold or release parameters, and return the lanes with further to go."""
    theta, gradient, held = view(memory, block.theta), view(memory, block.gradient), view(memory, block.held)
    curvature, system, d = view(memory, block.curvature), view(memory, block.system), block.parameters
    fraction = where(moving, 1.0, 0.0)
    for k in range(d):
        step = system[k, d]
        room = 1.0 - where(step > 0.0, theta[k], -theta[k])
        fraction = where(abs(step) * fraction > room, room / abs(step), fraction)
    stopped = changed = fraction < 1.0
    for k in range(d):
        theta[k] = minimum(maximum(theta[k] + fraction * system[k, d], -1.0), 1.0)
        for other in range(d):
            gradient[k] = gradient[k] - fraction * system[other, d] * curvature[k, other]
        released = ~stopped & (held[k] > 0.0) & (theta[k] * gradient[k] < 0.0)
        held[k] = where(_is_blocked(theta[k], system[k, d]), 1.0, where(released, 0.0, held[k]))
        changed = changed | released
    return moving & changed
