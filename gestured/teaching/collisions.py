"""Whether a new gesture and one that is already there fire on each other's performances."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from gestured.errors import InputError
from gestured.evaluation.run import Player
from gestured.model.model import Model
from gestured.motion.labels import Take
from gestured.simulation import BUNDLED, Person, Scene, Tracker, enact
from gestured.teaching.catalog import Entry, entries
from gestured.teaching.folders import Folders
from gestured.teaching.in_use import readable_models
from gestured.teaching.takes import TakeFolder

#: Gestures collide if one fires on at least this many of the other's takes, and on this share of them.
_FEWEST, _SHARE = 2, 0.25
_SIMULATED_PEOPLE = 4


def find_collisions(model: Model, takes: TakeFolder, folders: Folders) -> dict[str, str]:
    """A sentence for each gesture that it collides with."""
    name, own = takes.lesson.name, _performances(takes)
    others = {other: known for other, known in readable_models(folders)[0].items() if other != name}
    fired = _fired(Player(others), own) if others else Counter()
    player, collisions = Player({name: model}), {}
    for entry in (entry for entry in entries(folders) if entry.name in others):
        other, theirs, findings = entry.name, _examples(entry, folders), []
        if _is_many(fired[other], own):
            findings.append(f"{fired[other]} of your {len(own)} takes set it off too")
        if _is_many(count := _fired(player, theirs)[name], theirs):
            kind = "simulated performances" if entry.kind == "bundled" else "takes"
            findings.append(f"{name} fires on {count} of {len(theirs)} {kind} of {other}")
        if findings:
            collisions[other] = (
                f"Collides with {other}: {', and '.join(findings)}. "
                "Switch one of them off, or teach a movement that differs more."
            )
    return collisions


def _fired(player: Player, takes: Sequence[Take]) -> Counter[str]:
    """On how many of the takes each gesture fires, from the start of the stroke on."""
    return Counter(
        gesture
        for take in takes
        for gesture in {
            found.gesture for found in player.play([take.recording]) if found.t >= take.labels[0].start
        }
    )


def _is_many(count: int, takes: Sequence[Take]) -> bool:
    return count >= max(_FEWEST, _SHARE * len(takes))


def _performances(takes: TakeFolder) -> list[Take]:
    return [take for take in takes.kept if take.labels]


def _examples(entry: Entry, folders: Folders) -> list[Take]:
    if entry.kind == "bundled" and entry.name in BUNDLED:
        return [_simulated(entry.name, seed) for seed in range(_SIMULATED_PEOPLE)]
    with suppress(InputError):  # A model that was trained elsewhere has no takes here.
        return _performances(TakeFolder.open(folders.takes, entry.name))
    return []


def _simulated(gesture: str, seed: int) -> Take:
    scene = Scene(seed, Person.random(seed), Tracker(fingers=True))
    scene.actor.wait(1.0)
    enact(scene.actor, gesture, side="right")
    scene.actor.wait(0.5)
    return scene.take()
