"""A pool of processes that ends with the command, however that ends."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import joblib
import psutil

T = TypeVar("T")

#: Idle workers hold their memory, and training may be next.
_IDLE_S = 5
_LOOK_EVERY_S = 0.5


def usable_cores() -> int:
    """Within the limits of a container, of the CPU affinity and of LOKY_MAX_CPU_COUNT."""
    return int(joblib.cpu_count())


def run_in_workers(job: Callable[..., T], arguments: Iterable[tuple[Any, ...]], workers: int) -> Iterator[T]:
    """The results as they are ready. Unlike multiprocessing, joblib does not run the caller's script anew."""
    pool = joblib.Parallel(
        workers,
        return_as="generator_unordered",
        batch_size=1,
        idle_worker_timeout=_IDLE_S,
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )
    yield from pool(joblib.delayed(job)(*each) for each in arguments)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends the workers.
    threading.Thread(target=_exit_once_orphaned, args=(parent,), daemon=True).start()


def _exit_once_orphaned(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_LOOK_EVERY_S)
    os._exit(1)
