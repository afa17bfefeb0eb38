"""The command line: one module per command, each with a function `command`.

A command imports what it needs inside that function, so that `--help` and the light commands start quickly.
"""

import pkgutil
import sys
from importlib import import_module

import typer

from gestured.errors import InputError


def main() -> None:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback(help="Real-time gesture recognition, with the quantity that each gesture carries.")(
        lambda: None
    )
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    for name in [name for name in sys.argv[1:2] if name in names] or names:
        app.command(name)(import_module(f"{__name__}.{name}").command)
    try:
        app(prog_name="gestured")
    except InputError as error:
        print(f"gestured: {error}", file=sys.stderr)
        sys.exit(2)
