import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_USUAL_TOPICS = ("gesture", "hand", "select", "presence", "status")


def command(
    endpoints: Annotated[
        list[str] | None, Argument(metavar="[ENDPOINT]...", help="By default tcp://127.0.0.1:5570.")
    ] = None,
    json: Annotated[bool, Option("--json", help="One object a line, with progress and holds too.")] = False,
    topic: Annotated[
        list[str] | None,
        Option(
            help="gesture, progress, hold, hand, cursor, select, presence, status, frame, scores or all. "
            "May be repeated."
        ),
    ] = None,
    secret_key: Annotated[Path | None, Option(metavar="FILE", help="This client's .key_secret file.")] = None,
    server_key: Annotated[Path | None, Option(metavar="FILE", help="The daemon's .key file.")] = None,
) -> None:
    """Print what daemons publish: detections, shapes, selections, presence and status, or named topics."""
    from contextlib import suppress

    from pydantic_core import to_json

    from gestured.errors import InputError
    from gestured.protocol.client import Client
    from gestured.protocol.describe import describe, printable
    from gestured.protocol.messages import KINDS, NOTE_TOPICS

    topics = topic or [*_USUAL_TOPICS, *(["progress", "hold"] if json else [])]
    known = [*KINDS, *NOTE_TOPICS, "all"]
    if unknown := [name for name in topics if name.partition(".")[0] not in known]:
        raise InputError(f"there is no topic {unknown[0]!r:.80}; the topics are {', '.join(known)}")
    client = Client(
        *endpoints or (),
        topics=None if "all" in topics else topics,
        on_trouble=lambda trouble: print(printable(str(trouble)), file=sys.stderr),
        secret_key=secret_key,
        server_key=server_key,
    )
    states: dict[tuple[str, str], str] = {}
    with client, suppress(KeyboardInterrupt):
        for message in client:
            if json:
                print(to_json(message.as_dict()).decode(), flush=True)
                continue
            line = describe(message)
            if message.family in ("presence", "status"):  # These repeat, and only a change is news.
                if states.get((message.device, message.family)) == line:
                    continue
                states[message.device, message.family] = line
            print(f"{printable(message.device)}: {line}" if len(endpoints or ()) > 1 else line, flush=True)
