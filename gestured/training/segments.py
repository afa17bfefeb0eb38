"""Labelled movement as arrays for the HMM library, and a chain that was fitted to them as a gesture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gestured.capture.files.reading import read_takes
from gestured.errors import InputError
from gestured.hmm.chain import Chain
from gestured.model.model import Model
from gestured.motion.body import ROW, SIDES, Arm
from gestured.motion.features import RATE_HZ, measure
from gestured.motion.labels import Label, Take
from gestured.support.arrays import Floats
from gestured.support.reporting import Report, unreported
from gestured.training.examples import find_examples, gesture_names, parameter_names, prepared
from gestured.training.excerpts import Excerpts
from gestured.training.finger_use import with_finger_use
from gestured.training.settings import Settings
from gestured.training.tasks import GivenChain, split_tasks
from gestured.training.train import train

if TYPE_CHECKING:
    from gestured.hmm.base_estimator import HMM

#: A labels file, or takes.
Labelled = Path | str | Sequence[Take]


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    """K sequences, each (frames, len(features)), with NaN where a point is not tracked."""

    X: list[Floats]
    features: tuple[str, ...]
    labels: list[Label]
    #: (K,), to hold people out by.
    subjects: NDArray[np.str_]

    @property
    def gestures(self) -> NDArray[np.str_]:
        return np.array([label.gesture for label in self.labels])

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for label in self.labels for name in label.theta))

    @property
    def thetas(self) -> Floats:
        """(K, len(parameters)), with NaN where a gesture lacks a parameter."""
        names = self.parameters
        return np.array([[label.theta.get(name, math.nan) for name in names] for label in self.labels])

    def __repr__(self) -> str:
        return f"<{len(self.X)} sequences of {', '.join(self.features)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Strokes(Segments):
    """One gesture's strokes with one arm, at every `stride`-th row, as the daemon's engine sees them."""

    arm: Arm
    stride: int
    takes: Sequence[Take]

    def gesture(self, fitted: "HMM | Chain", *, report: Report = unreported) -> Model:
        """A model for `save_models` that runs this chain as it is. The rest is trained as it always is."""
        chain, name = _chain_of(fitted), self.labels[0].gesture
        if chain.emissions.shape[1:] != (len(self.features), len(self.parameters)):
            _, features, parameters = chain.emissions.shape
            raise InputError(
                f"the chain has {features} features and {parameters} parameters, but {name} has "
                f"{len(self.features)} and {len(self.parameters)}; fit it to the strokes' X and thetas"
            )
        for parameter, middle, (low, high) in zip(
            self.parameters, np.median(self.thetas, axis=0), chain.bounds, strict=True
        ):
            if not low <= middle <= high:
                raise InputError(
                    f"the chain takes {parameter} from {low:.3g} to {high:.3g}, but the labels have "
                    f"{middle:.3g}; fit it to the strokes' thetas, in their order and unit"
                )
        given = GivenChain(self.arm, self.features, self.stride, chain)
        return train(self.takes, gestures=[name], chains={name: given}, report=report).models[name]


def read_segments(
    labelled: Labelled, gestures: str | Sequence[str] = (), *, features: Sequence[str] = ()
) -> Segments:
    """Each label of `gestures`, or of all, from its start to its end at 30 rows a second."""
    takes = _takes(labelled)
    gestures = [gestures] if isinstance(gestures, str) else gestures
    chosen = gesture_names(takes, gestures) if gestures else None
    own = {take: [x for x in take.labels if not chosen or x.gesture in chosen] for take in takes}
    own = {take: labels for take, labels in own.items() if labels}
    if not own:
        raise InputError("no row of the labels names a gesture")
    names, sequences = tuple(features or _wrists(list(own))), []
    for take, labels in own.items():
        rows, ticks = measure(take.recording, names)
        for label in labels:
            where = label.origin or f"{take.name} at {label.start:g} s"
            if label.start == label.end:
                raise InputError(
                    f"{where}: it marks only a moment; read_strokes finds the extent of such labels"
                )
            inside = (
                np.abs(ticks - (label.start + label.end) / 2) <= (label.end - label.start + 1 / RATE_HZ) / 2
            )
            if not inside.any():
                raise InputError(f"{where}: the recording has no frame from {label.start} to {label.end}")
            sequences.append(rows[inside].astype(np.float64))
    subjects = np.array([take.subject for take, labels in own.items() for _ in labels])
    return Segments(sequences, names, [label for labels in own.values() for label in labels], subjects)


def read_strokes(
    labelled: Labelled, gesture: str, *, arm: Arm | None = None, features: Sequence[str] = ()
) -> Strokes:
    """What `train` fits a chain to: each label's stroke and any hold. By default, for the usual arm."""
    takes, settings = _takes(labelled), Settings()
    examples = with_finger_use(find_examples(prepared(takes), gesture_names(takes, [gesture])))[gesture]
    tasks, _ = split_tasks(gesture, examples)
    task = next((task for task in tasks if arm in (None, task.arm)), None)
    if task is None:
        raise InputError(f"arm for {gesture} can be {' or '.join(repr(x.arm) for x in tasks)}, not {arm!r}")
    names = tuple(features or task.features.chain)
    excerpts = Excerpts(replace(task, features=task.features._replace(chain=names)), settings)
    stride = math.ceil((task.stroke_rows + excerpts.hold_rows) / settings.stroke_frames)
    sequences = [
        excerpts.frames(stroke, names, np.arange(1, stroke.first - stroke.last - 1, -stride)[::-1])
        for stroke in excerpts.strokes(excerpts.plain)
    ]
    parameters = parameter_names([example.label for example in examples])
    labels = [
        replace(x.label, theta={name: x.label.theta[name] for name in parameters}) for x in excerpts.examples
    ]
    subjects = np.array([example.take.subject for example in excerpts.examples])
    return Strokes(sequences, names, labels, subjects, task.arm, stride, takes)


def _takes(labelled: Labelled) -> Sequence[Take]:
    return read_takes(labelled) if isinstance(labelled, Path | str) else labelled


def _wrists(takes: Sequence[Take]) -> list[str]:
    """The velocity of each wrist that is tracked, and its place from its shoulder if that is tracked too."""
    seen = np.zeros((len(ROW), 3), dtype=bool)
    for points in (take.recording.points for take in takes):
        seen[: points.shape[1]] |= np.isfinite(points).any(axis=0)
    names = []
    for wrist, shoulder in ((f"{side}_wrist", f"{side}_shoulder") for side in SIDES):
        axes = [axis for axis, has in zip("xyz", seen[ROW[wrist]], strict=True) if has]
        vector = f"{wrist}-{shoulder}" if seen[ROW[shoulder], 0] else wrist
        names += [f"{vector}.{axis}" for axis in axes if vector != wrist] + [
            f"{vector}.v{axis}" for axis in axes
        ]
    if not names:
        raise InputError("no wrist is tracked; name the features, as in features=['head.vx', 'head.vy']")
    return names


def _chain_of(fitted: "HMM | Chain") -> Chain:
    chain = fitted if isinstance(fitted, Chain) else getattr(fitted, "chain_", None)
    if chain is None:
        raise InputError("give a fitted LinearHMM or NeuralHMM, or a chain")
    # The estimator takes steps between its frames, and the engine takes the features as they are.
    if chain.emissions.kind == "symbols" or (chain.emissions.discrete and chain is not fitted):
        raise InputError(
            "the daemon cannot run a CategoricalHMM; fit its chain to velocity features with "
            "gestured.hmm.em.fit(strokes.X, kind='categorical', states=N)"
        )
    return chain
