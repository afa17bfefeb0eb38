"""Putting a gesture's trained variants together as a model, with what cross-validation found."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gestured.arrays import Floats
from gestured.model.model import Model, Parameter, Variant
from gestured.training import review
from gestured.training.design import Design
from gestured.training.examples import Example, parameter_names
from gestured.training.reel import Reel
from gestured.training.threshold import Validation

#: With fewer examples, each fold sees a varied copy of every one, and its figures would flatter.
FEWEST_TO_VALIDATE = 4


class Outcome(NamedTuple):
    design: Design
    variant: Variant
    validation: Validation
    #: (examples, d), held out.
    theta_errors: Floats


def assemble(outcomes: Sequence[Outcome], reel: Reel) -> Model:
    examples = [example for outcome in outcomes for example in outcome.design.examples]
    names = parameter_names([example.label for example in examples])
    thetas = np.array([example.theta for example in examples])
    validated = [outcome for outcome in outcomes if len(outcome.design.examples) >= FEWEST_TO_VALIDATE]
    return Model(
        states=outcomes[0].variant.states,
        features=outcomes[0].variant.features,
        parameters=tuple(
            Parameter(name=n, low=v.min(), high=v.max()) for n, v in zip(names, thetas.T, strict=True)
        ),
        cross_validation={"examples": len(examples)}
        | (_figures(validated, names, reel) if validated else {}),
        variants=tuple(outcome.variant for outcome in outcomes),
    )


def remarks(
    outcomes: Sequence[Outcome], model: Model, examples: Mapping[str, Sequence[Example]]
) -> list[str]:
    gesture = outcomes[0].design.gesture
    notes = [
        f"{gesture}: {parameter.name} is {parameter.low:g} in every example, so it will always be reported"
        for parameter in model.parameters
        if parameter.low == parameter.high
    ]
    for design, variant, validation, theta_errors in outcomes:
        sd = variant.readouts[0].sd if variant.readouts else np.empty(0)
        notes += review.doubts(design, validation, theta_errors, sd)
    alike_t = np.concatenate([outcome.validation.alike_t for outcome in outcomes])
    return notes + review.confusions(gesture, alike_t, examples)


def _figures(outcomes: Sequence[Outcome], parameters: Sequence[str], reel: Reel) -> dict[str, float]:
    """On the user's own takes: the simulated movement that follows them on the reel is left out."""
    validations = [outcome.validation for outcome in outcomes]
    alarms = sum(v.alarm_weight[v.alarm_t <= reel.recording.t[-1]].sum() for v in validations)
    errors = np.abs(np.concatenate([outcome.theta_errors for outcome in outcomes]))
    return {
        "recall": float(np.concatenate([v.found for v in validations]).mean()),
        "false_alarms_per_hour": 3600 * alarms / reel.recorded_s,
        **{
            f"error_{name}": float(np.nanmean(error))
            for name, error in zip(parameters, errors.T, strict=True)
        },
    }
