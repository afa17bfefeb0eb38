"""What a check has to say."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A `fault` stops gestures from being recognised, and a `warning` may. Their `text` gives the fix."""

    level: Literal["ok", "note", "warning", "fault"]
    subject: str
    text: str
