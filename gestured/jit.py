"""How kernels are compiled and cached.

The cache is in `NUMBA_CACHE_DIR` if that is set, else beside the source or in the user's cache folder. It
replaces numba's own, which notices an edit only in the kernel's own file, crashes on a damaged file or a
full disk, cannot be read from a read-only folder, and imports the whole compiler and SciPy to load anything,
which makes a start a third slower.

numba has no public way to store machine code. So every use of its internals is under `_or_compile`: a release
that changes them makes starts slow, and breaks nothing.
"""

import hashlib
import logging
import pickle
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba

from gestured.errors import InputError
from gestured.support.storage import write_atomically

F = TypeVar("F", bound=Callable[..., Any])

# NaN means "missing" here, so no fast-math flag may assume it away. That rules out "nsz" too: together with
# "reassoc" it makes isfinite(a + b) always true.
_OPTIONS = {"fastmath": {"arcp", "contract", "reassoc"}, "nogil": True, "error_model": "numpy"}
_IMPORT = re.compile(rb"^[ \t]*(?:from|import) +([\w.]+)(?: +import +(\([^)]*|.*))?", re.MULTILINE)
#: Files are stamped by a coarser clock, which lags by up to 16 ms.
_STARTED = time.time() - 0.05
_listeners: list[Callable[[str], None]] = []

log = logging.getLogger(__name__)


def kernel(function: F) -> F:
    """Compile on first call, and cache the result wherever there is a writable place for it."""
    return _cached(function)


def realtime_kernel(function: F) -> F:
    """A `kernel` without numba's memory runtime: no reference counts, and an allocation fails to compile."""
    return _cached(function, _nrt=False)


def inlined(function: F) -> F:
    """A part of a `realtime_kernel`. Only compiled code can call it, and it is cached within its callers."""
    return cast(F, _njit(function, forceinline=True, no_cpython_wrapper=True, _nrt=False))


@contextmanager
def on_compile(listener: Callable[[str], None]) -> Iterator[None]:
    """Call `listener` with a kernel's name whenever one is not in the cache and is about to be compiled."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def _njit(function: Callable[..., Any], **hints: bool) -> Any:
    """Hints only make code leaner. Most are undocumented, so any that this numba lacks is left out."""
    known = {}
    with _or_compile():
        options = numba.core.cpu.CPUTargetOptions
        known = {
            name: on for name, on in {"no_cfunc_wrapper": True, **hints}.items() if hasattr(options, name)
        }
    return numba.njit(**known, **_OPTIONS)(function)


def _cached(function: F, **hints: bool) -> F:
    dispatcher = _njit(function, **hints)
    files = _Cache(function)
    with _or_compile():
        dispatcher._cache.load_overload, dispatcher._cache.save_overload = files.load, files.save
    return cast(F, dispatcher)


@contextmanager
def _or_compile() -> Iterator[None]:
    try:
        yield
    except Exception:
        log.debug("the cache of compiled code failed", exc_info=True)
        _warn_once(f"This gestured cannot cache the code of numba {numba.__version__}", "Upgrade gestured")


class _Cache:
    """One file per kernel, signature and processor: a checksum of the sources and the code, then the code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._name = f"{function.__module__}.{function.__name__}"
        self._source = Path(function.__code__.co_filename)
        self._fingerprint = b""
        with suppress(OSError):  # Without sources to vouch for the code, every start compiles.
            self._fingerprint = fingerprint(self._source)

    def load(self, *arguments: Any) -> Any:
        if (result := self._read(*arguments)) is None:
            for listener in _listeners:
                listener(self._name)
        return result

    @_or_compile()
    def _read(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature, context.codegen()):
            with suppress(OSError):
                stored = path.read_bytes()
                checksum, body = stored[:32], stored[32:]
                if checksum == self._checksum(body):
                    symbols, code = pickle.loads(body)
                    _provide(symbols, context)
                    return numba.core.compiler.CompileResult._rebuild(context, *code)
        return None

    @_or_compile()
    def save(self, signature: Any, result: Any) -> None:
        if not self._fingerprint or result.library.has_dynamic_globals:
            return
        module = llvmlite.binding.parse_assembly(result.library.get_llvm_str())
        symbols = [
            value.name for value in (*module.functions, *module.global_variables) if value.is_declaration
        ]
        symbols = [name for name in symbols if not name.startswith("llvm.")]
        body = numba.core.serialize.dumps((symbols, result._reduce()))
        for path in self._paths(signature, result.codegen):
            with suppress(InputError):
                write_atomically(path, self._checksum(body) + body, overwrite=True)
                return
        _warn_once(
            "Compiled code cannot be saved", "Set NUMBA_CACHE_DIR to a writable folder with free space"
        )

    def _paths(self, signature: Any, codegen: Any) -> Iterator[Path]:
        captured = [
            numba.core.serialize.dumps(cell.cell_contents) for cell in self._function.__closure__ or ()
        ]
        platform = (codegen.magic_tuple(), sys.implementation.cache_tag, numba.config.BOUNDSCHECK)
        variant = repr((self._function.__qualname__, captured, signature, platform))
        name = f"{self._name}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.kernel"
        if numba.config.CACHE_DIR:
            yield Path(numba.config.CACHE_DIR, name)
            return
        yield self._source.parent / "__pycache__" / name
        from platformdirs import user_cache_path

        yield user_cache_path("gestured") / "kernels" / name

    def _checksum(self, body: bytes) -> bytes:
        return hashlib.sha256(self._fingerprint + body).digest()


@cache
def _warn_once(cause: str, remedy: str) -> None:
    log.warning("%s, so every start will be slow. %s.", cause, remedy)


def _provide(symbols: list[str], context: Any) -> None:
    """Load as little of numba as will define the symbols that cached code refers to."""
    for load in (lambda: numba.core.runtime.rtsys.initialize(context), context.refresh):
        if not all(map(llvmlite.binding.address_of_symbol, symbols)):
            load()


def fingerprint(source: Path) -> bytes:
    """A digest of the compiler's versions, and every file of its own package that a kernel's file imports."""
    root = next((folder for folder in source.parents if not (folder / "__init__.py").exists()), source)
    digests, pending = {}, [source, Path(__file__)]
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], imports = _read_source(path, root)
            pending += imports
    versions = [sys.modules[name].__version__ for name in ("numba", "llvmlite", "numpy")]
    return hashlib.sha256(repr((versions, sorted(digests.values()))).encode()).digest()


@cache
def _read_source(path: Path, root: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the files under `root` that its absolute imports name."""
    text, status = path.read_bytes(), path.stat()
    # On Windows, st_ctime is when the file was made.
    if any(_STARTED < changed <= time.time() for changed in (status.st_ctime, status.st_mtime)):
        raise OSError(f"{path} changed after this process started, which may be running the old text")
    names = []
    for module, members in _IMPORT.findall(text):
        if (root / module.decode().partition(".")[0]) in path.parents:
            names += [module, *(module + b"." + member for member in re.findall(rb"\w+", members))]
    stems = [root.joinpath(*name.decode().split(".")) for name in names]
    files = [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")]
    return hashlib.sha256(text).digest(), [file for file in files if file.is_file()]
