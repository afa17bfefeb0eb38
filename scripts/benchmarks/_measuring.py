"""Timing a piece of work, and printing the results."""

import resource
import time
from collections.abc import Callable, Iterable

Clock = Callable[[], float]
Row = tuple[str, ...]

wall: Clock = time.perf_counter


def cpu() -> float:
    """Of every thread, and of the child processes that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def once_s(clock: Clock, work: Callable[..., object], *arguments: object) -> float:
    began = clock()
    work(*arguments)
    return clock() - began


def best_s(clock: Clock, work: Callable[..., object], *arguments: object) -> float:
    """The shortest of at least two runs, and of as many as fit in half a second."""
    times_s: list[float] = []
    while len(times_s) < 2 or sum(times_s) < 0.5:
        times_s.append(once_s(clock, work, *arguments))
    return min(times_s)


def print_table(heading: str, rows: Iterable[Row]) -> None:
    """`heading` has the columns' names, with `|` between them."""
    print(f"| {heading} |\n{'|---' * (heading.count('|') + 1)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()
