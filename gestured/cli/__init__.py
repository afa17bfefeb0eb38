"""The command line: one module per command, each with a function `command`.

A command imports what it needs inside that function, so that `--help` and the light commands start quickly.
"""

import atexit
import errno
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path

import typer

from gestured.errors import InputError
from gestured.support.plugins import plugin_names

# What a shell reports for a process that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main() -> None:
    # Otherwise Python spends a quarter of a second collecting numba's objects as it exits.
    atexit.register(gc.freeze)
    _prepare_streams()
    try:
        try:
            _build_app()(prog_name="gestured")
        finally:
            sys.stdout.flush()
    except InputError as error:
        print(f"gestured: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        sys.exit(_PIPE_CLOSED)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        _discard_output()
        print("gestured: cannot write the results: the disk is full", file=sys.stderr)
        sys.exit(2)


def _prepare_streams() -> None:
    """Results are UTF-8 everywhere. Windows would write to a file or a pipe in its local code page."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # As under pythonw.exe, which has no console.
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="backslashreplace"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    names = plugin_names(__name__)
    # To start quickly, only the command that was asked for is imported.
    for name in [name for name in sys.argv[1:2] if name in names] or names:
        app.command(name)(import_module(f"{__name__}.{name}").command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gestured {version('gestured')}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, help="Show the version and exit."
    ),
) -> None:
    """Real-time gesture recognition, with the quantity that each gesture carries."""


def _discard_output() -> None:
    """Send standard output nowhere, since Python flushes it once more at exit, which would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
