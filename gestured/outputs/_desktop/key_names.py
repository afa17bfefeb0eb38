"""The keys that can be pressed, and how users spell them."""

import difflib
import re
import string
from typing import NamedTuple

from gestured.errors import InputError


class Key(NamedTuple):
    #: Its X11 keysym.
    x11: str
    #: Its Linux input code, without KEY_. That is a place on the keyboard, named for the US layout.
    linux: str
    #: Its name in pynput's `Key`, or its character.
    pynput: str


#: Keys that are pressed in order, and released in reverse.
Chord = tuple[Key, ...]

#: Each key, followed by any other spellings. Users may write those, or any of the key's own three names.
_KEYS: list[tuple[Key, *tuple[str, ...]]] = [
    *((Key(letter, letter.upper(), letter),) for letter in string.ascii_lowercase + string.digits),
    *((Key(f"F{number}", f"F{number}", f"f{number}"),) for number in range(1, 21)),
    *((Key(name, name.upper(), name.lower()), f"arrow{name}") for name in ("Left", "Right", "Up", "Down")),
    *(
        (Key(name, name.upper(), name.lower()),)
        for name in ("Home", "End", "Tab", "space", "BackSpace", "Insert", "Pause")
    ),
    (Key("Shift_L", "LEFTSHIFT", "shift"),),
    (Key("Control_L", "LEFTCTRL", "ctrl"), "control"),
    (Key("Alt_L", "LEFTALT", "alt"), "option"),
    (Key("Super_L", "LEFTMETA", "cmd"), "super", "meta", "win", "command"),
    (Key("Return", "ENTER", "enter"),),
    (Key("Escape", "ESC", "esc"),),
    (Key("Delete", "DELETE", "delete"), "del"),
    (Key("Prior", "PAGEUP", "page_up"), "pgup"),
    (Key("Next", "PAGEDOWN", "page_down"), "pgdn"),
    (Key("Print", "SYSRQ", "print_screen"),),
    (Key("Menu", "COMPOSE", "menu"),),
    (Key("minus", "MINUS", "-"),),
    (Key("plus", "KPPLUS", "+"),),
    (Key("equal", "EQUAL", "="),),
    (Key("comma", "COMMA", ","),),
    (Key("period", "DOT", "."),),
    (Key("slash", "SLASH", "/"),),
    (Key("backslash", "BACKSLASH", "\\"),),
    (Key("semicolon", "SEMICOLON", ";"),),
    (Key("apostrophe", "APOSTROPHE", "'"),),
    (Key("grave", "GRAVE", "`"),),
    (Key("bracketleft", "LEFTBRACE", "["),),
    (Key("bracketright", "RIGHTBRACE", "]"),),
    (Key("XF86AudioPlay", "PLAYPAUSE", "media_play_pause"), "play"),
    (Key("XF86AudioNext", "NEXTSONG", "media_next"), "nexttrack"),
    (Key("XF86AudioPrev", "PREVIOUSSONG", "media_previous"), "previoustrack"),
    (Key("XF86AudioRaiseVolume", "VOLUMEUP", "media_volume_up"),),
    (Key("XF86AudioLowerVolume", "VOLUMEDOWN", "media_volume_down"),),
    (Key("XF86AudioMute", "MUTE", "media_volume_mute"),),
]
_LONGEST_CHORD = 5


def _plain(name: str) -> str:
    """`Page_Up`, `PageUp` and `page up` are one name."""
    name = name.strip().lower()
    return re.sub(r"[\s_-]", "", name) if len(name) > 1 else name


KEYS = {_plain(name): key for key, *others in _KEYS for name in (*key, *others)}


def parse_chord(text: object) -> Chord:
    """The keys in text such as `Right`, `F7`, `ctrl+Tab` and `ctrl++`."""
    names = re.split(r"(?<=[^+\s])\s*\+", str(text), maxsplit=_LONGEST_CHORD - 1)
    for name in names:
        if _plain(name) not in KEYS:
            close = difflib.get_close_matches(_plain(name)[:40], KEYS, n=1)
            hint = f"did you mean {close[0]}?" if close else "write it like Right, F7, space or ctrl+Tab"
            raise InputError(f"there is no key {name.strip()!r:.40}; {hint}")
    return tuple(KEYS[_plain(name)] for name in names)
