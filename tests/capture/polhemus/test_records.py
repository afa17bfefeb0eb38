"""The bytes here are written out from the protocol's documentation, never made by the emulator."""

import math
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.capture.polhemus.records import (
    FASTRAK_ASCII,
    FASTRAK_BINARY,
    PATRIOT_ASCII,
    PATRIOT_BINARY,
    Parser,
    describe_error,
)

# 20.5, -61.0 and 30.0, then -150.75, -42.0 and 157.0, as little-endian float32.
POSITION = bytes.fromhex("0000a441 000074c2 0000f041")
ANGLES = bytes.fromhex("00c016c3 000028c2 00001d43")
POSITION_M = (0.5207, -1.5494, 0.762)

EXAMPLES = {
    "fastrak ascii": (FASTRAK_ASCII, b"02   20.50 -61.00  30.00-150.75 -42.00 157.00\r\n", 47),
    "fastrak binary": (FASTRAK_BINARY, b"02 " + POSITION + ANGLES + b"\r\n", 29),
    "patriot ascii": (PATRIOT_ASCII, b"02    20.500  -61.000   30.000 -150.750  -42.000  157.000 \r\n", 60),
    "patriot binary": (PATRIOT_BINARY, b"PA\x02C\x20\x00\x1a\x00" + POSITION + ANGLES + b"\r\n", 34),
    "liberty binary": (PATRIOT_BINARY, b"LY\x02c\x00\x00\x1a\x00" + POSITION + ANGLES + b"\r\n", 34),
    "liberty without angles": (PATRIOT_BINARY, b"LY\x02P\x00\x00\x0e\x00" + POSITION + b"\r\n", 22),
}
each_example = pytest.mark.parametrize(("layout", "data", "length"), EXAMPLES.values(), ids=EXAMPLES)


@each_example
def test_documented_record_gives_its_station_and_metres(layout, data, length):
    assert len(data) == length
    (record,) = Parser(layout).feed(data)
    assert (record.station, record.error) == (2, 0)
    assert record.position_m == pytest.approx(POSITION_M)


def test_line_from_a_real_fastrak_is_read_although_its_fields_touch():
    (record,) = Parser(FASTRAK_ASCII).feed(b"02   20.40 -61.06  30.01-150.70 -42.08 156.93\r\n")
    assert record.position_m == pytest.approx((0.51816, -1.550924, 0.762254))


def test_touching_positions_are_cut_by_column():
    (record,) = Parser(FASTRAK_ASCII).feed(b"01 -100.00-110.00-120.00   0.00   0.00   0.00\r\n")
    assert record.position_m == pytest.approx((-2.54, -2.794, -3.048))


@pytest.mark.parametrize(
    ("model", "layout", "data", "meaning"),
    [
        ("fastrak", FASTRAK_ASCII, b"02d  20.50 -61.00  30.00-150.75 -42.00 157.00\r\n", "plugged in"),
        ("fastrak", FASTRAK_BINARY, b"02k" + POSITION + ANGLES + b"\r\n", "weak signal"),
        ("liberty", PATRIOT_BINARY, b"LY\x02Cu\x00\x1a\x00" + POSITION + ANGLES + b"\r\n", "mapped area"),
        ("patriot", PATRIOT_BINARY, b"PA\x02C\x09\x00\x1a\x00" + POSITION + ANGLES + b"\r\n", "hardware"),
    ],
)
def test_record_with_an_error_code_is_kept_and_flagged(model, layout, data, meaning):
    (record,) = Parser(layout).feed(data)
    assert record.position_m == pytest.approx(POSITION_M)
    assert meaning in describe_error(model, record.error)


def test_liberty_station_ten_is_not_taken_for_a_line_feed():
    (record,) = Parser(PATRIOT_BINARY).feed(b"LY\x0aC\x00\x00\x0e\x00" + POSITION + b"\r\n")
    assert record.station == 10


def test_floats_that_spell_a_trailer_or_a_tag_do_not_cut_a_record():
    body = b"\r\n\xa4\x41" + b"PA\x01\x41" + b"01 \x41" + ANGLES
    for layout, header in ((FASTRAK_BINARY, b"01 "), (PATRIOT_BINARY, b"PA\x01C\x00\x00\x1a\x00")):
        parser = Parser(layout)
        assert len(parser.feed((header + body + b"\r\n") * 3)) == 3
        assert parser.skipped_bytes == 0


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e30])
def test_record_with_an_impossible_value_is_dropped(value):
    assert not Parser(FASTRAK_BINARY).feed(
        b"01 " + struct.pack("<f", value) + POSITION[4:] + ANGLES + b"\r\n"
    )


@pytest.mark.parametrize(
    "data",
    [
        b"LY\x00C\x00\x00\x0e\x00" + POSITION + b"\r\n",
        b"LY\x11C\x00\x00\x0e\x00" + POSITION + b"\r\n",
        b"LY\x01C\x00\x00\x1a\x00" + POSITION + b"\r\n",
        b"LY\x01C\x00\x00\x0e\x00" + POSITION + ANGLES + b"\r\n",
        b"LU\x01C\x00\x00\x0e\x00" + POSITION + b"\r\n",
    ],
)
def test_wrong_station_length_or_tag_is_no_record(data):
    assert not Parser(PATRIOT_BINARY).feed(data)


@each_example
def test_status_and_error_replies_between_records_cost_no_record(layout, data, length):
    status = b"21S3F8    F33  103.00" + b" " * 32 + b"\r\n"
    error = b"2 E*ERROR*Q*ERROR* EC-99*PS0*FL0*ST0\r\n"
    assert len(Parser(layout).feed(data + status + data + error + data + b"Echo Off\r\n" + data)) == 4


@each_example
def test_a_lost_byte_costs_only_its_own_record(layout, data, length):
    for lost in range(length):
        records = Parser(layout).feed(data + data[:lost] + data[lost + 1 :] + data)
        assert [record.position_m for record in records] == [pytest.approx(POSITION_M)] * 2


@pytest.mark.parametrize("banner", [b"Patriot Ready!", b"Patriot Resetting...\r\n"])
def test_banner_is_noticed_even_byte_by_byte(banner):
    parser = Parser(PATRIOT_BINARY)
    parser.feed(EXAMPLES["patriot binary"][1])
    assert not parser.restarted
    for byte in banner:
        parser.feed(bytes([byte]))
    assert parser.restarted


@each_example
@given(noise=st.lists(st.binary(max_size=80), min_size=1, max_size=8), size=st.integers(1, 200))
def test_records_among_noise_are_found_however_the_bytes_are_split(layout, data, length, noise, size):
    stream = data.join([*noise, b""])
    parser = Parser(layout)
    pieces = [record for at in range(0, len(stream), size) for record in parser.feed(stream[at : at + size])]
    assert pieces == Parser(layout).feed(stream)
    assert sum(record.position_m == pytest.approx(POSITION_M) for record in pieces) == len(noise)


@each_example
@given(damage=st.dictionaries(st.integers(0, 10_000), st.integers(0, 255), max_size=12))
def test_damaged_stream_gives_only_finite_positions(layout, data, length, damage):
    stream = bytearray(data * 20)
    for at, byte in damage.items():
        stream[at % len(stream)] = byte
    records = Parser(layout).feed(bytes(stream))
    assert len(records) >= 20 - len(damage)
    assert all(abs(value) < 25.4 for record in records for value in record.position_m)
