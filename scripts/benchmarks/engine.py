"""The engine's cost per model and frame, beside dynamax and hmmlearn.

Models have 8 states, 6 features and 2 parameters, and are trained on random smooth strokes. Each contender
gets one row at a time from Python, and hands back NumPy results. Only the engine also evaluates a background.
"""

import importlib.util
import time
from collections import deque
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np

from gestured.engine import WINDOW, Engine, Track
from gestured.hmm import em
from gestured.hmm.background import fit_background
from gestured.support.arrays import Floats, Singles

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
            posterior = hmm_smoother(
                model["start"], model["a"], log_b
            )  # XLA drops the results that go unused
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
            began = time.perf_counter()
            for rows in islice(feeds[name], counts[name]):
                push(rows)
            each_s = (time.perf_counter() - began) / counts[name]
            best[name] = min(best[name], each_s)
            counts[name] = max(1, round(ROUND_S / each_s))
    return {name: 1e6 * seconds / models for name, seconds in best.items()}


def instruction_set() -> str:
    features = numba.config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten()
    names = {"+avx512f": "AVX-512", "+avx2": "AVX2", "+neon": "NEON"}
    return next((name for flag, name in names.items() if flag in features.split(",")), "no wide vectors")


def compare_with_peers(tracks: list[Track], stream: Singles) -> None:
    peers = {"dynamax": dynamax_push, "hmmlearn": hmmlearn_push}
    print("| Models | Ours, 1 step | Ours, 3 steps | dynamax, 3 steps | hmmlearn, no θ | ", end="")
    print("dynamax / ours, 1 step | dynamax / ours, 3 steps | Target |\n" + "|---" * 8 + "|")
    for size in SIZES:
        contenders = {f"ours {steps}": Engine(tracks[:size], steps).push for steps in (1, PEER_STEPS)}
        contenders |= {
            name: make(tracks[:size]) for name, make in peers.items() if importlib.util.find_spec(name)
        }
        cost = microseconds(contenders, stream, size)
        ours = [cost["ours 1"], cost[f"ours {PEER_STEPS}"]]
        cells = [f"{value:.3g}" for value in ours]
        cells += [f"{cost[name]:.3g}" if name in cost else "not installed" for name in peers]
        cells += [f"{cost['dynamax'] / value:.1f}×" if "dynamax" in cost else "" for value in ours]
        print(f"| {size} | {' | '.join(cells)} | 20× |")


def compare_kinds(linear: list[Track], stream: Singles) -> None:
    tracks = {"linear": linear} | {
        kind: make_tracks(kind, len(linear), stream) for kind in ("neural", "categorical")
    }
    cost = microseconds({kind: Engine(tracks[kind]).push for kind in tracks}, stream, len(linear))
    print(f"| Kind, {len(linear)} models | Ours, 1 step | Against linear | Target |\n" + "|---" * 4 + "|")
    for kind, target in {"linear": "", "neural": "at most 4×", "categorical": "at most 1×"}.items():
        print(f"| {kind} | {cost[kind]:.3g} | {cost[kind] / cost['linear']:.2f}× | {target} |")


def run(shared: Path | None) -> None:
    stream = np.concatenate([strokes(seed)[0][0] for seed in range(40)]).astype(np.float32)
    tracks = make_tracks("linear", max(SIZES), stream)
    print(f"Microseconds per model and frame, with {instruction_set()}, on simulated strokes.\n")
    compare_with_peers(tracks, stream)
    print()
    compare_kinds(tracks[:64], stream)


if __name__ == "__main__":
    run(None)
