"""A variant that lacks only its verifier, and putting variants together as models."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gestured.model.model import Model, Parameter, Variant, Verifier
from gestured.support.arrays import Floats
from gestured.training.chains import Fitted, fit_outline, fit_pattern
from gestured.training.examples import Example, parameter_names
from gestured.training.excerpts import Excerpts
from gestured.training.held_poses import fit_held_pose
from gestured.training.readouts import ReadoutFitter
from gestured.training.tasks import Task


class Draft(NamedTuple):
    task: Task
    fitted: Fitted
    parts: dict[str, Any]
    #: Held out, for each example that θ was fitted to.
    theta_errors: dict[Example, Floats]


def fit_draft(
    excerpts: Excerpts, movement: Floats, kind: str | None, states: int | None, outlined: bool
) -> Draft:
    task, settings = excerpts.task, excerpts.settings
    fitted, errors = fit_pattern(excerpts, movement, kind, states), {}
    parts: dict[str, Any] = dict(fitted.pattern) | {
        # A shape that flickers while it is kept must not fire again.
        "rearm_rows": settings.rearm_rows[-1 if task.examples[0].shape else 0],
        "outline": fit_outline(excerpts, movement) if outlined else None,
    }
    if excerpts.thetas.size:
        fitter = ReadoutFitter(excerpts)
        readouts, held_out = fitter.for_strokes(fitted.pattern)
        parts |= {"readouts": readouts, "held": fit_held_pose(excerpts, fitter.for_poses(), readouts[0].sd)}
        errors = dict(zip(excerpts.examples, held_out, strict=True))
    return Draft(task, fitted, parts, errors)


def assemble(
    drafts: Sequence[Draft], verifiers: Mapping[Task, list[Verifier]], member: int
) -> dict[str, Model]:
    models = {}
    for name in dict.fromkeys(draft.task.gesture for draft in drafts):
        own = [draft for draft in drafts if draft.task.gesture == name]
        variants = tuple(Variant(**draft.parts, verifier=verifiers[draft.task][member]) for draft in own)
        examples = [example for draft in own for example in draft.task.examples]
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
