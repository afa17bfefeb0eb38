"""The daemon's configuration: one TOML file, checked as a whole before anything starts."""

import difflib
import socket
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from gestured.capture.source import SourceSettings, source_module
from gestured.errors import InputError
from gestured.outputs import OutputSettings, output_module
from gestured.protocol.endpoints import DEFAULT_ENDPOINT, tcp_address
from gestured.screen.settings import ScreenSettings
from gestured.support.documents import Checked, read_text
from gestured.web.settings import WebSettings

FORMAT = 1
MAX_FILE_BYTES = 1 << 20

T = TypeVar("T", bound=BaseModel)


def _check_source(spec: str) -> str:
    scheme, colon, target = spec.partition(":")
    source_module(scheme.lower())
    return scheme.lower() + colon + target


def _check_endpoint(endpoint: str) -> str:
    tcp_address(endpoint)
    return endpoint


class Table(Checked):
    model_config = ConfigDict(str_strip_whitespace=True)


class RecognitionSettings(Table):
    sensitivity: float = Field(default=0.5, ge=0, le=1)
    disabled: tuple[str, ...] = ()


class CaptureSettings(Table):
    #: The pace of a source that is not live. 0 is flat out, dropping nothing.
    speed: float = Field(default=1.0, ge=0)
    #: A capture process that says nothing for this long is replaced.
    hang_s: float = Field(default=3.0, ge=1.5)
    #: A frame that has waited this long for recognition is dropped.
    stale_s: float = Field(default=0.5, gt=0)


class CurveSettings(Table):
    secret_key: Path
    #: A folder with the .key file of each client that may subscribe.
    clients: Path


class Config(Table):
    device: str = Field(default_factory=socket.gethostname, min_length=1, max_length=200)
    source: Annotated[str, AfterValidator(_check_source)] = "simulator"
    #: A folder of models. With None, the bundled gestures and the taught ones are used.
    models: Path | None = None
    publish: Annotated[str, AfterValidator(_check_endpoint)] = DEFAULT_ENDPOINT
    #: The path of the control socket. With None, it is derived from `publish`.
    control: Path | None = None
    plain_text: bool = False
    curve: CurveSettings | None = None
    recognition: RecognitionSettings = RecognitionSettings()
    capture: CaptureSettings = CaptureSettings()
    web: WebSettings = WebSettings()
    screen: ScreenSettings = Field(default_factory=ScreenSettings)
    sources: dict[str, SourceSettings] = Field(default_factory=dict)
    outputs: dict[str, OutputSettings] = Field(default_factory=dict)

    @property
    def scheme(self) -> str:
        return self.source.partition(":")[0]

    @property
    def source_settings(self) -> SourceSettings | None:
        return self.sources.get(self.scheme)

    @model_validator(mode="after")
    def _check_encrypted_or_loopback(self) -> Self:
        if self.plain_text:
            return self
        choice = "choose plain text with `plain_text = true` or --plain-text"
        address = tcp_address(self.publish)
        if address and not address.is_loopback and self.curve is None:
            raise InputError(
                f"other machines could read {self.publish}; add a [curve] table "
                f"(`gestured keys` makes the keys), or {choice}"
            )
        for address in (
            *self.web.addresses().values(),
            *(output.listens_on() for output in self.outputs.values()),
        ):
            if address and not address.is_loopback:
                raise InputError(f"other machines could read {address}; use 127.0.0.1, or {choice}")
        return self


def load_config(path: Path | None = None, overrides: Mapping[str, Any] | None = None) -> Config:
    """Read a file, or take the defaults. Paths in the file are relative to the file.

    `overrides` has dotted keys, such as "web.listen". A value of None there changes nothing, and a dict adds
    to the file's table.
    """
    given = {key: value for key, value in (overrides or {}).items() if value is not None}
    document = _read(path) if path else {}
    for key, value in given.items():
        _put(document, key, value.absolute() if isinstance(value, Path) else value)
    folder = (path.parent if path else Path()).absolute()
    try:
        for group, find in (("sources", source_module), ("outputs", output_module)):
            if isinstance(tables := document.get(group), dict):
                for name, table in tables.items():
                    tables[name] = _validate(find(name).Settings, table, folder, (group, name))
        return _validate(Config, document, folder, ())
    except InputError as error:
        if path is None:
            raise
        raise InputError(f"{path}{' with the options given' if given else ''}: {error}") from None


def read_addresses(path: Path) -> tuple[str, Path | None]:
    """`publish` and `control` alone, so that a daemon can be reached while the rest of its file is wrong."""
    table = {key: value for key, value in _read(path).items() if key in ("publish", "control")}
    try:
        config = _validate(Config, table | {"plain_text": True}, path.parent.absolute(), ())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return config.publish, config.control


def _read(path: Path) -> dict[str, Any]:
    try:
        text = read_text(path, MAX_FILE_BYTES, "configuration")
        document = _with_lower_case_keys(tomllib.loads(text))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except ValueError as error:
        escaped = isinstance(error, tomllib.TOMLDecodeError) and "\\" in text
        hint = "; write a path with backslashes in 'single quotes'" if escaped else ""
        raise InputError(f"{path}: {error}{hint}") from None
    if (version := document.pop("format", FORMAT)) != FORMAT:
        fix = "upgrade it" if isinstance(version, int) and version > FORMAT else f"write format = {FORMAT}"
        raise InputError(f"{path} has format {version!r}, but this gestured reads {FORMAT}; {fix}")
    return document


def _with_lower_case_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise InputError(f"{key} is set twice")
        if isinstance(value, str) and "\0" in value:
            raise InputError(f"{key} holds a NUL character")
        lowered[key.lower()] = _with_lower_case_keys(value) if isinstance(value, dict) else value
    return lowered


def _put(table: dict[str, Any], dotted_key: str, value: Any) -> None:
    key, dot, rest = dotted_key.partition(".")
    if not (dot or isinstance(value, dict)):
        table[key] = value
    elif isinstance(table.setdefault(key, {}), dict):
        if dot:
            _put(table[key], rest, value)
        else:
            table[key] |= value


def _validate(kind: type[T], table: Any, folder: Path, within: tuple[str, ...]) -> T:
    try:
        return _anchored(kind.model_validate(table), folder)
    except ValidationError as error:
        raise InputError("; ".join(_explain(kind, detail, within) for detail in error.errors()[:5])) from None


def _anchored(table: T, folder: Path) -> T:
    """The table with its relative paths taken from `folder`."""
    changes: dict[str, Any] = {}
    for key, value in table:
        if isinstance(value, Path):
            changes[key] = folder / (value.expanduser() if value.parts[:1] == ("~",) else value)
        elif isinstance(value, BaseModel):
            changes[key] = _anchored(value, folder)
    return table.model_copy(update=changes)


def _explain(kind: type[BaseModel], detail: ErrorDetails, within: tuple[str, ...]) -> str:
    key = ".".join(map(str, (*within, *detail["loc"])))
    if detail["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(detail["loc"][-1]), _keys(kind), n=1)
        guess = f" (did you mean {'.'.join((*within, _keys(kind)[close[0]]))}?)" if close else ""
        return f"unknown key {key}{guess}"
    if detail["type"] == "missing":
        return f"{key} is missing"
    if detail["type"] == "value_error":
        cause = str(detail["ctx"]["error"])
        return f"{key}: {cause}" if key else cause
    cause = "should be a table" if detail["type"] in ("model_type", "dict_type") else detail["msg"].lower()
    return f"{key} = {detail['input']!r:.80}: {cause}"


def _keys(kind: type[BaseModel]) -> dict[str, str]:
    """The dotted name of each key in a table and in the tables inside it."""
    keys = {name: name for name in kind.model_fields}
    for name, field in kind.model_fields.items():
        for inner in (field.annotation, *getattr(field.annotation, "__args__", ())):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                keys = {key: f"{name}.{dotted}" for key, dotted in _keys(inner).items()} | keys
    return keys
