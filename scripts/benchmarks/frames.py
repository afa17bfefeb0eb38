"""The whole path of one frame from Python (features, engine, spotting), beside hmmlearn."""

import importlib.util
import time
from pathlib import Path

import numpy as np

from gestured.engine import WINDOW
from gestured.model.file import load_models
from gestured.model.model import Model, Variant
from gestured.motion.body import Frame
from gestured.motion.features import measure
from gestured.motion.recording import Recording
from gestured.simulation import perform
from gestured.spotting.recognizer import Recognizer

ROUNDS = 5
PEER_WINDOWS = 100


def ours_us(models: dict[str, Model], frames: list[Frame]) -> float:
    push = Recognizer(models).push
    began = time.perf_counter()
    for frame in frames:
        push(frame)
    return 1e6 * (time.perf_counter() - began) / len(frames)


def hmmlearn_us(variant: Variant, recording: Recording) -> float:
    """One `score` of a window whose features are already measured. It recovers no θ and spots nothing."""
    from hmmlearn.hmm import GaussianHMM

    chain, peer = variant.chain, GaussianHMM(variant.states, covariance_type="full")
    peer.startprob_, peer.transmat_ = chain.start, chain.transitions
    peer.means_, peer.covars_ = chain.emissions.mean(chain.bounds.mean(axis=1)), chain.emissions.covariances
    rows = measure(recording, variant.features)[0].astype(np.float64)
    began = time.perf_counter()
    for first in range(PEER_WINDOWS):
        peer.score(rows[first : first + WINDOW])
    return 1e6 * (time.perf_counter() - began) / PEER_WINDOWS


def run(shared: Path | None) -> None:
    models, recording = load_models(), perform(11, 300).recording
    frames, has_peer = list(recording), importlib.util.find_spec("hmmlearn")
    tenfold = {f"{name}{copy}": model for name, model in models.items() for copy in range(10)}

    def one_round() -> list[float]:
        peer = sum(hmmlearn_us(m.variants[0], recording) for m in models.values()) if has_peer else np.nan
        return [ours_us(models, frames), ours_us(tenfold, frames), peer]

    ours, many, peer = np.min([one_round() for _ in range(ROUNDS)], axis=0)
    print("Microseconds per frame, on a simulated person who gestures every few seconds.\n")
    print("| Work | Ours | Compared with | Ratio | Target |\n" + "|---" * 5 + "|")
    print(f"| The bundled gestures | {ours:.1f} | hmmlearn: {peer:.0f} | {peer / ours:.0f}× faster | 50× |")
    print(f"| Ten times the models | {many:.1f} | the row above | {many / ours:.1f}× the time | 12× |")


if __name__ == "__main__":
    run(None)
