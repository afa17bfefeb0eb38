"""Training, from takes to models. Each step has a module of its own; this one puts them in order."""

from collections.abc import Sequence
from typing import NamedTuple

from gestured.errors import InputError
from gestured.hmm.emissions import family
from gestured.model.model import MAX_STATES, Model
from gestured.motion.labels import Take
from gestured.reporting import Report, unreported
from gestured.training import review
from gestured.training.examples import find_examples, gesture_names
from gestured.training.mirror import mirrored, reflected_name
from gestured.training.outcome import assemble, remarks
from gestured.training.reel import Reel, with_room
from gestured.training.variants import fit_variants


class Training(NamedTuple):
    models: dict[str, Model]
    #: What was chosen and why, and what looks wrong.
    notes: list[str]


def train(
    takes: Sequence[Take],
    *,
    gestures: Sequence[str] = (),
    kind: str | None = None,
    states: int | None = None,
    mirror: bool = False,
    report: Report = unreported,
) -> Training:
    """A model for each of `gestures`, or for every one that is labelled. All other movement is background.

    `kind` and `states` are chosen by cross-validation unless given. `mirror` teaches each gesture's mirror
    image to the other arm. `report` is told what is being done, and the fraction that is finished.
    """
    names = gesture_names(takes, gestures)
    if kind:
        family(kind)
    if states is not None and not 1 <= states <= MAX_STATES:
        raise InputError(f"a model has 1 to {MAX_STATES} states, so {states} is not possible")
    notes: list[str] = []
    if mirror:
        labelled = {label.gesture for take in takes for label in take.labels}
        lonely = [name for name in names if reflected_name(name) not in labelled]
        notes += [
            f"{name}: not mirrored, since its mirror image would be {reflected_name(name)}" for name in lonely
        ]
        takes = [*takes, *mirrored(takes)]
    if not any(len(take.recording) for take in takes):
        raise InputError("every recording is empty")
    reel = Reel.of([with_room(take) for take in takes if len(take.recording)])
    examples = find_examples(reel, names)
    designs = [design for name in names for design in review.sound_designs(name, examples[name], notes)]
    outcomes, choices = fit_variants(reel, examples, designs, kind, states, report)
    notes += choices
    models = {}
    for name in names:
        own = [outcome for outcome in outcomes if outcome.design.gesture == name]
        models[name] = assemble(own, reel)
        notes += remarks(own, models[name], examples)
    return Training(models, notes)
