"""Lessons on disk, for tests that are not about recording them."""

from gestured.simulation import Tracker
from gestured.teaching import lesson_store
from gestured.teaching.lesson import Lesson, Range
from tests.performances import acted, named

HEIGHT = Lesson(
    name="height",
    parameters=[Range(name="height_m", low=0.25, high=0.7)],
    takes=4,
    source="simulator",
    movement="height",
)


def saved_lesson(root, lesson=HEIGHT, movements=("height",) * 4, other=True):
    takes = lesson_store.begin(root, lesson)
    for seed, movement in enumerate(movements):
        theta = lesson.next_theta([label.theta for label in takes.labels])
        take = named(acted(movement, [theta], seed=seed, tracker=Tracker(fingers=True)), lesson.name)
        takes.add(take.recording, take.labels[0])
    if other:
        takes.add(acted("wave", 1).recording, None)
    return takes


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
