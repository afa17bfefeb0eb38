from ctypes.util import find_library

import pytest
from Xlib import XK

from gestured.errors import InputError
from gestured.outputs._desktop.key_names import KEYS, parse_chord
from gestured.outputs.keys import Keys, Settings
from gestured.protocol.messages import Hand
from gestured.protocol.stamping import Stamper
from tests.protocol.samples import detection, status
from tests.service.harness import gestured, wait_for


def hand(shape):
    return Stamper().stamp(Hand, person=1, arm="left", shape=shape, confidence=1.0, t=0.0)


def taps(window, *keysyms):
    codes = list(map(window.code, keysyms))
    return [("key down", code) for code in codes] + [("key up", code) for code in reversed(codes)]


@pytest.mark.parametrize(
    ("key", "keysyms"),
    [("Right", ["Right"]), ("F7", ["F7"]), ("ctrl+Tab", ["Control_L", "Tab"]), ("play", ["XF86_AudioPlay"])],
)
def test_a_gesture_taps_its_key(backend, window, key, keysyms):
    Keys(Settings(wave=key)).send(Stamper().event(detection("Wave")))
    wait_for(lambda: len(window.seen()) >= 2 * len(keysyms))
    assert window.seen() == taps(window, *keysyms)


def test_a_symbol_gets_the_shift_that_the_layout_needs(window):
    Keys(Settings(fist="ctrl++")).send(hand("fist"))
    assert window.seen() == taps(window, "Control_L", "Shift_L", "equal")


def test_a_shape_has_its_key_unless_a_gesture_has_its_name(window):
    keys, stamper = Keys(Settings(fist="a", pinch="b")), Stamper()
    usual = status(stamper)
    keys.send(usual.model_copy(update={"gestures": {"Fist": usual.gestures["point"]}}))
    for message in (hand("fist"), stamper.event(detection("Fist")), hand("none"), hand("pinch")):
        keys.send(message)
    assert window.seen() == taps(window, "a") + taps(window, "b")


@pytest.mark.parametrize(
    "spellings",
    [
        ("Page_Down", "PageDown", " page down ", "Next", "pgdn"),
        ("ctrl+Tab", "Control_L + tab", "CTRL+TAB"),
        ("ctrl++", "ctrl + +", "ctrl+plus"),
        ("-", "minus"),
        ("7", 7),
        ("Left", "ArrowLeft"),
    ],
)
def test_a_key_may_be_spelt_in_any_usual_way(spellings):
    assert len(set(map(parse_chord, spellings))) == 1


@pytest.mark.parametrize(
    "text", ["", "ctrl+", "Rigth", "a+" * 10_000, True, ["a"]], ids=lambda text: f"{text!r:.9}"
)
def test_what_is_no_key_is_refused(text):
    with pytest.raises(InputError, match="there is no key"):
        parse_chord(text)


@pytest.mark.skipif(not find_library("evdev"), reason="needs libevdev")
def test_every_key_is_known_to_each_library(display):
    XK.load_keysym_group("xf86")
    keyboard, libevdev = pytest.importorskip("pynput.keyboard"), pytest.importorskip("libevdev")
    for key in KEYS.values():
        assert XK.string_to_keysym(key.x11.replace("XF86", "XF86_")), key
        assert libevdev.evbit(f"KEY_{key.linux}"), key
        assert len(key.pynput) == 1 or key.pynput in keyboard.Key.__members__, key


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--key", "wave"], "is not GESTURE=KEY"),
        (["--key", "wave=a", "--key", "Wave=b"], "twice for wave"),
        (["--key", "wave=Rigth"], "outputs.keys.wave: there is no key 'Rigth'; did you mean right?"),
        (["--key", "swipe_lft=a"], "a key is set for 'swipe_lft', but the gestures are"),
    ],
)
def test_a_mistake_in_the_option_is_named(display, scratch, options, message):
    result = gestured("run", "--publish", f"ipc://{scratch}/out", "--duration", 0, *options)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
