"""Fitting every design, on every core."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from gestured.arrays import Floats
from gestured.engine.lanes import WIDTH
from gestured.model.model import HeldPose, Pattern, Readout, Variant, Verifier
from gestured.reporting import Report
from gestured.training.candidates import Candidates, Draft, collect
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.material import Material
from gestured.training.outcome import Outcome
from gestured.training.outlines import fit_outline
from gestured.training.patterns import fit_pattern
from gestured.training.poses import fit_held_pose
from gestured.training.readouts import fit_readouts
from gestured.training.reel import Reel
from gestured.training.threshold import Validation
from gestured.training.verifiers import draft_variant, fit_verifier

Job = TypeVar("Job")
Result = TypeVar("Result")

#: The rows of other movement that a verifier learns from: so many for each example, within these limits.
_CANDIDATES_PER_EXAMPLE, _CANDIDATES = 200, (50_000, 200_000)
#: Roughly the shares of the time that the stages take.
_VARYING, _FITTING, _SCANNING, _VERIFYING = 0.1, 0.2, 0.3, 0.4


class _Workers:
    def __init__(self, pool: ThreadPoolExecutor, report: Report) -> None:
        self.pool, self._report, self._done = pool, report, 0.0

    def map(
        self, what: str, share: float, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> list[Result]:
        listed, results = list(jobs), []
        self._report(what, self._done)
        for result in self.pool.map(work, listed):
            results.append(result)
            self._done = min(self._done + share / len(listed), 1.0)
            self._report(what, self._done)
        return results


def fit_variants(
    reel: Reel,
    examples: Mapping[str, Sequence[Example]],
    designs: list[Design],
    kind: str | None,
    states: int | None,
    report: Report,
) -> tuple[list[Outcome], list[str]]:
    """An outcome for each design, and a note on what was chosen for it."""

    def plan(design: Design) -> tuple[Draft, str]:
        fitted = fit_pattern(design, material.copies, kind, states)
        unused = set(examples[design.gesture]) - set(design.examples)
        arm = "both arms" if design.arm == "both" else f"{design.arm} arm"
        count = len(design.examples)
        note = f"{design.gesture} ({arm}, {count} example{'s' * (count != 1)}): {fitted.why}"
        return draft_variant(design, fitted, material.copies, list(unused)), note

    # Kernels and large array operations release the interpreter, so threads fill the cores.
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        workers = _Workers(pool, report)
        material = Material(reel, designs, lambda *task: workers.map("varying the takes", _VARYING, *task))
        planned = workers.map("fitting chains", _FITTING, plan, designs)
        # The engine scores a block of patterns with one stride for the price of one.
        drafts = sorted((draft for draft, _ in planned), key=lambda draft: draft.pattern.stride)
        outcomes = []
        for first in range(0, len(drafts), WIDTH):
            block = drafts[first : first + WIDTH]
            outcomes += _complete(
                block, material, workers, len(block) / len(drafts), outlined=len(examples) > 1
            )
    return sorted(outcomes, key=lambda outcome: designs.index(outcome.design)), [note for _, note in planned]


def _complete(
    drafts: list[Draft], material: Material, workers: _Workers, share: float, outlined: bool
) -> list[Outcome]:
    """Fit the verifiers, readouts and any outlines of one block, which is `share` of all drafts."""
    examples = max(len(draft.design.examples) for draft in drafts)
    candidates = min(max(_CANDIDATES_PER_EXAMPLE * examples, _CANDIDATES[0]), _CANDIDATES[1])

    def scan(index: int) -> list[Candidates]:
        room = candidates * len(material.copies[index].t) // material.rows + 100
        return collect(drafts, material.copies[index], material.simulated_from, room, index)

    def verify(index: int) -> tuple[Verifier, Validation]:
        return fit_verifier(drafts[index], [found[index] for found in scans], material)

    def read(draft: Draft) -> tuple[tuple[Readout, ...], HeldPose | None, Floats]:
        readouts, errors = fit_readouts(draft.design, draft.unseen, material.copies[0])
        held = fit_held_pose(draft.design, material.copies[0], readouts[0].sd) if readouts else None
        return readouts, held, errors

    scans = workers.map("finding near misses", share * _SCANNING, scan, range(len(material.copies)))
    readings = workers.pool.map(read, drafts)
    outlines = workers.pool.map(
        lambda draft: fit_outline(draft.design, material.copies) if outlined else None, drafts
    )
    verifiers = workers.map("setting thresholds", share * _VERIFYING, verify, range(len(drafts)))
    outcomes = []
    for draft, (verifier, validation), (readouts, held, errors), outline in zip(
        drafts, verifiers, readings, outlines, strict=True
    ):
        parts = {name: getattr(draft.pattern, name) for name in Pattern.model_fields}
        variant = Variant(
            **parts, verifier=verifier, onset=draft.onset, readouts=readouts, held=held, outline=outline
        )
        outcomes.append(Outcome(draft.design, variant, validation, errors))
    return outcomes
