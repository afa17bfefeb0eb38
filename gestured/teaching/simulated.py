"""The simulated person as a teacher: what they perform for a lesson, and when."""

from typing import Any

from gestured.errors import InputError
from gestured.simulation import REPERTOIRE, Person
from gestured.simulation.gestures import look_up, reachable
from gestured.teaching.coach import Cue
from gestured.teaching.lesson import Lesson
from gestured.teaching.wording import quantity, quantity_name

#: About how long one of the simulated person's everyday movements lasts.
_EVERYDAY_S = 4


def movement_for(lesson: Lesson) -> str:
    """The movement that the lesson names, or else the only one with its parameters, or else its namesake."""
    fitting = [name for name, known in REPERTOIRE.items() if set(known.parameters) == lesson.parameter_names]
    movement = lesson.movement or (fitting[0] if len(fitting) == 1 else lesson.name)
    if movement not in fitting:
        if lesson.movement:
            carried = " and ".join(look_up(movement).parameters) or "no quantity"
            raise InputError(f"the simulated person's {movement} carries {carried}, and so must the lesson")
        if fitting:
            raise InputError(f"say with --movement what the simulated person does: {', '.join(fitting)}")
        choices = "; ".join(f"{', '.join(g.parameters)} ({n})" for n, g in REPERTOIRE.items() if g.parameters)
        raise InputError(f"the simulated person can only perform these parameters: {choices}")
    for wanted in lesson.parameters:
        low, high = reachable(Person())[wanted.name]
        if wanted.low < low or wanted.high > high:
            raise InputError(
                f"the simulated person cannot show {wanted}; keep {quantity_name(wanted.name)} between "
                f"{quantity(wanted.name, low)} and {quantity(wanted.name, high)}"
            )
    return movement


def simulator_request(lesson: Lesson, before: Cue, cue: Cue) -> dict[str, Any] | None:
    """What to ask of the simulated person as the cue changes, if anything."""
    if cue.phase == "other":
        due = cue.seconds_left // _EVERYDAY_S != before.seconds_left // _EVERYDAY_S
        return {"gesture": "everyday"} if due else None
    if cue.phase == before.phase:
        return None
    if cue.phase == "go":
        return {"gesture": lesson.movement, "label": lesson.name, "theta": cue.theta, "hold_s": 60}
    # After a wait the daemon may have restarted, and its person must again be told not to improvise.
    return {"gesture": "rest", "auto": False} if before.phase in ("go", "waiting") else None
