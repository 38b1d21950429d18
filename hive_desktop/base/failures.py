"""Carrying on after a failure, without hiding it."""

import contextlib
import logging
from collections.abc import Iterator

from hive_desktop.base.errors import HiveError


@contextlib.contextmanager
def logged_failure(log: logging.Logger, what: str) -> Iterator[None]:
    """For side work that must not fail the job in hand, such as recording it on a full disk."""
    try:
        yield
    except HiveError as error:
        log.warning("%s: %s", what, error.cause)
