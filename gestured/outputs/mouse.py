"""The cursor as the desktop's pointer, its left button and its wheel.

Nothing here knows what lies under the pointer. So, as on a touch screen, the button waits until the hand has
shown whether it clicks, drags or scrolls.
"""

import math
import time
from enum import Enum, auto
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gestured.errors import InputError
from gestured.outputs import Output, OutputSettings
from gestured.outputs._desktop import open_pointer
from gestured.outputs._detached import Detached
from gestured.protocol.messages import Cursor, Message, Status

#: A press that stays put for this long takes hold, and then drags in any direction.
HOLD_S = 0.6
#: How far across the screen a press moves before its direction is judged.
_JUDGED_AFTER = 0.015
#: A press scrolls if it moves this many times as far in y as in x. That is about 45° on a wide screen.
_STEEP = 2.0

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(OutputSettings):
    #: What a press that moves does. "auto" scrolls if it sets off up or down, and otherwise drags.
    movement: Literal["auto", "drag", "scroll"] = "auto"
    #: How many notches the wheel turns while the hand crosses the screen.
    notches: float = Field(default=15.0, gt=0, le=200)
    #: How long the hand is ignored after a real mouse was used.
    give_way_s: float = Field(default=2.0, ge=0)
    #: The part of the desktop that the hand covers: left, top, right and bottom.
    area: tuple[Share, Share, Share, Share] = (0.0, 0.0, 1.0, 1.0)

    @model_validator(mode="after")
    def _has_an_area(self) -> Self:
        left, top, right, bottom = self.area
        if left >= right or top >= bottom:
            raise InputError("area is [left, top, right, bottom], as [0.5, 0, 1, 1] is the right half")
        return self


class _State(Enum):
    #: The hand is gone or has given way. A press counts only once the hand has been seen without one.
    AWAY = auto()
    HOVERING = auto()
    #: Pressed, with the button still up.
    UNDECIDED = auto()
    #: The button is down where the press began.
    HOLDING = auto()
    DRAGGING = auto()
    SCROLLING = auto()


class Mouse(Output):
    # Each status makes it check the real mouse, also while no hand is raised.
    families = frozenset({Cursor.family, Status.family})

    def __init__(self, settings: Settings) -> None:
        self._settings, self._pointer = settings, open_pointer()
        self._state = _State.AWAY
        self._ignored_until = -math.inf
        self._press: Cursor
        self._notches = (0, 0)

    def send(self, message: Message) -> None:
        if self._pointer.used_by_another():
            self._ignored_until = time.monotonic() + self._settings.give_way_s
            self._let_go()
        elif isinstance(message, Cursor) and time.monotonic() >= self._ignored_until:
            if not message.visible:
                self._cancel()
            elif message.pressed:
                self._follow_press(message)
            else:
                self._hover(message)

    def close(self) -> None:
        self._let_go()

    def _hover(self, cursor: Cursor) -> None:
        if self._state is _State.UNDECIDED:
            self._put_button_down()
        self._move(cursor.x, cursor.y)
        self._let_go()
        self._state = _State.HOVERING

    def _follow_press(self, cursor: Cursor) -> None:
        if self._state is _State.HOVERING:
            self._move(cursor.x, cursor.y)
            self._state, self._press, self._notches = _State.UNDECIDED, cursor, (0, 0)
        if self._state is _State.UNDECIDED:
            self._decide(cursor)
        if self._state is _State.HOLDING and (cursor.x, cursor.y) != (self._press.x, self._press.y):
            self._state = _State.DRAGGING
        if self._state is _State.DRAGGING:
            self._move(cursor.x, cursor.y)
        elif self._state is _State.SCROLLING:
            self._scroll(cursor)

    def _decide(self, cursor: Cursor) -> None:
        across, down = abs(cursor.x - self._press.x), abs(cursor.y - self._press.y)
        moved, movement = math.hypot(across, down) >= _JUDGED_AFTER, self._settings.movement
        if movement == "drag":
            self._put_button_down()
        elif moved and (movement == "scroll" or down > _STEEP * across):
            self._state = _State.SCROLLING
        elif movement == "auto" and (moved or cursor.t - self._press.t >= HOLD_S):
            self._put_button_down()

    def _scroll(self, cursor: Cursor) -> None:
        """The content follows the hand, while the pointer stays on what was taken hold of."""
        sideways = self._press.x - cursor.x if self._settings.movement == "scroll" else 0.0
        (right, down), notches = self._notches, self._settings.notches
        # Only whole notches from where the wheel stands, so that a trembling hand does not rock it.
        turn = int(notches * sideways - right), int(notches * (self._press.y - cursor.y) - down)
        if any(turn):
            self._pointer.scroll(*turn)
            self._notches = right + turn[0], down + turn[1]

    def _cancel(self) -> None:
        """End a press with no click. A mouse can do that only by releasing its button somewhere else."""
        if self._state is _State.HOLDING:
            self._move(self._press.x, 0.0 if self._press.y > 0.5 else 1.0)
            self._let_go()
            self._move(self._press.x, self._press.y)
        self._let_go()

    def _put_button_down(self) -> None:
        self._pointer.button(down=True)
        self._state = _State.HOLDING

    def _let_go(self) -> None:
        if self._state in (_State.HOLDING, _State.DRAGGING):
            self._pointer.button(down=False)
        self._state = _State.AWAY

    def _move(self, x: float, y: float) -> None:
        left, top, right, bottom = self._settings.area
        self._pointer.move(left + x * (right - left), top + y * (bottom - top))


def open_output(settings: Settings) -> Output:
    return Detached("mouse", Mouse, settings)
