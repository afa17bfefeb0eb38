"""Everything that the daemon reads from files, at its start and on each reload."""

import logging
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from gestured.errors import InputError
from gestured.screen.calibration_file import screen_for
from gestured.screen.geometry import Screen
from gestured.service.config import Config
from gestured.service.curve import CurveKeys, read_curve_keys
from gestured.teaching.folders import Folders

if TYPE_CHECKING:
    from gestured.model.model import Model
    from gestured.screen.pointer import Pointer

log = logging.getLogger(__name__)


class Resources(NamedTuple):
    config: Config
    models: "dict[str, Model]"
    screen: Screen | None
    #: Why a stored calibration is not in use, or empty.
    screen_skipped: str
    keys: CurveKeys | None
    #: A sentence for each other file that the daemon runs without.
    skipped: tuple[str, ...] = ()


def load_resources(config: Config) -> Resources:
    # Imported late, so that the capture process starts up while this one loads numba.
    from gestured.teaching.in_use import readable_models

    models, unusable = readable_models(Folders.of_this_user(config.models))
    named = [*(models | unusable)]
    if unknown := [name for name in config.recognition.disabled if name not in named]:
        raise InputError(
            f"recognition.disabled names {unknown[0]!r}, but the gestures are {', '.join(models)}"
        )
    for output in config.outputs.values():
        output.check_gestures(named)
    keys = read_curve_keys(config.curve) if config.curve else None
    screen = screen_for(config.screen.file, config.scheme)
    return Resources(config, models, *screen, keys, tuple(unusable.values()))


def warm_pointer(models: "dict[str, Model]") -> "Pointer":
    """The recogniser and cursor for these models, with every kernel that they need compiled."""
    from gestured.jit import on_compile
    from gestured.screen.pointer import Pointer
    from gestured.spotting.recognizer import Recognizer

    with on_compile(lambda kernel: log.info("compiling %s for this processor, once", kernel)):
        return Pointer(Recognizer(models))


def reload_resources(config: Config, running: "dict[str, Model]", skipped: Collection[str]) -> Resources:
    """Unchanged models are given back as the same object, so that a gesture under way is not cut short."""
    resources = load_resources(config)
    # At the start a broken model is skipped. A reload is refused instead, which keeps the working one.
    if broken := [reason for reason in resources.skipped if reason not in skipped]:
        raise InputError(broken[0])
    if resources.models.keys() == running.keys() and all(
        model.model_dump_json() == running[name].model_dump_json() for name, model in resources.models.items()
    ):
        return resources._replace(models=running)
    warm_pointer(resources.models)  # Proves that they run together, and compiles any kernel that is new.
    return resources
