"""CURVE key files, in ZeroMQ's certificate format."""

import tempfile
from pathlib import Path

import zmq.auth

from gestured.errors import InputError

_KEY_CHARACTERS = 40


def make_keys(folder: Path, name: str, *, overwrite: bool = False) -> tuple[Path, Path]:
    """Write NAME.key, which may be handed out, and NAME.key_secret, which only its owner can read."""
    public, secret = folder / f"{name}.key", folder / f"{name}.key_secret"
    try:
        for path in (public, secret):
            if path.exists() and not overwrite:
                raise InputError(f"{path} exists; give --force to replace it")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as private:
            new_public, new_secret = map(Path, zmq.auth.create_certificates(private, name))
            new_secret.chmod(0o600)
            new_secret.replace(secret)
            new_public.replace(public)
    except OSError as error:
        raise InputError(f"{folder}: cannot write the keys: {error.strerror}") from None
    return public, secret


def read_public_key(path: Path) -> bytes:
    return _read(path)[0]


def read_key_pair(path: Path) -> tuple[bytes, bytes]:
    """The public and the secret key in a .key_secret file."""
    public, secret = _read(path)
    if secret is None:
        raise InputError(f"{path} holds no secret key; use the file that ends in .key_secret")
    return public, secret


def _read(path: Path) -> tuple[bytes, bytes | None]:
    try:
        keys = zmq.auth.load_certificate(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'no such key file'}") from None
    except (ValueError, IndexError):
        keys = (b"", None)
    if any(key is not None and len(key) != _KEY_CHARACTERS for key in keys):
        raise InputError(f"{path} is not a key file; make one with `gestured keys`")
    return keys
