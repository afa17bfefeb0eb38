"""What the daemon would publish for recordings, with no sockets and no other processes."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence

from gestured.errors import InputError
from gestured.motion.recording import Recording
from gestured.protocol.messages import KINDS, NOTE_TOPICS, PER_GESTURE, Message, Scores, Status
from gestured.screen.calibration_file import load_screen
from gestured.screen.pointer import Pointer
from gestured.screen.settings import ScreenSettings
from gestured.service.pipeline import SCORES_EVERY_S, Pipeline
from gestured.spotting.recognizer import Recognizer

#: These describe a running daemon or its source, and not the movement.
_LIVE_TOPICS = (Status.family, *NOTE_TOPICS)
_FAMILIES = [family for family in KINDS if family not in _LIVE_TOPICS]


class Subscription:
    """Stands in for the publisher and one subscriber. As in ZeroMQ, a prefix matches a topic."""

    def __init__(
        self, prefixes: Sequence[str], gestures: Collection[str], deliver: Callable[[Message], None]
    ) -> None:
        topics = [family for family in _FAMILIES if family not in PER_GESTURE]
        topics += [f"{family}.{name}" for family in PER_GESTURE for name in gestures]
        for prefix in prefixes:
            if not any(topic.startswith(prefix) for topic in topics):
                raise _unmatched(prefix, gestures)
        self._topics = {topic for topic in topics if topic.startswith(tuple(prefixes))}
        self.families = {topic.partition(".")[0] for topic in self._topics}
        self._deliver = deliver

    def wants(self, topic: str) -> bool:
        return topic in self._topics

    def send(self, message: Message) -> None:
        if self.wants(message.topic):
            self._deliver(message)


class Playback(Pipeline):
    def __init__(self, recognizer: Recognizer, subscription: Subscription, *, on_screen: bool) -> None:
        """`on_screen` places points on this machine's screen, if that has been calibrated."""
        settings = ScreenSettings()
        screen = load_screen(settings.file) if on_screen else None
        super().__init__(Pointer(recognizer, settings, screen), subscription)
        self._families = subscription.families

    def play(self, pieces: Iterable[Recording]) -> None:
        """One recording, which ends as a replay does: whatever is open is closed."""
        if Scores.family in self._families:
            self._push_with_scores(pieces)
        else:
            for piece in pieces:
                self.push_recording(piece)
        self.lose()

    def _needs(self, kind: type[Message]) -> bool:
        """Each topic is numbered by itself, so leaving one out changes nothing in the others."""
        return kind.family in self._families

    def _push_with_scores(self, pieces: Iterable[Recording]) -> None:
        """The recording's clock takes the place of the daemon's timer."""
        tick = math.nan
        for piece in pieces:
            for frame in piece:
                if frame.t // SCORES_EVERY_S != tick:
                    tick = frame.t // SCORES_EVERY_S
                    self.send_scores()
                self.push(frame)
        self.send_scores()


def _unmatched(prefix: str, gestures: Collection[str]) -> InputError:
    if live := [topic for topic in _LIVE_TOPICS if topic.startswith(prefix)]:
        return InputError(f"only a running daemon publishes {live[0]}; use gestured listen --topic {live[0]}")
    if prefix.partition(".")[0] in PER_GESTURE:
        return InputError(f"no topic starts with {prefix[:80]!r}; the gestures are {', '.join(gestures)}")
    return InputError(f"no topic starts with {prefix[:80]!r}; the topics are {', '.join(_FAMILIES)}")
