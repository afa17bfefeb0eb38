"""Telling the user how a model did, what was chosen for it, and which takes look wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from gestured.model.model import Model
from gestured.motion.labels import Label
from gestured.training.examples import Example
from gestured.training.validation import Validation
from gestured.training.variants import PartialVariant

#: With fewer examples, a figure would say next to nothing.
_FEWEST_EXAMPLES = 4
#: A model that finds fewer of its own examples than this is no judge of them.
_BELIEVED_RECALL = 0.7
_CONFUSED_SHARE = 0.25
_WILD_SDS = 5.0
_MOST_NAMED = 5


def figures(
    model: Model, partials: Sequence[PartialVariant], result: Validation, recorded_s: float
) -> dict[str, float]:
    """False alarms are counted in all of the takes, of which `other_minutes` are outside its own labels."""
    examples = [example for partial in partials for example in partial.task.examples]
    if len(examples) < _FEWEST_EXAMPLES:
        return {"examples": len(examples)}
    own_s = sum(max(example.label.end - example.label.start, example.duration) for example in examples)
    errors = np.abs([error for partial in partials for error in partial.theta_errors.values()]).T
    return {
        "examples": len(examples),
        "recall": result.recall,
        "false_alarms": result.false_alarms,
        "false_alarms_per_hour": 3600 * result.false_alarms / recorded_s,
        "other_minutes": float(max(recorded_s - own_s, 0)) / 60,
        **{f"error_{p.name}": float(np.nanmean(e)) for p, e in zip(model.parameters, errors, strict=True)},
    }


def remarks(
    model: Model, partials: Sequence[PartialVariant], result: Validation, lookalikes: Sequence[Label]
) -> list[str]:
    gesture, notes, doubts = partials[0].task.gesture, [], []
    # A take that is missed narrowly is only a little unusual.
    strays = set(map(id, result.missed)) - set(map(id, lookalikes))
    for partial, variant in zip(partials, model.variants, strict=True):
        held = ", and must be held for a moment" if partial.task.examples[0].held else ""
        if partial.task.examples[0].fingers:
            held = (
                ", for the hand's shape" if partial.task.examples[0].shape else f"{held}, using the fingers"
            )
        notes.append(f"{partial.task}: {variant.chain.emissions.kind} with {variant.states} states{held}")
        wild = _WILD_SDS * variant.readouts[0].sd if variant.readouts else 0
        for example in partial.task.examples:
            if id(example.label) in strays and result.recall >= _BELIEVED_RECALL:
                doubts.append(
                    f"{example} is not recognised by a model trained without it; is it mislabelled?"
                )
            elif np.any(np.abs(partial.theta_errors.get(example, 0)) > wild):
                doubts.append(f"{example} shows another θ than its label gives; is it mislabelled?")
    notes += [
        f"{gesture}: {parameter.name} is {parameter.low:g} in every example, so it will always be reported"
        for parameter in model.parameters
        if parameter.low == parameter.high
    ]
    return notes + some(gesture, doubts)


def confusions(
    gesture: str, lookalikes: Sequence[Label], examples: Mapping[str, Sequence[Example]]
) -> list[str]:
    """One stray example among three or four says little."""
    counts = Counter(label.gesture for label in lookalikes if label.gesture != gesture)
    notes = [
        f"confusable with {name}, {alike} of whose {len(rivals)} examples look just like it"
        for name, rivals in examples.items()
        if (alike := counts[name]) >= max(_CONFUSED_SHARE * len(rivals), 2)
    ]
    return some(gesture, notes)


def some(gesture: str, notes: list[str]) -> list[str]:
    more = [f"and {len(notes) - _MOST_NAMED} more like these"] if len(notes) > _MOST_NAMED else []
    return [f"{gesture}: {note}" for note in notes[:_MOST_NAMED] + more]
