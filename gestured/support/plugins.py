"""Sources, outputs and commands are the modules of a package, so that adding one takes one new file."""

import pkgutil
from importlib import import_module
from types import ModuleType

from gestured.errors import InputError


def plugin_names(package: str) -> list[str]:
    """The names of a package's public modules. None of them is imported."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return [module.name for module in modules if not module.name.startswith("_")]


def load_plugin(package: str, name: str, what: str) -> ModuleType:
    """Import one of a package's modules. `what` is the word for it in an error, such as "source"."""
    names = plugin_names(package)
    if name not in names:
        raise InputError(f"unknown {what} {name!r}; the {what}s are {', '.join(names)}")
    return import_module(f"{package}.{name}")
