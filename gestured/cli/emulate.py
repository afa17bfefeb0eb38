from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from gestured.capture.polhemus.emulator.faults import Fault
from gestured.cli._terminal import interrupt_on_signals
from gestured.errors import InputError

_FAULT_S = 2.0


class Model(StrEnum):
    FASTRAK = "fastrak"
    PATRIOT = "patriot"
    LIBERTY = "liberty"


def command(
    model: Annotated[Model, Argument(case_sensitive=False)],
    recording: Annotated[Path, Argument(help="Its wrists are played in a loop.")],
    link: Annotated[Path, Option(metavar="PATH", help="Where the port appears, for polhemus:PATH.")],
    fault: Annotated[list[Fault] | None, Option(help="A fault to show. May be repeated.")] = None,
    every: Annotated[
        float | None,
        Option(metavar="S", min=1, max=1e6, help="Work for S seconds, fail for 2, and so on in turn."),
    ] = None,
) -> None:
    """Play a recording as a Polhemus tracker on a pseudo-terminal."""
    import signal
    import sys
    import time
    from contextlib import suppress

    if sys.platform == "win32":
        raise InputError(
            "the emulator needs a pseudo-terminal, which Windows has not; try --source replay:FILE"
        )
    from gestured.capture.files.reading import read_recording
    from gestured.capture.polhemus.emulator.tracker import Emulator, ForbiddenCommand

    played, faults = read_recording(recording), fault or []
    try:
        emulator = Emulator(model, played, link, () if every else faults)
    except InputError as error:
        raise InputError(f"{recording}: {error}") from None
    interrupt_on_signals()
    try:
        with suppress(KeyboardInterrupt), emulator:
            place = emulator.playback.shoulders_m.round(2).tolist()
            print(f"A {model.name} is at polhemus:{link}, with shoulders_m = {place}", file=sys.stderr)
            while every:
                time.sleep(every)
                emulator.faults = faults
                time.sleep(_FAULT_S)
                emulator.faults = ()
            signal.pause()
    except ForbiddenCommand as error:
        print(f"gestured: {error}", file=sys.stderr)
        raise Exit(1) from None
