"""Logs that suit a terminal, journald or a file, and that a repeating fault cannot fill."""

import logging
import os
import re
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

_SYSLOG_PRIORITY = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4}
_FORGET_AFTER_S = 3600.0
_KINDS_REMEMBERED = 256
_LONGEST = 3000
_FILE_BYTES = 1 << 20


class Repeats(logging.Filter):
    """Of records that differ only in numbers, passes the 1st, 2nd, 4th, 8th... An hour's pause resets it."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[str, tuple[int, float]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        # Another handler's filter may have added its count already.
        text = vars(record).setdefault("plain_text", record.getMessage())
        kind = re.sub(r"\d+", "", text[:200])
        count, last = self._seen.pop(kind, (0, 0.0))
        count = count + 1 if record.created - last < _FORGET_AFTER_S else 1
        self._seen[kind] = count, record.created
        if len(self._seen) > _KINDS_REMEMBERED:
            del self._seen[next(iter(self._seen))]  # The one that was seen longest ago.
        if count > 2:
            record.msg, record.args = f"{text} ({count} times so far)", None
        return count.bit_count() == 1


class _Formatter(logging.Formatter):
    """Shortens long records, since a traceback may quote whatever was sent to a socket."""

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]} [...] {text[-_LONGEST // 2 :]}"


class _JournalFormatter(_Formatter):
    """The journal adds the time itself, and reads a priority from the start of each line."""

    def format(self, record: logging.LogRecord) -> str:
        priority = _SYSLOG_PRIORITY.get(record.levelno, 6)
        return "\n".join(f"<{priority}>{line}" for line in super().format(record).splitlines())


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(Repeats())
    plain = _Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S")
    handler.setFormatter(_JournalFormatter() if _stderr_is_the_journal() else plain)
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("gestured").setLevel(logging.INFO)
    logging.raiseExceptions = False  # A full disk costs the log its lines, and nothing else.


def log_to_file(path: Path) -> None:
    """Log to a file too. When it is full, it replaces its one predecessor and starts again."""
    handler = RotatingFileHandler(
        path, maxBytes=_FILE_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
    )
    handler.addFilter(Repeats())
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger().addHandler(handler)


def default_log_file() -> Path:
    return user_log_path("gestured") / "gestured.log"


def _stderr_is_the_journal() -> bool:
    stream = os.fstat(sys.stderr.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
