"""The points of videos and photographs: from the cache, or else tracked and then cached."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from gestured.capture.camera.networks import (
    HAND_LANDMARKS,
    POSE_NETWORKS,
    is_present,
    read_hand_network,
    read_network,
)
from gestured.capture.files.cache_key import cache_key
from gestured.capture.files.tracking import track
from gestured.errors import InputError
from gestured.motion import cache
from gestured.motion.recording import Recording
from gestured.support.reporting import Report

#: A file's points, or why it has none.
Tracked = Recording | InputError


def stream_footage(path: Path, report: Callable[[float], None] | None = None) -> Iterator[Recording]:
    """One file's frames in pieces, which come as they are tracked."""
    key = cache_key(path)
    if (cached := cache.load(key)) is not None:
        yield cached
        return
    pieces = []
    for piece in track(path, report):
        pieces.append(piece)
        yield piece
    _keep(path, key, Recording.joined(pieces))
    cache.trim()


def read_footage(paths: Sequence[Path], report: Report) -> dict[Path, Tracked]:
    """Many files' compact points, tracked on every core. Files with the same content are tracked once."""
    keys: dict[Path, str] = {}
    refused: dict[Path, Tracked] = {}
    for done, path in enumerate(paths):
        report(f"looking at {path}", done / len(paths))
        try:
            keys[path] = cache_key(path)
        except InputError as error:
            refused[path] = error
    files = {key: path for path, key in reversed(keys.items())}  # A copy's errors name the first file.
    found: dict[str, Tracked] = {
        key: cached.compact() for key in files if (cached := cache.load(key)) is not None
    }
    if fresh := {key: files[key] for key in keys.values() if key not in found}:
        try:
            for key, tracked in _track_all(fresh, report):
                found[key] = tracked
                if isinstance(tracked, Recording):
                    found[key] = tracked.compact()
                    _keep(files[key], key, tracked)
        finally:
            cache.trim()
    return refused | {path: found[key] for path, key in keys.items()}


def _track_all(files: Mapping[str, Path], report: Report) -> Iterator[tuple[str, Tracked]]:
    from gestured.capture.files.workers import run_in_workers, usable_cores

    def tell(path: Path, done: int, fraction: float) -> None:
        report(f"tracking {path}", (done + fraction) / len(files))

    for network in POSE_NETWORKS:  # One download, or one error, serves all the files.
        read_network(network)
    read_hand_network()
    workers = min(usable_cores(), len(files))
    if workers == 1:
        for done, (key, path) in enumerate(files.items()):
            yield _attempt(key, path, partial(tell, path, done))
        return
    report(f"tracking {len(files)} files on {workers} cores", 0.0)
    # Workers are reused, and stay in the folder in which they started.
    jobs = [(key, path.absolute()) for key, path in files.items()]
    for done, (key, tracked) in enumerate(run_in_workers(_attempt, jobs, workers)):
        tell(files[key], done, 1.0)
        yield key, tracked


def _attempt(key: str, path: Path, report: Callable[[float], None] | None = None) -> tuple[str, Tracked]:
    try:
        return key, Recording.joined(track(path, report))
    except InputError as error:
        return key, error


def _keep(path: Path, key: str, recording: Recording) -> None:
    """A file that changed while it was tracked, as one still being copied does, is not cached.

    Nor are points that lack their fingers for want of the network.
    """
    try:
        is_unchanged = cache_key(path) == key
    except InputError:
        return
    if is_unchanged and is_present(HAND_LANDMARKS):
        cache.store(key, recording)
