"""A progress bar on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gestured.support.reporting import Report

_LOG_EVERY_S = 3.0


@contextmanager
def progress_bar(title: str) -> Iterator[Report]:
    """Give a function that takes what is being done and the fraction of the whole that is finished."""
    if not sys.stderr.isatty():
        yield _occasional_lines(title)
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn(title, markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        # Results scroll above the bar on a terminal, and must not be diverted from a pipe.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda what, fraction: bar.update(task, description=what, completed=fraction)


@contextmanager
def kernel_progress_bar(title: str) -> Iterator[Report]:
    """A progress bar that also says why the first start on a machine is slow."""
    from gestured.jit import on_compile

    with progress_bar(title) as report, on_compile(lambda name: report(f"compiling {name}, this once", 0.0)):
        yield report


def part_of(report: Report, what: str, done: int, count: int) -> Callable[[float], None]:
    """Report the progress of one job among `count`, of which `done` are finished."""
    return lambda fraction: report(what, (done + fraction) / count)


def _occasional_lines(title: str) -> Report:
    """In a log, long work shows signs of life and short work says nothing."""
    last = time.monotonic()

    def report(what: str, fraction: float) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_EVERY_S:
            last = time.monotonic()
            print(f"{title} {fraction:.0%}: {what}", file=sys.stderr)

    return report
