"""How good a newly taught gesture is, and what its teacher can do about it."""

from gestured.model.model import Model
from gestured.teaching.collisions import find_collisions
from gestured.teaching.folders import Folders
from gestured.teaching.result import Figure, Result
from gestured.teaching.takes import TakeFolder
from gestured.teaching.wording import counted, quantity, quantity_name

#: One miss among a handful of takes is no cause for alarm.
_GOOD_RECALL = 0.75
#: The mean error, as a share of the parameter's range. Always guessing the middle would give a quarter.
_GOOD_ERROR = 0.125


def assess(model: Model, notes: list[str], takes: TakeFolder, folders: Folders) -> Result:
    measured, advice = model.cross_validation, []
    recall = measured.get("recall")
    poor = recall is None or recall < _GOOD_RECALL
    figures = [
        Figure(name="Takes used", value=str(len(takes.labels))),
        Figure(name="Recognised", value="not measured" if recall is None else f"{recall:.0%}"),
    ]
    if poor:
        advice.append(
            "It will often be missed. Drop the takes that differ from the rest, and record more, "
            "each made in the same way and with the same arm."
        )
    if takes.has_other_movement and "false_alarms" in measured:
        alarms, seconds = round(measured["false_alarms"]), 60 * measured["other_minutes"]
        figures.append(Figure(name="False alarms", value=f"{alarms} in {seconds:.0f} s"))
        if alarms:
            advice.append(
                f"It fired {counted(alarms, 'time')} when it was not meant. If your other movement "
                "had the gesture in it, drop that take and record it again."
            )
    else:
        figures.append(Figure(name="False alarms", value="not measured"))
        advice.append("It has seen none of your other movement, so it may fire by itself. Record some.")
    for parameter in model.parameters:
        if (error := measured.get(f"error_{parameter.name}")) is not None:
            name = quantity_name(parameter.name)
            figures.append(Figure(name=f"Mean error of {name}", value=quantity(parameter.name, error, 2)))
            if not error <= _GOOD_ERROR * (parameter.high - parameter.low):
                advice.append(f"It reads {name} poorly. Drop the takes that do not show what was asked for.")
    collisions = find_collisions(model, takes, folders)
    return Result(figures=figures, poor=poor, advice=advice, collisions=collisions, notes=notes)
