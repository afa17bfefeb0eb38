"""Printing tables, and stopping on Ctrl-C."""

import signal
from collections.abc import Sequence


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], names: int) -> None:
    """The first `names` columns are set to the left, and the figures after them to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(title, justify="left" if i < names else "right") for i, title in enumerate(header))
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    # Wide enough that nothing is ever cut short; a narrow terminal wraps instead.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


def interrupt_on_signals() -> None:
    """Raise `KeyboardInterrupt` on SIGTERM, and on SIGINT even in a background job, which ignores it."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
