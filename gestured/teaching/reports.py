"""What the training process says, as one line of JSON each."""

from pydantic import BaseModel, TypeAdapter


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


class Failed(BaseModel):
    error: str


REPORT: TypeAdapter[Step | Trained | Failed] = TypeAdapter(Step | Trained | Failed)
