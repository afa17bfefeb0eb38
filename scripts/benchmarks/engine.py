"""The engine

Microseconds for each model and frame, for models of 8 states, 6 features and 2 parameters, with one row to a
call from Python. dynamax runs the same windowed EM with cached terms, under `jit` and `vmap`. hmmlearn makes
one `score` call, and recovers no θ. Only ours also evaluates a background. The daemon takes one step, from
the θ of the frame before, and a test holds its events and θ to those of full convergence.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from gestured.engine import WINDOW, Engine, Track
from gestured.hmm import em
from gestured.hmm.background import fit_background
from gestured.support.arrays import Floats, Singles

from ._measuring import Row, once_s, print_table, wall

STATES, FEATURES, PARAMETERS, HIDDEN = 8, 6, 2, 10
SIZES = (8, 64, 256)
PEER_STEPS = 3
ROUNDS, ROUND_S = 15, 0.02

Push = Callable[[Singles], Any]


def strokes(seed: int, count: int = 16) -> tuple[list[Floats], Floats]:
    """Examples of one random gesture, and the θ of each."""
    rng = np.random.default_rng(seed)
    shape = rng.normal(size=(1 + PARAMETERS, 3, FEATURES))
    thetas = rng.uniform(-1, 1, (count, PARAMETERS))
    waves = np.sin(np.linspace(0, np.pi, 24)[:, None] * [1, 2, 3])
    paths = [waves @ np.tensordot([1, *np.sin(theta)], shape, 1) for theta in thetas]
    return [path + rng.normal(0, 0.1, path.shape) for path in paths], thetas


def make_tracks(kind: str, count: int, stream: Singles) -> list[Track]:
    chains = []
    for seed in range(count):
        examples, thetas = strokes(seed)
        known = None if kind == "categorical" else thetas
        chains.append(em.fit(examples, known, kind=kind, states=STATES, hidden=HIDDEN, dead_zone=0.3))
    background = fit_background(stream, chains[0].emissions)
    return [Track(chain, background, tuple(range(FEATURES)), stride=1) for chain in chains]


def dynamax_push(tracks: list[Track], steps: int = PEER_STEPS) -> Push:
    """The same windowed EM with cached terms, in float32, as one jitted call mapped over the models."""
    import jax
    import jax.numpy as jnp
    from dynamax.hidden_markov_model import hmm_smoother

    def tables(track: Track) -> dict[str, Any]:
        chain, emissions = track.chain, track.chain.emissions
        whiteners = np.linalg.inv(np.linalg.cholesky(emissions.covariances))
        slopes = whiteners @ emissions.slopes
        constants = np.linalg.slogdet(whiteners).logabsdet
        own = {"whiteners": whiteners, "slopes": slopes, "q": slopes.mT @ slopes, "constants": constants}
        return own | {
            "means": emissions.means,
            "start": chain.start,
            "a": chain.transitions,
            "bounds": chain.bounds,
        }

    def advance(model: Any, state: Any, row: Any) -> Any:
        c, u, theta = state
        z = (model["whiteners"] * (row - model["means"])[:, None]).sum(axis=-1)
        c = jnp.concatenate([c[1:], (model["constants"] - 0.5 * (z * z).sum(axis=-1))[None]])
        u = jnp.concatenate([u[1:], (model["slopes"] * z[..., None]).sum(axis=1)[None]])
        for _ in range(steps):
            log_b = c + u @ theta - 0.5 * model["q"] @ theta @ theta
            # XLA drops the results that go unused.
            posterior = hmm_smoother(model["start"], model["a"], log_b)
            g = jnp.einsum("tj,tjk->k", posterior.smoothed_probs, u)
            h = jnp.einsum("tj,jkl->kl", posterior.smoothed_probs, model["q"])
            # Written out, because a batch of LAPACK calls would be unfairly slow.
            solution = jnp.array([h[1, 1] * g[0] - h[0, 1] * g[1], h[0, 0] * g[1] - h[0, 1] * g[0]])
            solution /= h[0, 0] * h[1, 1] - h[0, 1] ** 2
            theta = jnp.clip(jnp.nan_to_num(solution), *model["bounds"].T)
        return (c, u, theta), jnp.append(posterior.marginal_loglik, theta)

    models = jax.tree.map(lambda *arrays: jnp.asarray(np.stack(arrays)), *map(tables, tracks))
    step = jax.jit(jax.vmap(advance, (0, 0, None)), donate_argnums=1)
    shapes = [(WINDOW, STATES), (WINDOW, STATES, PARAMETERS), (PARAMETERS,)]
    state = tuple(jnp.zeros((len(tracks), *shape)) for shape in shapes)

    def push(rows: Singles) -> Any:
        nonlocal state
        state, results = step(models, state, rows[0])
        return np.asarray(results)

    return push


def hmmlearn_push(tracks: list[Track]) -> Push:
    """One `score` of the window for each model, which recovers no θ."""
    from hmmlearn.hmm import GaussianHMM

    models = [GaussianHMM(STATES, covariance_type="full") for _ in tracks]
    for model, track in zip(models, tracks, strict=True):
        model.startprob_, model.transmat_ = track.chain.start, track.chain.transitions
        model.means_, model.covars_ = track.chain.emissions.means, track.chain.emissions.covariances
    window = deque(np.zeros((WINDOW, FEATURES)), maxlen=WINDOW)

    def push(rows: Singles) -> Any:
        window.append(rows[0])
        frames = np.array(window)
        return [model.score(frames) for model in models]

    return push


def microseconds(contenders: dict[str, Push], stream: Singles, models: int) -> dict[str, float]:
    """Per model and frame, in each contender's best round. They take turns, to meet the same noise."""
    feeds = {name: cycle(list(stream[:, None])) for name in contenders}
    counts, best = dict.fromkeys(contenders, 1), dict.fromkeys(contenders, np.inf)
    for _ in range(ROUNDS):
        for name, push in contenders.items():
            calls = map(push, islice(feeds[name], counts[name]))
            each_s = once_s(wall, deque, calls, 0) / counts[name]
            best[name] = min(best[name], each_s)
            counts[name] = max(1, round(ROUND_S / each_s))
    return {name: 1e6 * seconds / models for name, seconds in best.items()}


def beside_peers(tracks: list[Track], stream: Singles) -> Row:
    contenders = {f"ours {steps}": Engine(tracks, steps).push for steps in (1, PEER_STEPS)}
    contenders |= {"dynamax": dynamax_push(tracks), "hmmlearn": hmmlearn_push(tracks)}
    *ours, dynamax, hmmlearn = microseconds(contenders, stream, len(tracks)).values()
    costs = (f"{us:.3g}" for us in (*ours, dynamax, hmmlearn))
    return str(len(tracks)), *costs, *(f"{dynamax / us:.1f}×" for us in ours), "20×"


def kinds(linear: list[Track], stream: Singles) -> Iterator[Row]:
    tracks = {"linear": linear} | {
        kind: make_tracks(kind, len(linear), stream) for kind in ("neural", "categorical")
    }
    cost = microseconds({kind: Engine(tracks[kind]).push for kind in tracks}, stream, len(linear))
    for kind, target in {"linear": "", "neural": "at most 4×", "categorical": "at most 1×"}.items():
        yield kind, f"{cost[kind]:.3g}", f"{cost[kind] / cost['linear']:.2f}×", target


def run(reference: Path | None, folder: Path) -> None:
    stream = np.concatenate([strokes(seed)[0][0] for seed in range(40)]).astype(np.float32)
    tracks = make_tracks("linear", max(SIZES), stream)
    print_table(
        "Models | Ours, 1 step | Ours, 3 steps | dynamax, 3 steps | hmmlearn, no θ | "
        "dynamax / ours, 1 step | dynamax / ours, 3 steps | Target",
        (beside_peers(tracks[:size], stream) for size in SIZES),
    )
    print_table("Kind, 64 models | Ours, 1 step | Against linear | Target", kinds(tracks[:64], stream))
