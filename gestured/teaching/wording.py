"""Parameters and counts as people read them. A parameter's name ends in its unit, as in size_m."""

from collections.abc import Mapping

#: By a name's ending: the factor from the stored value to the one shown, and what follows the number.
_UNITS = {"_m": (100, " cm"), "_deg": (1, "°"), "": (1, "")}


def quantity_name(parameter: str) -> str:
    return parameter.removesuffix(_ending(parameter)).replace("_", " ")


def quantity(parameter: str, value: float, digits: int = 3) -> str:
    factor, unit = _UNITS[_ending(parameter)]
    return f"{float(f'{factor * value:.{digits}g}'):g}{unit}"


def quantities(theta: Mapping[str, float]) -> str:
    return ", ".join(f"{quantity_name(name)} {quantity(name, value)}" for name, value in theta.items())


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


def _ending(parameter: str) -> str:
    return next(ending for ending in _UNITS if parameter.endswith(ending))
