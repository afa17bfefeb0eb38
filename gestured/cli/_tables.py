"""Tables on standard output."""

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
