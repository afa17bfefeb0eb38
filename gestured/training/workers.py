"""Running a stage's jobs on every core, with progress."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from gestured.support.reporting import Report

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers:
    """Kernels and large array operations release the interpreter, so threads fill the cores."""

    def __init__(self, pool: ThreadPoolExecutor, report: Report) -> None:
        self._pool, self._report, self._done = pool, report, 0.0

    def map(
        self, what: str, share: float, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> list[Result]:
        listed, results = list(jobs), []
        self._report(what, self._done)
        for result in self._pool.map(work, listed):
            results.append(result)
            self._done = min(self._done + share / len(listed), 1.0)
            self._report(what, self._done)
        return results
