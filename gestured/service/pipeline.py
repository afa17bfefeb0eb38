"""From frames to messages: recognition, then the cursor, then numbering. `detect` runs this too."""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import ValidationError

from gestured.motion.body import Frame
from gestured.motion.named_points import named_points
from gestured.motion.recording import Recording
from gestured.protocol import messages
from gestured.protocol.stamping import Stamper, message_kind
from gestured.spotting import events

if TYPE_CHECKING:
    from gestured.screen.pointer import Pointer

log = logging.getLogger(__name__)

SCORES_EVERY_S = 0.1
#: Stands for a score of minus infinity, which JSON cannot carry.
_NO_SCORE = -1e30


class Sink(Protocol):
    """Where messages go."""

    def wants(self, topic: str) -> bool: ...

    def send(self, message: messages.Message) -> None: ...


class Pipeline:
    def __init__(self, pointer: "Pointer", sink: Sink) -> None:
        self.recognizer, self._pointer, self._sink = pointer.recognizer, pointer, sink
        self.stamper = Stamper()
        self.frame: Frame | None = None
        self.presence: dict[str, Any] = {"person": 0, "present": False, "t": None}
        self._peaks: dict[str, events.GestureState] = {}

    def push(self, frame: Frame) -> None:
        self.frame, self._pointer.moves = frame, self._sink.wants(messages.Cursor.family)
        self._publish(self._pointer.push(frame))
        # The events are on their way, so nothing below delays them.
        if self._sink.wants(messages.Skeleton.family):
            self.send(
                messages.Skeleton, t=frame.t, person=self.presence["person"], points=named_points(frame)
            )
        self._keep_peaks()

    def push_recording(self, recording: Recording, person: int = 0) -> None:
        """Give the same messages as pushing each frame. It is faster unless `frame` messages are wanted."""
        if person or self._sink.wants(messages.Skeleton.family):
            for frame in recording:
                self.push(frame._replace(person=person))
        elif len(recording):
            self._pointer.moves = self._sink.wants(messages.Cursor.family)
            self._publish(self._pointer.push_recording(recording))
            self.frame = Frame(recording.t.item(-1), recording.points[-1])
            self._keep_peaks()

    def lose(self) -> None:
        self._publish(self._pointer.lose())

    def send_scores(self) -> None:
        if self._peaks and self.frame:
            scores = {
                name: asdict(state) | {"score": state.score if math.isfinite(state.score) else _NO_SCORE}
                for name, state in self._peaks.items()
            }
            self._peaks = {}
            self.send(messages.Scores, t=self.frame.t, gestures=scores)

    def send(self, kind: type[messages.Message], /, **fields: Any) -> None:
        self._send_if_valid(partial(self.stamper.stamp, kind, **fields))

    def _publish(self, happened: Iterable[events.Event]) -> None:
        for event in happened:
            if isinstance(event, events.Presence):
                self.presence = asdict(event)
            if self._needs(message_kind(event)):
                self._send_if_valid(partial(self.stamper.event, event))

    def _needs(self, kind: type[messages.Message]) -> bool:
        """Events get their numbers even if nobody listens, except for the cursor's, which are too many."""
        return self._pointer.moves or kind is not messages.Cursor

    def _send_if_valid(self, make: Callable[[], messages.Message]) -> None:
        try:
            self._sink.send(make())
        except ValidationError as error:
            log.error("a message was not published: %s", error)

    def _keep_peaks(self) -> None:
        """Keep each gesture's best state for the next `scores`, since a peak may last only a frame or two."""
        if not self._sink.wants(messages.Scores.family):
            return
        for name, state in self.recognizer.states().items():
            if name not in self._peaks or state.confidence >= self._peaks[name].confidence:
                self._peaks[name] = state
