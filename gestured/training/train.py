"""Training, from takes to models: examples, chains and readouts, verifiers, thresholds and figures."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from gestured.errors import InputError
from gestured.hmm.emissions import family
from gestured.model.model import MAX_STATES, Model
from gestured.motion.labels import Take
from gestured.support.arrays import Singles
from gestured.support.reporting import Report, unreported
from gestured.training import review
from gestured.training.dataset import Dataset
from gestured.training.everyday import everyday_movement
from gestured.training.examples import find_examples, gesture_names, prepared
from gestured.training.excerpts import Excerpts
from gestured.training.finger_use import with_finger_use
from gestured.training.folds import Folds
from gestured.training.mirror import with_mirror_images
from gestured.training.settings import Settings
from gestured.training.tasks import GivenChain, Task, split_tasks, typical_examples
from gestured.training.thresholds import tune, tuned
from gestured.training.validation import cross_validate
from gestured.training.variants import PartialVariant, assemble, fit_partial_variant
from gestured.training.verifiers import fit_verifiers
from gestured.training.workers import Workers

_MOVEMENT_ROWS = 4000


class Training(NamedTuple):
    models: dict[str, Model]
    #: What was chosen, and what looks wrong.
    notes: list[str]


def train(
    takes: Sequence[Take],
    *,
    gestures: Sequence[str] = (),
    kind: str | None = None,
    states: int | None = None,
    mirror: bool = False,
    chains: Mapping[str, GivenChain] = {},
    settings: Settings | None = None,
    report: Report = unreported,
) -> Training:
    """A model for each of `gestures`, or for every one that is labelled. All other movement is background.

    `kind` and `states` are chosen by cross-validation unless given. `mirror` teaches each gesture's mirror
    image to the other arm. `chains` are used as they are, for the gestures that they name.
    `report` is told what is being done, and the fraction that is finished.
    """
    names, settings = gesture_names(takes, gestures), settings or Settings()
    if kind:
        family(kind)
    if states is not None and not 1 <= states <= MAX_STATES:
        raise InputError(f"a model has 1 to {MAX_STATES} states, so {states} is not possible")
    takes = prepared(takes)
    takes, notes = with_mirror_images(takes, names) if mirror else (takes, [])
    examples, tasks = with_finger_use(find_examples(takes, names)), []
    for name in names:
        by_arm, left_out = split_tasks(name, examples[name], chains.get(name))
        tasks += by_arm
        notes += review.some(name, left_out)
    used = [example for task in tasks for example in task.examples]
    people = len({example.take.subject for example in used})
    settings = replace(settings, variation=settings.variation * min(1, (settings.people / people) ** 0.3))

    own, everyday = _datasets(takes, tasks, settings)
    offsets = dict(zip(takes, own.offsets.tolist(), strict=True))
    folds, movement = Folds(used, offsets, settings.folds), _movement(own, everyday)

    def partial(task: Task) -> PartialVariant:
        rows = movement[:, own.locate(task.features.names)].astype(np.float64)
        return fit_partial_variant(Excerpts(task, settings), rows, kind, states, outlined=len(names) > 1)

    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        workers = Workers(pool, report)
        partials = workers.map("fitting chains", 0.25, partial, tasks)
        verifiers = fit_verifiers(partials, own, everyday, offsets, folds, settings, workers)

    report("cross-validating", 0.9)
    members = [assemble(partials, verifiers, member) for member in range(settings.folds + 1)]
    tunings = tune(members[:-1], folds, offsets, settings)
    *by_fold, models = ({name: tuned(m, tunings[name]) for name, m in each.items()} for each in members)
    for name, result in cross_validate(by_fold, folds, offsets).items():
        its = [partial for partial in partials if partial.task.gesture == name]
        figures = review.figures(models[name], its, result, own.duration_s)
        models[name] = models[name].model_copy(update={"cross_validation": figures})
        notes += review.remarks(models[name], its, result, tunings[name].lookalikes)
        notes += review.confusions(name, tunings[name].lookalikes, examples)
    report("cross-validating", 1.0)
    return Training(models, notes)


def _datasets(
    takes: Sequence[Take], tasks: Sequence[Task], settings: Settings
) -> tuple[Dataset, Dataset | None]:
    """The takes, and simulated everyday movement."""
    names = list(dict.fromkeys(name for task in tasks for name in task.features.names))
    size = float(np.median([task.size for task in tasks]))
    is_flat = not any(example.tracked[:, 2].any() for task in tasks for example in task.examples)
    fingers = any(task.examples[0].fingers for task in tasks)
    needed = typical_examples(tasks) / settings.everyday_examples
    minutes = round(settings.everyday_minutes * np.clip(needed, 1, settings.most_everyday))
    everyday = everyday_movement(minutes, size if is_flat else None, fingers)
    sizes = {
        example.take: task.size for task in sorted(tasks, key=lambda t: -t.size) for example in task.examples
    }
    own = Dataset([take.recording for take in takes], names, [sizes.get(take, size) for take in takes])
    return own, Dataset(everyday, names, [size] * len(everyday)) if everyday else None


def _movement(*datasets: Dataset | None) -> Singles:
    """An even sample of the rows of all movement."""
    batches = [d.batch(group) for d in datasets if d for group in d.groups[:: 1 + len(d.groups) // 8]]
    rows = np.concatenate([batch.rows for batch in batches])
    return rows[:: 1 + len(rows) // _MOVEMENT_ROWS]
