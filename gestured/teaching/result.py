"""How a taught gesture turned out, as it is shown to the teacher and kept in result.json."""

from pydantic import BaseModel


class Figure(BaseModel):
    name: str
    value: str


class Result(BaseModel):
    #: Measured on takes that were held out.
    figures: list[Figure]
    #: Whether it misses too many of them to be relied on.
    poor: bool
    #: What to do about each figure that is bad.
    advice: list[str]
    #: By the name of the other gesture. One that is switched off does no harm.
    collisions: dict[str, str]
    notes: list[str]
