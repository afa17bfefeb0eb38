"""The public messages. Each travels as two ZeroMQ frames: its topic, and itself as UTF-8 JSON."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError
from pydantic.json_schema import models_json_schema

from gestured.errors import InputError
from gestured.support.documents import first_problem

MAX_MESSAGE_BYTES = 4 << 20

Arm = Literal["left", "right", "both"]
Side = Literal["left", "right"]
Shape = Literal["open", "fist", "index", "pinch", "victory", "thumb_up", "thumb_down", "none"]
Press = Literal["grab", "push", "dwell"]
State = Literal["starting", "ok", "degraded", "lost", "stopped"]


class Part(BaseModel):
    # Unknown keys are ignored, so that a client keeps working when a newer daemon adds some.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Message(Part):
    """What every message carries."""

    #: The topic, or its part before the dot.
    family: ClassVar[str]

    v: Literal[1] = Field(description="The protocol's version.")
    device: str = Field(description="The name of the kiosk.")
    run: str = Field(description="Changes when the daemon restarts.")
    seq: int = Field(ge=1, description="Counts from 1 within one topic and run.")
    time: float = Field(description="Unix time at which it was sent.")

    @property
    def topic(self) -> str:
        return self.family

    def as_dict(self) -> dict[str, Any]:
        """Its keys with `topic` added, for a channel that does not carry the topic separately."""
        return {"topic": self.topic, **self.model_dump(mode="json")}


class ScreenPosition(Part):
    """(0, 0) is the top left of the screen and (1, 1) the bottom right. A point may lie off the screen."""

    x: float
    y: float
    sd_x: float
    sd_y: float
    dwell: float = Field(description="How near this spot is to being selected, from 0 to 1.")
    selected: bool = Field(description="True on the one hold that completes a click.")


class GestureMessage(Message):
    id: str = Field(description="Shared by the progress, detection and holds of one performance.")
    person: int = Field(description="Changes when someone else steps up.")
    arm: Arm
    gesture: str
    theta: dict[str, float] = Field(description="The gesture's parameters, by name.")
    t: float = Field(description="The frame that caused this message, on the source's clock.")
    screen: ScreenPosition | None = Field(default=None, description="For a point, on a calibrated screen.")

    @property
    def topic(self) -> str:
        return f"{self.family}.{self.gesture}"


class Detection(GestureMessage):
    """A gesture was made."""

    family = "gesture"

    theta_sd: dict[str, float] = Field(description="The standard deviation of each parameter's error.")
    confidence: float
    start: float
    end: float


class Progress(GestureMessage):
    """A gesture seems to be under way. It ends in a detection, or in a last progress that is cancelled."""

    family = "progress"

    progress: float
    cancelled: bool


class Hold(GestureMessage):
    """The pose that ended a gesture is still held, until a last hold that is released."""

    family = "hold"

    theta_sd: dict[str, float]
    released: bool


class Select(Hold):
    """A click at `screen`, by any kind of press. It has the keys of a held point, even if none is held."""

    family = "select"

    press: Press = "dwell"

    @property
    def topic(self) -> str:
        return self.family


class Hand(Message):
    """A hand's shape has changed and settled."""

    family = "hand"

    person: int
    arm: Side
    shape: Shape = Field(description="`none` for a relaxed hand, any other shape, and a hand that is lost.")
    confidence: float
    t: float


class Cursor(Message):
    """Sent on each frame while a hand steers, and once, with `visible` false, when it stops."""

    family = "cursor"

    person: int
    arm: Side
    visible: bool
    x: float = Field(ge=0, le=1, description="From the screen's left edge.")
    y: float = Field(ge=0, le=1, description="From the screen's top edge.")
    pressed: bool
    progress: float = Field(ge=0, le=1, description="Toward a press.")
    press: Press | None = Field(default=None, description="The kind of press that is coming or under way.")
    t: float


class Presence(Message):
    """Whether somebody is there. It is repeated for each new subscriber, so treat it as a state."""

    family = "presence"

    person: int = Field(description="The present or last person, counted from 1; 0 before the first.")
    present: bool
    t: float | None = Field(description="When this last changed; null before the first person.")


class Skeleton(Message):
    """The tracked points of one frame."""

    family = "frame"

    t: float
    person: int
    points: dict[str, list[float]] = Field(description="[x, y, z] by name, or [x, y] from a 2-D source.")


class Score(Part):
    """Where one gesture stands. It fires when `confidence` passes `threshold`, or `reason` says why not."""

    active: bool
    enabled: bool
    missing: tuple[str, ...]
    score: float
    confidence: float
    threshold: float
    reason: str
    unseen: tuple[str, ...] = ()


class Scores(Message):
    """Every gesture's best standing since the last such message, about ten times a second."""

    family = "scores"

    t: float
    gestures: dict[str, Score]


class Parameter(Part):
    name: str
    low: float
    high: float


class Gesture(Part):
    """A loaded gesture. It is inactive while the source lacks the points in `missing`."""

    parameters: tuple[Parameter, ...]
    holds: bool
    enabled: bool
    active: bool
    missing: tuple[str, ...]
    unseen: tuple[str, ...] = Field(default=(), description="What it lacks on either arm, even if active.")
    detections: int = Field(description="In this run, which is the `seq` of the newest one.")


class SimulatedPerson(Part):
    auto: bool = Field(description="Whether they gesture unasked.")
    requests: tuple[str, ...] = Field(description="The one under way, and then those that wait.")


class Status(Message):
    """The daemon's health: every second, on each change, for each new subscriber, and as a goodbye."""

    family = "status"

    version: str
    state: State = Field(description="The tracker's. `ok` while `present` is false is an empty room.")
    detail: str = Field(description="Why the state is not `ok`.")
    problem: str = Field(description="Why the last reload was refused; empty if it was not.")
    present: bool
    source: str = Field(description="The source's scheme, such as `stereo`.")
    publish: str
    web: str | None = Field(description="The page's address, if it is served.")
    uptime_s: float
    t: float | None = Field(description="The newest frame's time; null before the first.")
    fps: float
    delay_ms: float = Field(description="From a frame's arrival until its events were sent: a second's mean.")
    max_delay_ms: float = Field(description="The longest such delay in that second.")
    frames: int
    dropped: int = Field(description="Frames skipped because recognition had fallen behind.")
    restarts: int = Field(description="Of the capture process.")
    sensitivity: float
    gestures: dict[str, Gesture]
    inactive: tuple[str, ...]
    screen_calibrated: bool
    zone: dict[str, JsonValue] | None = Field(description="The interaction zone, if the source has one.")
    skipped: tuple[str, ...] = Field(default=(), description="Each file that it runs without, and why.")
    simulator: SimulatedPerson | None = None
    pitch_deg: float | None = Field(
        default=None, description="How far the tracker seems to look up, or down if negative; null if level."
    )

    @property
    def is_tracking(self) -> bool:
        """Whether the tracker gives frames."""
        return self.state in ("ok", "degraded")


class Note(Message):
    """What a source says beside its frames, such as `truth` or `preview`. Its other keys are the source's."""

    model_config = ConfigDict(extra="allow")
    family = "note"

    note: str = Field(description="The topic.")

    @property
    def topic(self) -> str:
        return self.note


KINDS: dict[str, type[Message]] = {
    kind.family: kind
    for kind in (Detection, Progress, Hold, Select, Hand, Cursor, Presence, Skeleton, Scores, Status)
}
#: The families whose topics end in a gesture's name.
PER_GESTURE = (Detection.family, Progress.family, Hold.family)
#: The topics of the notes that sources publish.
NOTE_TOPICS = ("truth", "preview")


def encode(message: Message) -> tuple[bytes, bytes]:
    return message.topic.encode(), message.__pydantic_serializer__.to_json(message)


def decode(frames: list[bytes]) -> Message:
    """The message in what a subscriber's `recv_multipart` returned."""
    if len(frames) != 2:
        raise InputError(f"a message has a topic and a body, but this one has {len(frames)} frames")
    topic = frames[0][:200].decode(errors="replace")
    try:
        message = KINDS.get(topic.partition(".")[0], Note).model_validate_json(frames[1])
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("v",) and first["type"] == "literal_error":
            raise InputError("the daemon speaks another version of the protocol; upgrade gestured") from None
        raise InputError(f"unreadable {topic!r} message: {first_problem(error)}") from None
    if message.topic != topic:
        raise InputError(f"a {message.topic!r} message came under the topic {topic!r}")
    return message


def json_schema() -> dict[str, Any]:
    """One schema that accepts the body of any message."""
    kinds: list[type[Message]] = [*KINDS.values(), Note]
    references, schema = models_json_schema([(kind, "serialization") for kind in kinds])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A gestured message",
        "anyOf": list(references.values()),
        **schema,
    }
