"""`zmq:ENDPOINT`: the frames that another daemon, or any other tracker, publishes there."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from gestured.capture.source import Source, SourceSettings
from gestured.motion.conventions import Conventions


class Settings(SourceSettings, Conventions):
    #: For CURVE: this machine's .key_secret file, and the publisher's .key file.
    secret_key: Path | None = None
    server_key: Path | None = None

    @model_validator(mode="after")
    def _have_both_keys(self) -> Self:
        if (self.secret_key is None) != (self.server_key is None):
            raise ValueError("CURVE needs both secret_key and server_key")
        return self


def open_source(target: str, settings: Settings) -> Source:
    from gestured.capture.remote.subscription import Subscription

    return Subscription(target, settings.secret_key, settings.server_key, settings)
