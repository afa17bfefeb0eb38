"""Training, from takes to models: examples, chains and readouts, verifiers, and cross-validation."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from gestured.arrays import Floats
from gestured.engine.lanes import WIDTH
from gestured.errors import InputError
from gestured.hmm.emissions import family
from gestured.model.model import MAX_STATES, Model, Parameter, Variant, Verifier
from gestured.motion.features import RATE_HZ
from gestured.motion.labels import Take
from gestured.reporting import Report, unreported
from gestured.training import validation
from gestured.training.chains import Fitted, fit_outline, fit_pattern
from gestured.training.dataset import Dataset, everyday_movement
from gestured.training.examples import Example, find_examples, gesture_names, parameter_names, prepared
from gestured.training.excerpts import Excerpts
from gestured.training.folds import Folds
from gestured.training.held_poses import fit_held_pose
from gestured.training.mirror import with_mirror_images
from gestured.training.network import fit_verifiers
from gestured.training.readouts import ReadoutFitter
from gestured.training.samples import Sampler, Samples, near_miss_weight
from gestured.training.settings import Settings
from gestured.training.tasks import Task, split_tasks
from gestured.training.thresholds import tune, tuned

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOVEMENT_ROWS = 4000
_SAMPLES_IN_MEMORY = 1_800_000
_WILD_SDS = 5.0
_MOST_NAMED = 5


class Training(NamedTuple):
    models: dict[str, Model]
    #: What was chosen, and what looks wrong.
    notes: list[str]


class _Draft(NamedTuple):
    """A variant that lacks only its verifier."""

    task: Task
    fitted: Fitted
    parts: dict[str, Any]
    #: Held out, for each example that θ was fitted to.
    theta_errors: dict[Example, Floats]


class _Workers:
    """Kernels and large array operations release the interpreter, so threads fill the cores."""

    def __init__(self, pool: ThreadPoolExecutor, report: Report) -> None:
        self._pool, self._report, self._done = pool, report, 0.0

    def map(self, what: str, share: float, work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
        listed, results = list(jobs), []
        self._report(what, self._done)
        for result in self._pool.map(work, listed):
            results.append(result)
            self._done = min(self._done + share / len(listed), 1.0)
            self._report(what, self._done)
        return results


def train(
    takes: Sequence[Take],
    *,
    gestures: Sequence[str] = (),
    kind: str | None = None,
    states: int | None = None,
    mirror: bool = False,
    settings: Settings | None = None,
    report: Report = unreported,
) -> Training:
    """A model for each of `gestures`, or for every one that is labelled. All other movement is background.

    `kind` and `states` are chosen by cross-validation unless given. `mirror` teaches each gesture's mirror
    image to the other arm. `report` is told what is being done, and the fraction that is finished.
    """
    names, settings = gesture_names(takes, gestures), settings or Settings()
    if kind:
        family(kind)
    if states is not None and not 1 <= states <= MAX_STATES:
        raise InputError(f"a model has 1 to {MAX_STATES} states, so {states} is not possible")
    takes, notes = prepared(takes), []
    if mirror:
        takes, notes = with_mirror_images(takes, names)
    examples, tasks = find_examples(takes, names), []
    for name in names:
        own, left_out = split_tasks(name, examples[name])
        tasks += own
        notes += _some(name, left_out)
    people = len({example.take.subject for task in tasks for example in task.examples})
    settings = replace(settings, variation=settings.variation * min(1, (settings.people / people) ** 0.3))

    own, everyday = _datasets(takes, tasks, settings)
    offsets = dict(zip(takes, own.offsets.tolist(), strict=True))
    folds = Folds([e for task in tasks for e in task.examples], offsets, settings.folds)
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        workers, movement = _Workers(pool, report), _movement(own, everyday)

        def draft(task: Task) -> _Draft:
            own_movement = movement[:, own.locate(task.features.names)]
            return _draft(Excerpts(task, settings), own_movement, kind, states, outlined=len(names) > 1)

        drafts = workers.map("fitting chains", 0.25, draft, tasks)
        verifiers = _verifiers(drafts, own, everyday, offsets, folds, settings, workers)
    report("cross-validating", 0.9)
    members = [_models(drafts, verifiers, member) for member in range(settings.folds + 1)]
    tunings = tune(members[:-1], folds, offsets, settings)
    *by_fold, models = ({name: tuned(m, tunings[name]) for name, m in each.items()} for each in members)
    results = validation.cross_validate(by_fold, folds, offsets)
    report("cross-validating", 1.0)
    for name, result in results.items():
        own_drafts = [draft for draft in drafts if draft.task.gesture == name]
        models[name], remarks = _reviewed(models[name], own_drafts, result, own.duration_s)
        notes += remarks + _some(name, validation.confusions(name, result, examples))
    return Training(models, notes)


def _datasets(takes: Sequence[Take], tasks: Sequence[Task], settings: Settings) -> tuple[Dataset, Dataset | None]:
    """The takes, and simulated everyday movement, so that users need record no background."""
    names = list(dict.fromkeys(name for task in tasks for name in task.features.names))
    size = float(np.median([task.size for task in tasks]))
    is_flat = not any(example.tracked[:, 2].any() for task in tasks for example in task.examples)
    everyday = everyday_movement(settings.everyday_minutes, size if is_flat else None)
    own = Dataset([take.recording for take in takes], names, size)
    return own, Dataset(everyday, names, size) if everyday else None


def _movement(*datasets: Dataset | None) -> Floats:
    """An even sample of the rows of all movement."""
    batches = [d.batch(group) for d in datasets if d for group in d.groups[:: 1 + len(d.groups) // 8]]
    rows = np.concatenate([batch.rows for batch in batches])
    return rows[:: 1 + len(rows) // _MOVEMENT_ROWS].astype(np.float64)


def _draft(excerpts: Excerpts, movement: Floats, kind: str | None, states: int | None, outlined: bool) -> _Draft:
    task, settings = excerpts.task, excerpts.settings
    fitted, errors = fit_pattern(excerpts, movement, kind, states), {}
    parts: dict[str, Any] = dict(fitted.pattern) | {
        "rearm_rows": settings.rearm_rows[0],
        "outline": fit_outline(excerpts, movement) if outlined else None,
    }
    if excerpts.thetas.size:
        fitter = ReadoutFitter(excerpts)
        readouts, held_out = fitter.for_strokes(fitted.pattern)
        parts |= {"readouts": readouts, "held": fit_held_pose(excerpts, fitter.for_poses(), readouts[0].sd)}
        errors = dict(zip(excerpts.examples, held_out, strict=True))
    return _Draft(task, fitted, parts, errors)


def _verifiers(
    drafts: Sequence[_Draft],
    own: Dataset,
    everyday: Dataset | None,
    offsets: Mapping[Take, float],
    folds: Folds,
    settings: Settings,
    workers: _Workers,
) -> dict[Task, list[Verifier]]:
    """For each task, a verifier for each fold and then the one that is kept."""
    examples = np.median([len(draft.task.examples) for draft in drafts])
    wanted = min(settings.performances / examples, settings.rows / RATE_HZ / own.duration_s)
    copies = int(np.clip(wanted, *settings.copies))
    # Copy 0 is plain.
    series = [(own, range(1 + copies), False), (everyday, range(2), False)]
    if any(near_miss_weight(draft.task, settings) for draft in drafts):
        series.append((own, range(1 + copies, 2 * copies), True))
    jobs = [(d, group, copy, near) for d, seeds, near in series if d for copy in seeds for group in d.groups]
    per_row = settings.samples / sum(len(seeds) * d.duration_s * RATE_HZ for d, seeds, _ in series if d)

    def fit_block(block: Sequence[_Draft]) -> list[list[Verifier]]:
        sampler = Sampler([(draft.task, draft.fitted) for draft in block], own.columns, offsets, settings)

        def sample(job: int) -> list[Samples]:
            dataset, group, copy, near_misses = jobs[job]
            batch = dataset.batch(group, settings if copy else None, copy, near_misses)
            return sampler.sample(batch, per_row * len(batch.t), dataset is everyday, seed=job)

        def fit(index: int) -> list[Verifier]:
            samples = Samples.join([found[index] for found in sampled])
            return fit_verifiers(block[index].fitted.pattern, samples, folds.at(samples.t), settings)

        share = len(block) / len(drafts)
        sampled = workers.map("finding near misses", 0.3 * share, sample, range(len(jobs)))
        return workers.map("fitting verifiers", 0.35 * share, fit, range(len(block)))

    # The engine scores a block of patterns with one stride for the price of one.
    ordered = sorted(drafts, key=lambda draft: draft.fitted.pattern.stride)
    width = min(WIDTH, max(_SAMPLES_IN_MEMORY // settings.samples, 1))
    fitted = [each for first in range(0, len(ordered), width) for each in fit_block(ordered[first : first + width])]
    return {draft.task: each for draft, each in zip(ordered, fitted, strict=True)}


def _models(drafts: Sequence[_Draft], verifiers: Mapping[Task, list[Verifier]], member: int) -> dict[str, Model]:
    models = {}
    for name in dict.fromkeys(draft.task.gesture for draft in drafts):
        own = [draft for draft in drafts if draft.task.gesture == name]
        variants = tuple(Variant(**draft.parts, verifier=verifiers[draft.task][member]) for draft in own)
        examples = [example for draft in own for example in draft.task.examples]
        ranges = zip(parameter_names([e.label for e in examples]), np.array([e.theta for e in examples]).T, strict=True)
        models[name] = Model(
            states=variants[0].states,
            features=variants[0].features,
            parameters=tuple(Parameter(name=n, low=v.min(), high=v.max()) for n, v in ranges),
            variants=variants,
        )
    return models


def _reviewed(
    model: Model, drafts: Sequence[_Draft], result: validation.Validation, recorded_s: float
) -> tuple[Model, list[str]]:
    """The model with its figures, and notes on what was chosen and what looks wrong."""
    gesture, examples = drafts[0].task.gesture, [example for draft in drafts for example in draft.task.examples]
    notes, doubts = [], validation.doubts(result, examples)
    for draft, variant in zip(drafts, model.variants, strict=True):
        held = ", and must be held for a moment" if examples[0].held else ""
        notes.append(f"{draft.task}: {variant.chain.emissions.kind} with {variant.states} states{held}")
        doubts += [
            f"{example} shows another θ than its label gives; is it mislabelled?"
            for example, error in draft.theta_errors.items()
            if (np.abs(error) > _WILD_SDS * np.nanstd(list(draft.theta_errors.values())[:200], axis=0) + 1e-9).any()
        ]
    notes += [
        f"{gesture}: {parameter.name} is {parameter.low:g} in every example, so it will always be reported"
        for parameter in model.parameters
        if parameter.low == parameter.high
    ]
    figures: dict[str, float] = {"examples": len(examples)}
    if len(examples) >= validation.FEWEST_EXAMPLES:
        errors = np.abs([error for draft in drafts for error in draft.theta_errors.values()]).T
        figures |= validation.figures(result, examples, recorded_s)
        figures |= {f"error_{p.name}": float(np.nanmean(e)) for p, e in zip(model.parameters, errors, strict=True)}
    return model.model_copy(update={"cross_validation": figures}), notes + _some(gesture, doubts)


def _some(gesture: str, notes: list[str]) -> list[str]:
    more = [f"and {len(notes) - _MOST_NAMED} more like these"] if len(notes) > _MOST_NAMED else []
    return [f"{gesture}: {note}" for note in notes[:_MOST_NAMED] + more]
