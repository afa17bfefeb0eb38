"""Fitting a verifier, and setting its threshold on people or examples that it has not seen."""

from collections.abc import Sequence

import numpy as np

from gestured.arrays import Bools, Floats, Ints, Singles
from gestured.errors import InputError
from gestured.model.model import Verifier
from gestured.spotting.scanner import UNMATCHED
from gestured.spotting.verdicts import CLIP
from gestured.training.candidates import FIRE, UNSURE, Candidates, Draft
from gestured.training.copies import Copy
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.material import Material
from gestured.training.network import Committee, fit_committee
from gestured.training.patterns import Fitted
from gestured.training.rehearsal import rehearse
from gestured.training.threshold import FEWEST_TO_GENERALISE, Trigger, Validation, choose_trigger
from gestured.training.timing import timing_of

_FOLDS = 4
_MOST_REHEARSED, _FEWEST_REHEARSALS = 150, 100
#: A few examples show a verifier few near misses, so the gate is set only this share below their scores.
_FEW_LEEWAY = 0.4
_FEWEST_PEOPLE = 4
#: With fewer people, a fold's examples are no strangers to its network, and score this many logits higher.
_STRANGER_ALLOWANCE = 0.5
#: A label that marks only a moment leaves parts of the gesture in the background, which sets the threshold
#: this many logits too high.
_INSTANT_ALLOWANCE = 0.8
_BLIND_SHARE = 0.3  # of samples are shown without the optional features
_INPUT_NOISE = 0.55  # standard deviations, at the full strength of variation
_STEPS = (200, 5000)
_POSITIVE_WEIGHT = 2.0


def draft_variant(design: Design, fitted: Fitted, copies: Sequence[Copy], unused: Sequence[Example]) -> Draft:
    """The gate lets through nearly every varied example, with room to spare for strangers."""
    pattern = fitted.pattern
    examples = design.examples[:: 1 + len(design.examples) // _MOST_REHEARSED]
    varied = copies[1 : 2 + _FEWEST_REHEARSALS // len(examples)]
    firing = timing_of(examples[0]).fire
    scores = np.array([(r.score_when(firing), r.midway_score) for r in rehearse(pattern, examples, varied)])
    scores = scores[scores[:, 0] > UNMATCHED]
    if not len(scores):
        raise InputError(f"{examples[0]}: {design.gesture} is too brief or too poorly tracked to learn from")
    low, median, high = np.percentile(scores[:, 0], [5, 50, 90])
    gate = min(low - 0.25 * (median - low), 0) - pattern.states
    if len(design.examples) < FEWEST_TO_GENERALISE:
        gate = max(gate, low - _FEW_LEEWAY * abs(low))
    onset = max(0.7 * np.percentile(scores[:, 1], 25), 3.0)
    return Draft(
        design, pattern, fitted.unseen, gate, onset, usual=low / 2, lookalike=high, unused=tuple(unused)
    )


def fit_verifier(
    draft: Draft, by_copy: Sequence[Candidates], material: Material
) -> tuple[Verifier, Validation]:
    """`by_copy[0]` is from the plain copy."""
    found = Candidates.join(by_copy)
    found = found._replace(weight=found.weight * material.weight_at(found.t))
    copy = np.repeat(np.arange(len(by_copy)), [len(part.row) for part in by_copy])
    fire, taught = found.role == FIRE, found.role != UNSURE
    x, centre, scale = _standardise(found.evidence, fire)
    fold = _folds(draft.design.examples, found, copy, material)
    weight = np.where(fire, _POSITIVE_WEIGHT, found.weight * taught)
    steps = int(np.clip(fire.sum() / 3, *_STEPS))
    _blind(x, draft, copy > 0)
    committee = fit_committee(x, fire, weight, fold, _FOLDS, steps, _INPUT_NOISE * material.strength**0.75)

    logits = committee.logits(x)[np.arange(len(x)), fold].astype(np.float64)
    (threshold, rearm_rows), validation = choose_trigger(found, copy, logits, len(draft.design.examples))
    if len({example.take.subject for example in draft.design.examples}) < _FEWEST_PEOPLE:
        threshold -= _STRANGER_ALLOWANCE
    if draft.design.examples[0].instant:
        threshold -= _INSTANT_ALLOWANCE
    return _verifier(draft.gate, centre, scale, committee, Trigger(threshold, rearm_rows)), validation


def _standardise(evidence: Singles, fire: Bools) -> tuple[Singles, Floats, Floats]:
    """In place, as `spotting.verdicts` does it. Positives and the rest count alike toward the scale."""
    halves = [np.flatnonzero(half) for half in (fire, ~fire)]
    picked = [half[np.linspace(0, len(half) - 1, 1000, dtype=int)] for half in halves if len(half)]
    sample = evidence[np.concatenate(picked)]
    known = np.isfinite(sample)
    counts = np.maximum(known.sum(axis=0), 1)
    centre = np.where(known, sample, 0).sum(axis=0, dtype=np.float64) / counts
    scale = np.sqrt(np.square(np.where(known, sample - centre, 0)).sum(axis=0) / counts)
    scale = np.where(scale > 1e-9, scale, 1.0)
    evidence -= centre.astype(np.float32)
    evidence /= scale.astype(np.float32)
    np.copyto(evidence, 0, where=np.isnan(evidence))
    return np.clip(evidence, -CLIP, CLIP, out=evidence), centre, scale


def _blind(x: Singles, draft: Draft, allowed: Bools) -> None:
    """Hide the optional features from some samples, so that it also works on sources without them."""
    pattern, rng = draft.pattern, np.random.default_rng(0)
    context = x[:, 1 + 2 * pattern.states :].reshape(len(x), len(pattern.lags), len(pattern.context))
    vectors = np.array([name.partition(".")[0] for name in pattern.context])
    for vector in dict.fromkeys(name.partition(".")[0] for name in draft.design.extras):
        columns = np.flatnonzero(vectors == vector)
        context[allowed & (rng.random(len(x)) < _BLIND_SHARE), :, columns[0] : columns[-1] + 1] = 0


def _folds(examples: Sequence[Example], found: Candidates, copy: Ints, material: Material) -> Ints:
    """By person if there are enough people, else by example, and with fewer examples than folds by copy."""
    if len(examples) < _FOLDS:
        return copy % _FOLDS
    people = list(dict.fromkeys(example.take.subject for example in examples))
    blocks = (found.t // 10).astype(np.int64)
    if len(people) < _FEWEST_PEOPLE:
        return np.where(found.example < 0, blocks, found.example) % _FOLDS
    subjects, fold = material.subjects_at(found.t), blocks
    for index, person in enumerate(people):
        fold[subjects == person] = index
    return fold % _FOLDS


def _verifier(gate: float, centre: Floats, scale: Floats, committee: Committee, trigger: Trigger) -> Verifier:
    def rounded(array: Singles | Floats) -> Floats:
        return array.astype(np.float64).round(4)

    return Verifier(
        gate=gate,
        centre=centre,
        scale=scale,
        hidden_weights=rounded(committee.weights.T),
        hidden_biases=rounded(committee.biases),
        output_weights=rounded(committee.outputs / _FOLDS),
        output_bias=float(committee.offsets.mean()) - trigger.threshold,
        rearm_rows=trigger.rearm_rows,
    )
