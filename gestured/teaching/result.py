"""How a taught gesture turned out, as it is shown to the teacher and kept in result.json."""

from pydantic import BaseModel


class Figure(BaseModel):
    name: str
    value: str


class Result(BaseModel):
    #: The figures are measured on takes that were held out.
    figures: list[Figure]
    #: Whether it misses too many of them to be relied on.
    poor: bool
    #: What to do about each figure that is bad.
    advice: list[str]
    #: A warning for each gesture that it collides with, by name, to be shown while that one is switched on.
    collisions: dict[str, str]
    notes: list[str]
