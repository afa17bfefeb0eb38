"""Playing all movement to the engine, and fitting the verifiers to what it finds."""

from collections.abc import Mapping, Sequence

import numpy as np

from gestured.model.model import Verifier
from gestured.motion.features import RATE_HZ
from gestured.motion.labels import Take
from gestured.training.dataset import Dataset
from gestured.training.folds import Folds
from gestured.training.network import fit_networks
from gestured.training.samples import Sampler, Samples, near_miss_weight
from gestured.training.settings import Settings
from gestured.training.tasks import Task, typical_examples
from gestured.training.variants import PartialVariant
from gestured.training.workers import Workers

_SAMPLES_IN_MEMORY = 1_800_000


def fit_verifiers(
    partials: Sequence[PartialVariant],
    own: Dataset,
    everyday: Dataset | None,
    offsets: Mapping[Take, float],
    folds: Folds,
    settings: Settings,
    workers: Workers,
) -> dict[Task, list[Verifier]]:
    """For each task, a verifier for each fold and then their ensemble, which is kept."""
    examples = typical_examples([partial.task for partial in partials])
    wanted = min(settings.performances / examples, settings.rows / RATE_HZ / own.duration_s)
    copies = int(np.clip(wanted, *settings.copies))
    # There is only so much everyday movement, so many copies or examples would make its false alarms cheap.
    everyday_weight = max((1 + copies) ** 0.5, examples / settings.everyday_examples)
    # Copy 0 is plain.
    series = [(own, range(1 + copies), False), (everyday, range(2), False)]
    if any(near_miss_weight(partial.task, settings) for partial in partials):
        series.append((own, range(1 + copies, 1 + 2 * copies), True))
    jobs = [(d, group, copy, near) for d, seeds, near in series if d for copy in seeds for group in d.groups]
    per_row = settings.samples / sum(len(seeds) * d.duration_s * RATE_HZ for d, seeds, _ in series if d)

    def fit_block(block: Sequence[PartialVariant]) -> list[list[Verifier]]:
        samplers = [Sampler(each.task, each.fitted, own.columns, offsets, settings) for each in block]

        def sample(job: int) -> list[Samples]:
            dataset, group, copy, near_misses = jobs[job]
            batch = dataset.batch(group, settings if copy else None, copy, near_misses)
            found = [
                each.sample(batch, per_row * len(batch.t), dataset is everyday, job) for each in samplers
            ]
            weight = everyday_weight if dataset is everyday else 1.0
            return [samples._replace(weights=weight * samples.weights) for samples in found]

        def fit(index: int) -> list[Verifier]:
            samples = Samples.join([found[index] for found in sampled])
            return fit_networks(block[index].fitted.detector, samples, folds.at(samples.t), settings)

        share = len(block) / len(partials)
        sampled = workers.map("finding near misses", 0.3 * share, sample, range(len(jobs)))
        return workers.map("fitting verifiers", 0.35 * share, fit, range(len(block)))

    width = max(_SAMPLES_IN_MEMORY // settings.samples, 1)
    blocks = [partials[first : first + width] for first in range(0, len(partials), width)]
    fitted = [each for block in blocks for each in fit_block(block)]
    return {partial.task: each for partial, each in zip(partials, fitted, strict=True)}
