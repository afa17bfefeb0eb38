import shutil

import pytest

from gestured.errors import InputError
from gestured.teaching import lesson_store
from gestured.teaching.lesson import Lesson, Range
from gestured.teaching.question import Question
from gestured.teaching.takes import read_lesson
from tests.teaching.seeding import HEIGHT, contents, saved_lesson
from tests.teaching.test_lesson import SAMPLE

LOWER = {"parameters": (Range(name="height_m", low=0.1, high=0.3),)}


@pytest.fixture
def root(tmp_path):
    saved_lesson(tmp_path, movements=("height",), other=False)
    return tmp_path


@pytest.mark.parametrize(
    "change, choices",
    [
        (LOWER, ["add", "afresh"]),
        ({"source": "webcam", "movement": None}, ["add", "afresh"]),
        ({"parameters": ()}, ["afresh"]),
    ],
)
def test_takes_of_another_lesson_are_neither_used_nor_moved_unasked(root, change, choices):
    before, lesson = contents(root), HEIGHT.model_copy(update=change)
    with pytest.raises(Question) as asked:
        lesson_store.begin(root, lesson)
    assert (list(asked.value.choices), contents(root)) == (choices, before)

    assert lesson_store.begin(root, lesson, ["afresh"]).kept == []
    lesson_store.bring_back(root, "height.1", ["yes"])
    assert contents(root) == before


def test_added_takes_are_prompted_in_the_new_range(root):
    takes = lesson_store.begin(root, HEIGHT.model_copy(update=LOWER), ["add"])
    assert (len(takes.labels), takes.lesson.takes) == (1, 5)
    assert takes.lesson.next_theta([takes.labels[0].theta]) == {"height_m": 0.1}


def test_bringing_takes_back_sets_the_present_ones_aside(root):
    first = contents(root / "height")
    lesson_store.clear(root, "height", ["yes"])
    second = contents(saved_lesson(root, Lesson(name="height"), ("wave",), other=False).folder)
    lesson_store.bring_back(root, "height.1", ["yes"])
    assert (contents(root / "height"), contents(root / "height.2")) == (first, second)


def test_a_lesson_of_format_1_is_listed_and_carried_on(root):
    shutil.copy(SAMPLE, root / "height/lesson.json")
    assert lesson_store.summary(root / "height") == "1 take, with height from 25 cm to 70 cm"
    assert len(lesson_store.begin(root, HEIGHT).labels) == 1
    assert read_lesson(root / "height") == HEIGHT


@pytest.mark.parametrize("damaged", ["lesson.json", "labels.csv"])
def test_a_damaged_lesson_is_listed_and_can_only_be_set_aside(root, damaged):
    (root / "height" / damaged).write_text("{")
    assert damaged in lesson_store.summary(root / "height")
    with pytest.raises(Question, match=damaged):
        lesson_store.begin(root, HEIGHT, ["add"])
    assert lesson_store.begin(root, HEIGHT, ["afresh"]).kept == []


@pytest.mark.parametrize("name", ["..", "", "absent", "height/.."])
def test_only_a_listed_lesson_is_moved(root, name):
    for move in (lesson_store.clear, lesson_store.bring_back):
        with pytest.raises(InputError, match="no lesson"):
            move(root, name, ["yes"])
