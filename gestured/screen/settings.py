"""The `[screen]` table of the configuration."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field

from gestured.spotting.events import Press
from gestured.support.documents import Checked


class ScreenSettings(Checked):
    #: Where the calibration is kept. Until it exists, gestures carry no screen position.
    file: Path = Field(default_factory=lambda: user_data_path("gestured") / "screen.json")
    #: Whether a raised hand is a cursor. If not, nothing clicks, and no swipe is taken for steering.
    cursor: bool = True
    #: The kinds of press that click.
    presses: tuple[Press, ...] = ("grab", "push", "dwell")
    #: How long the cursor must rest on a spot to select it.
    dwell_s: float = Field(default=1.0, gt=0, le=60)
    #: How far it may wander meanwhile, as a share of the screen's longer side.
    dwell_radius: float = Field(default=0.06, gt=0, le=1)
