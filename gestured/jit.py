"""How kernels are compiled and cached."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Every fast-math flag except those that assume away NaN and infinity, which mean "missing" here.
_OPTIONS = {"fastmath": {"nsz", "arcp", "contract", "reassoc"}, "nogil": True, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile on first call, and cache the result wherever there is a writable place for it."""
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        return cast(F, numba.njit(**_OPTIONS)(function))


def realtime_kernel(function: F) -> F:
    """A `kernel` without numba's memory runtime: no reference counts, and an allocation fails to compile."""
    return cast(F, numba.njit(_nrt=False, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """A part of a `realtime_kernel`. Only compiled code can call it, and it is cached within its callers."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(F, numba.njit(**options, **_OPTIONS)(function))
