"""A variant that lacks only its verifier, and putting variants together as models."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gestured.model.model import Model, Parameter, Variant, Verifier
from gestured.support.arrays import Floats
from gestured.training.chains import Fitted, fit_detector, fit_outline
from gestured.training.examples import Example, parameter_names
from gestured.training.excerpts import Excerpts
from gestured.training.held_poses import fit_held_pose
from gestured.training.readouts import ReadoutFitter
from gestured.training.tasks import Task


class PartialVariant(NamedTuple):
    task: Task
    fitted: Fitted
    parts: dict[str, Any]
    #: Held out, for each example that θ was fitted to.
    theta_errors: dict[Example, Floats]


def fit_partial_variant(
    excerpts: Excerpts, movement: Floats, kind: str | None, states: int | None, outlined: bool
) -> PartialVariant:
    task, settings = excerpts.task, excerpts.settings
    fitted, errors = fit_detector(excerpts, movement, kind, states), {}
    parts: dict[str, Any] = dict(fitted.detector) | {
        # A shape that flickers while it is kept must not fire again.
        "rearm_rows": settings.rearm_rows[-1 if task.examples[0].shape else 0],
        "outline": fit_outline(excerpts, movement) if outlined else None,
    }
    if excerpts.thetas.size:
        fitter = ReadoutFitter(excerpts)
        readouts, held_out = fitter.for_strokes(fitted)
        parts |= {"readouts": readouts, "held": fit_held_pose(excerpts, fitter.for_poses(), readouts[0].sd)}
        errors = dict(zip(excerpts.examples, held_out, strict=True))
    return PartialVariant(task, fitted, parts, errors)


def assemble(
    partials: Sequence[PartialVariant], verifiers: Mapping[Task, list[Verifier]], member: int
) -> dict[str, Model]:
    models = {}
    for name in dict.fromkeys(partial.task.gesture for partial in partials):
        own = [partial for partial in partials if partial.task.gesture == name]
        variants = tuple(
            Variant(**partial.parts, verifier=verifiers[partial.task][member]) for partial in own
        )
        examples = [example for partial in own for example in partial.task.examples]
        ranges = zip(
            parameter_names([e.label for e in examples]), np.array([e.theta for e in examples]).T, strict=True
        )
        models[name] = Model(
            states=variants[0].states,
            features=variants[0].features,
            parameters=tuple(Parameter(name=n, low=v.min(), high=v.max()) for n, v in ranges),
            variants=variants,
        )
    return models
