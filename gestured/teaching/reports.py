"""What the training process says."""

from pydantic import BaseModel


class Step(BaseModel):
    what: str
    fraction: float


class Figure(BaseModel):
    name: str
    value: str


class Trained(BaseModel):
    #: The text of the model's file.
    model: str
    #: Measured on takes that were held out.
    figures: list[Figure]
    notes: list[str]
