import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from gestured.errors import InputError
from gestured.protocol.control import decode_request
from gestured.protocol.describe import describe
from gestured.protocol.messages import KINDS, Note, decode, encode, json_schema
from gestured.protocol.stamping import Stamper
from gestured.spotting import events
from tests.protocol.samples import detection, status

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def one_of_each():
    stamper = Stamper("lobby")
    common = (1, 1, "left", "size", {"size_m": 0.5}, 2.0)
    happened = [
        detection(azimuth_deg=3.0),
        events.Progress(*common, 0.5, False),
        events.Hold(*common, {"size_m": 0.1}, True),
        events.Presence(1, True, 0.0),
    ]
    return [*map(stamper.event, happened), status(stamper), stamper.stamp(Note, note="truth", start=1.0)]


def test_detection_has_the_fixed_topic_and_keys():
    topic, body = encode(Stamper("lobby").event(detection(azimuth_deg=12.1)))
    fixed = "v device run seq id person arm gesture theta theta_sd confidence start end t time"
    assert topic == b"gesture.point"
    assert set(json.loads(body)) == {*fixed.split(), "screen"}
    assert json.loads(body)["theta"] == {"azimuth_deg": 12.1}


@pytest.mark.parametrize("message", one_of_each(), ids=lambda message: message.topic)
def test_message_survives_the_wire(message):
    assert decode(list(encode(message))) == message


def test_each_topic_is_numbered_by_itself_and_each_run_differs():
    stamper = Stamper()
    assert [stamper.event(detection(name)).seq for name in "abaab"] == [1, 1, 2, 3, 2]
    assert Stamper().event(detection()).id != stamper.event(detection()).id


def test_no_topic_is_the_start_of_another():
    assert not [(a, b) for a in KINDS for b in KINDS if a != b and b.startswith(a)]


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_value_that_json_lacks_is_never_stamped(value):
    stamper = Stamper()
    with pytest.raises(ValidationError):
        stamper.event(detection(size_m=value))
    assert stamper.event(detection()).seq == 1


def test_new_keys_are_ignored_and_a_new_version_is_named():
    topic, body = encode(one_of_each()[0])
    assert decode([topic, body.replace(b"{", b'{"new":1,', 1)]).gesture == "point"
    with pytest.raises(InputError, match="upgrade"):
        decode([topic, body.replace(b'"v":1', b'"v":2')])


def test_published_schema_is_current():
    path = Path(__file__).parents[2] / "docs" / "protocol.schema.json"
    assert json.loads(path.read_text()) == json_schema(), "run scripts/write_schema.py"


def test_text_from_the_network_cannot_steer_a_terminal():
    assert describe(Stamper().event(detection("\x1b[2J\n"))).isprintable()


@given(st.lists(st.binary() | st.sampled_from([b"status", b"gesture.x", b"{}", b"[" * 5000]), max_size=3))
def test_garbage_is_refused(frames):
    with pytest.raises(InputError):
        decode(frames)


@given(st.sampled_from(one_of_each()), st.data())
def test_damaged_message_is_refused_or_is_sound(message, data):
    fields = message.model_dump(mode="json")
    fields[data.draw(st.sampled_from(sorted(fields)))] = data.draw(JSON)
    try:
        decoded = decode([message.topic.encode(), json.dumps(fields).encode()])
    except InputError:
        return
    json.loads(encode(decoded)[1], parse_constant=pytest.fail)
    assert describe(decoded).isprintable()


@given(
    st.sampled_from(["status", "enable", "sensitivity", "source"]) | JSON,
    st.dictionaries(st.sampled_from(["gesture", "on", "value", "name", "arguments"]), JSON, max_size=2),
)
def test_damaged_request_is_refused_or_is_sound(name, arguments):
    try:
        request = decode_request(json.dumps({"request": name, **arguments}).encode())
    except InputError:
        return
    assert request.request == name
    assert 0 <= getattr(request, "value", 0) <= 1
