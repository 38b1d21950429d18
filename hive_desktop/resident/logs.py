"""The resident's log: bounded, readable by its owner only, and passed through the privacy filter."""

import logging
import logging.handlers
import os
from io import TextIOWrapper

from hive_desktop.base import limits, locations
from hive_desktop.privacy.redaction import redact


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class _PrivateFile(logging.handlers.RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        return open(descriptor, "a", encoding="utf-8", errors="backslashreplace")


def start_logging(level: str) -> None:
    handler = _PrivateFile(
        locations.in_home("hive.log"), maxBytes=limits.LOG_BYTES, backupCount=2, delay=True
    )
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    # Libraries stay at WARNING: below that, some of them log whole messages.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("hive_desktop").setLevel(level)
    logging.raiseExceptions = False  # a full disk must not print a traceback for every line
