"""`detect --topic`, beside the daemon."""

import json

import pytest

from gestured.errors import InputError
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.screen.calibration_file import save_screen
from gestured.screen.geometry import Screen
from gestured.service.playback import Subscription
from gestured.simulation import Person, Scene, Tracker, enact
from tests.service.harness import gestured


def detect(*files, topics):
    done = gestured("detect", *files, *(f"--topic={topic}" for topic in topics), check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def comparable(messages):
    """Without what differs between runs. The daemon's greeting uses up a number of `presence`."""
    return [
        {key: value for key, value in message.items() if key not in ("file", "run", "time", "id")}
        | ({"seq": 0} if message["topic"] == "presence" else {})
        for message in messages
        if message["topic"] != "status" and message["t"] is not None
    ]


@pytest.fixture
def held(scratch):
    """A recording that ends in the middle of a held point."""
    scene = Scene(0, Person(), Tracker())
    scene.actor.wait(1.5)
    enact(scene.actor, "point", {"azimuth_deg": 5, "elevation_deg": 0}, side="right", hold_s=6)
    take = scene.take()
    write_recording(scratch / "held.csv", take.recording.between(0, take.labels[0].end + 3))
    return scratch / "held.csv"


def test_the_messages_are_those_of_the_daemon_to_the_last(start, scratch, held):
    screen = Screen(centre_m=(0, 1.4, -2), width_m=8, height_m=5)
    save_screen(scratch / "data/gestured/screen.json", screen)
    topics = ["gesture", "progress", "hold", "select", "presence", "frame"]
    daemon = start("--source", f"replay:{held}", "--speed", 0, "--wait-for-subscriber")
    published = daemon.subscribe(*topics, "status").until_goodbye().messages
    printed = detect(held, topics=topics)
    assert {line["topic"].partition(".")[0] for line in printed} == set(topics)
    assert comparable(printed) == comparable(published)


def test_each_file_closes_what_it_left_open(scratch, held):
    other = scratch / "other.csv"
    other.write_bytes(held.read_bytes())
    printed = detect(held, other, topics=["hold", "presence"])
    for file in (held, other):
        *_, hold, presence = (line for line in printed if line["file"] == str(file))
        assert hold["released"]
        assert not presence["present"]


def test_topics_match_by_prefix_and_overlaps_print_once(show):
    everything = detect(show.path, topics=["gesture"])
    swipes = detect(show.path, topics=["gesture.sw", "gesture.swipe_"])
    assert 0 < len(swipes) < len(everything)
    assert comparable(swipes) == comparable(line for line in everything if "swipe" in line["topic"])


def test_scores_come_ten_times_a_second_of_the_recording(scratch, show):
    whole = show.take.recording
    write_recording(scratch / "short.csv", Recording(whole.t[:90], whole.points[:90]))
    assert len(detect(scratch / "short.csv", topics=["scores"])) == pytest.approx(10 * whole.t[90], abs=2)


def test_a_topic_that_cannot_come_ends_the_command_before_any_result(show):
    done = gestured("detect", show.path, "--topic", "gesture", "--topic", "gestures")
    assert (done.returncode, done.stdout) == (2, "")
    assert "the topics are gesture, progress, hold" in done.stderr


@pytest.mark.parametrize(
    ("topic", "cause"),
    [
        ("hold.piont", "the gestures are point, size"),
        ("status", "only a running daemon publishes status"),
        ("preview", "only a running daemon"),
    ],
)
def test_a_topic_that_cannot_come_is_refused(topic, cause):
    with pytest.raises(InputError, match=cause):
        Subscription(["gesture", topic], ["point", "size"], print)
