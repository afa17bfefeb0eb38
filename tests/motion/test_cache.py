import os

import numpy as np
import pytest

from gestured.motion import cache
from gestured.simulation import perform

RECORDING = perform(1, 2).recording


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.mark.parametrize("recording", [RECORDING, RECORDING.compact()], ids=["every row", "compact"])
def test_an_entry_comes_back_exactly(recording):
    cache.store("a", recording)
    np.testing.assert_array_equal(cache.load("a").t, recording.t)
    np.testing.assert_array_equal(cache.load("a").points, recording.points)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda old: old[:-272], lambda old: old[:99] + bytes([old[99] ^ 1]) + old[100:]],
    ids=["emptied", "cut at a row", "one bit"],
)
def test_a_damaged_entry_is_a_miss_until_it_is_replaced(damage):
    cache.store("a", RECORDING)
    entry = cache.cache_folder() / "a"
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.load("a") is None
    cache.store("a", RECORDING)
    assert len(cache.load("a")) == len(RECORDING)


def test_an_entry_under_another_name_is_a_miss():
    cache.store("a", RECORDING)
    (cache.cache_folder() / "a").rename(cache.cache_folder() / "b")
    assert cache.load("b") is None


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ENTRIES"])
def test_trimming_removes_what_was_used_longest_ago(monkeypatch, limit):
    for age, key in enumerate("abc"):
        cache.store(key, RECORDING)
        os.utime(cache.cache_folder() / key, (age, age))
    cache.load("a")
    size = (cache.cache_folder() / "a").stat().st_size
    monkeypatch.setattr(cache, limit, 2 * size if limit == "MAX_BYTES" else 2)
    cache.trim()
    assert sorted(path.name for path in cache.cache_folder().iterdir()) == ["a", "c"]
