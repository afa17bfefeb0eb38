"""Cross-validation by subject: nobody is tested on models that were trained on them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold

from gestured.errors import InputError
from gestured.evaluation.pairing import DEFAULT_TOLERANCE_S
from gestured.evaluation.run import DEFAULT_SENSITIVITY, Sweep, check_options
from gestured.evaluation.scores import Evaluation
from gestured.motion.labels import Take
from gestured.support.reporting import Report, unreported
from gestured.training.examples import gesture_names
from gestured.training.train import train

DEFAULT_FOLDS = 5

log = logging.getLogger(__name__)


def cross_validate(
    takes: Sequence[Take], *, sensitivity: float = DEFAULT_SENSITIVITY, **options: Any
) -> Evaluation:
    """Train without each fold's people, and evaluate on them. `cross_validate_sweep` has the options."""
    return cross_validate_sweep(takes, [sensitivity], **options)[0]


def cross_validate_sweep(
    takes: Sequence[Take],
    sensitivities: Sequence[float],
    *,
    folds: int = DEFAULT_FOLDS,
    gestures: Sequence[str] = (),
    tolerance_s: float = DEFAULT_TOLERANCE_S,
    report: Report = unreported,
    **training: Any,
) -> list[Evaluation]:
    """One evaluation for each sensitivity. `training` is passed on to `train`."""
    check_options(sensitivities, tolerance_s)
    names = gesture_names(takes, gestures)
    splits = _split(takes, folds)
    lessons = [_teachable(names, seen, unseen) for seen, unseen in splits]
    sweeps: list[list[Evaluation]] = []
    for done, ((seen, unseen), taught) in enumerate(zip(splits, lessons, strict=True)):

        def tell(what: str, fraction: float, done: int = done) -> None:
            report(f"fold {done + 1} of {len(splits)}: {what}", (done + fraction) / len(splits))

        try:
            models = train(seen, gestures=taught, report=tell, **training).models
        except InputError as error:
            raise InputError(f"training without {', '.join(_subjects(unseen))}: {error}") from error
        sweep = Sweep(models, sensitivities, tolerance_s, gestures=names)
        for take in unseen:
            sweep.judge(take, sweep.play([take.recording]))
        sweeps.append(sweep.evaluations())
    held_out = tuple(_subjects(unseen) for _, unseen in splits)
    return [
        replace(each[0], files=[file for fold in each for file in fold.files], folds=held_out)
        for each in zip(*sweeps, strict=True)
    ]


def _split(takes: Sequence[Take], folds: int) -> list[tuple[list[Take], list[Take]]]:
    """Each fold's takes to train on and to test. Those of other movement with no subject are dealt singly."""
    if folds < 2:
        raise InputError(f"cross-validation needs 2 folds or more, not {folds}")
    if nameless := [take for take in takes if take.labels and not take.subject]:
        raise InputError(
            f"{nameless[0].labels[0].origin or nameless[0].name}: no subject is given; cross-validation "
            "holds out whole people, so fill in the column subject for every labelled recording"
        )
    people = [take.subject for take in takes for _ in take.labels]
    if len(set(people)) < 2:
        raise InputError(f"cross-validation needs labels of two subjects or more, but all are {people[0]}'s")
    count = min(folds, len(set(people)))
    groups = np.array(people)
    splits = GroupKFold(count).split(groups, groups=groups)
    fold_of = {person: fold for fold, (_, tested) in enumerate(splits) for person in groups[tested].tolist()}
    owners = [take.subject or take for take in takes]
    idle = dict.fromkeys(owner for owner in owners if owner not in fold_of)
    fold_of |= {owner: turn % count for turn, owner in enumerate(idle)}
    dealt = [(take, fold_of[owner]) for take, owner in zip(takes, owners, strict=True)]
    return [
        ([take for take, its in dealt if its != fold], [take for take, its in dealt if its == fold])
        for fold in range(count)
    ]


def _teachable(names: Sequence[str], seen: Sequence[Take], unseen: Sequence[Take]) -> list[str]:
    made = {label.gesture for take in seen for label in take.labels}
    lacking, people = [name for name in names if name not in made], ", ".join(_subjects(unseen))
    if len(lacking) == len(names):
        raise InputError(f"nobody but {people} makes {', '.join(names)}, so nothing is left to train on")
    if lacking:
        log.warning("nobody but %s makes %s, so those labels count as misses", people, ", ".join(lacking))
    return [name for name in names if name in made]


def _subjects(takes: Sequence[Take]) -> tuple[str, ...]:
    return tuple(sorted({take.subject for take in takes} - {""}))
