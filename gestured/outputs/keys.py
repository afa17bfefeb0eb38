"""A key on the desktop for each chosen gesture or hand shape."""

from collections.abc import Collection
from typing import Annotated, get_args

from pydantic import ConfigDict, Field, PlainValidator

from gestured.errors import InputError
from gestured.outputs import Output, OutputSettings
from gestured.outputs._desktop import open_keyboard
from gestured.outputs._desktop.key_names import Chord, parse_chord
from gestured.outputs._detached import Detached
from gestured.protocol.messages import Detection, Hand, Message, Shape, Status

_SHAPES = [shape for shape in get_args(Shape) if shape != "none"]


class Settings(OutputSettings):
    """Its keys are the names of gestures and shapes, in lower case like every key of the configuration."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[Chord, PlainValidator(parse_chord)]] = Field(init=False)

    def check_gestures(self, loaded: Collection[str]) -> None:
        known = {*map(str.lower, loaded), *_SHAPES}
        if unknown := [name for name, _ in self if name not in known]:
            raise InputError(
                f"a key is set for {unknown[0]!r:.80}, but the gestures are {', '.join(loaded)} "
                f"and the shapes are {', '.join(_SHAPES)}"
            )


class Keys(Output):
    families = frozenset({Detection.family, Hand.family, Status.family})

    def __init__(self, settings: Settings) -> None:
        self._chords: dict[str, Chord] = dict(settings)
        self._keyboard = open_keyboard({key for chord in self._chords.values() for key in chord})
        self._gestures: set[str] = set()

    def send(self, message: Message) -> None:
        match message:
            case Status():
                self._gestures = set(map(str.lower, message.gestures))
            case Detection():
                self._tap(message.gesture.lower())
            # A gesture taught under a shape's name replaces it, or one fist would press the key twice.
            case Hand() if message.shape not in self._gestures:
                self._tap(message.shape)

    def _tap(self, name: str) -> None:
        if chord := self._chords.get(name):
            self._keyboard.tap(chord)


def open_output(settings: Settings) -> Output:
    return Detached("keys", Keys, settings)
