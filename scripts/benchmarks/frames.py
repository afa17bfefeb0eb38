"""One frame, from Python

Microseconds of CPU for features, engine and spotting together, beside one hmmlearn `score` for each gesture.
"""

from pathlib import Path

import numpy as np
from hmmlearn.hmm import GaussianHMM

from gestured.engine import WINDOW
from gestured.model.file import load_models
from gestured.model.model import Model, Variant
from gestured.motion.body import Frame
from gestured.motion.features import measure
from gestured.motion.recording import Recording
from gestured.simulation import perform
from gestured.spotting.recognizer import Recognizer

from ._measuring import best_s, cpu, once_s, print_table

ROUNDS, PEER_WINDOWS = 5, 100


def ours_us(models: dict[str, Model], frames: list[Frame]) -> float:
    def push_all(recognizer: Recognizer) -> None:
        for frame in frames:
            recognizer.push(frame)

    return 1e6 * min(once_s(cpu, push_all, Recognizer(models)) for _ in range(ROUNDS)) / len(frames)


def hmmlearn_us(variant: Variant, recording: Recording) -> float:
    """One `score` of a window whose features are already measured. It recovers no θ and spots nothing."""
    chain, peer = variant.chain, GaussianHMM(variant.states, covariance_type="full")
    peer.startprob_, peer.transmat_ = chain.start, chain.transitions
    peer.means_, peer.covars_ = chain.emissions.mean(chain.bounds.mean(axis=1)), chain.emissions.covariances
    rows = measure(recording, variant.features)[0].astype(np.float64)
    windows = [rows[first : first + WINDOW] for first in range(PEER_WINDOWS)]
    return 1e6 * best_s(cpu, lambda: list(map(peer.score, windows))) / PEER_WINDOWS


def run(reference: Path | None, folder: Path) -> None:
    models, recording = load_models(), perform(11, 300).recording
    tenfold = {f"{name}{copy}": model for name, model in models.items() for copy in range(10)}
    ours, many = (ours_us(each, list(recording)) for each in (models, tenfold))
    peer = sum(hmmlearn_us(model.variants[0], recording) for model in models.values())
    print_table(
        "Work | Ours | Compared with | Ratio | Target",
        [
            (
                "The bundled gestures",
                f"{ours:.1f}",
                f"hmmlearn: {peer:.0f}",
                f"{peer / ours:.0f}× faster",
                "50×",
            ),
            ("Ten times the models", f"{many:.1f}", "the row above", f"{many / ours:.1f}× the time", "12×"),
        ],
    )
