from collections import Counter
from pathlib import Path

import pytest

from gestured.errors import InputError
from gestured.support.documents import parse_document
from gestured.teaching.lesson import Lesson, described_lesson

SAMPLE = Path(__file__).parents[1] / "samples" / "lesson-v1.json"


def lesson(*ranges, **fields):
    parameters = [{"name": name, "low": low, "high": high} for name, low, high in ranges]
    return described_lesson({"name": "g", "parameters": parameters, **fields})


def prompts(lesson, count, done=()):
    done = list(done)
    for _ in range(count):
        done.append(lesson.next_theta(done))
    return done


def test_prompts_begin_with_both_ends_and_share_round_values_evenly():
    asked = [theta["size_m"] for theta in prompts(lesson(("size_m", 0.2, 0.95)), 12)]
    assert asked[:2] == [0.2, 0.95]
    assert Counter(asked) == dict.fromkeys([0.2, 0.35, 0.5, 0.65, 0.8, 0.95], 2)


def test_two_parameters_begin_with_the_corners_and_do_not_repeat():
    asked = [tuple(theta.values()) for theta in prompts(lesson(("a", -45, 45), ("b", 0, 0.3)), 12)]
    assert set(asked[:4]) == {(-45, 0), (-45, 0.3), (45, 0), (45, 0.3)}
    assert len(set(asked)) == 12


def test_the_value_of_a_dropped_take_is_asked_for_again():
    taught = lesson(("size_m", 0.2, 0.95))
    done = prompts(taught, 12)
    for dropped in range(12):
        assert taught.next_theta(done[:dropped] + done[dropped + 1 :]) == done[dropped]


@pytest.mark.parametrize(
    "ranges, message",
    [
        ([("a", 1, 1)], "^a must run from a lower value"),
        ([("a", 0, float("inf"))], "^each end of a range"),
        ([("trial", 1, 5)], "^trial means something else"),
        ([("a", 0, 1), ("A", 0, 1)], "same name"),
        ([("Start", 0, 1)], "column"),
        ([("=cmd()", 0, 1)], "cannot be a name"),
        ([(name, 0, 1) for name in "abcde"], "^a gesture carries at most 4 quantities$"),
    ],
)
def test_unusable_parameters_are_refused(ranges, message):
    with pytest.raises(InputError, match=message):
        lesson(*ranges)


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"takes": 2}, "^a lesson has from 4"),
        ({"seconds": None}, "^allow from"),
        ({"name": "NaN"}, "^NaN means"),
    ],
)
def test_other_mistakes_are_told_in_plain_words(fields, message):
    with pytest.raises(InputError, match=message):
        lesson(**fields)


def test_the_sample_opens_and_a_newer_one_asks_for_an_upgrade():
    assert parse_document(SAMPLE.read_text(), Lesson).parameter_names == {"height_m"}
    with pytest.raises(InputError, match="upgrade"):
        parse_document(SAMPLE.read_text().replace('"format": 1', '"format": 3, "new": 1'), Lesson)
