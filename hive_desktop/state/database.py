"""Opening, migrating, backing up and restoring `state.db`."""

import contextlib
import logging
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hive_desktop.base import atomic
from hive_desktop.base.errors import Unavailable
from hive_desktop.base.problems import Problem
from hive_desktop.state.schema import MIGRATIONS

log = logging.getLogger(__name__)

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_RESTORE_NOTICE_S = 7 * 86_400


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED


def _connect(path: Path) -> sqlite3.Connection:
    # SQLite gives the -wal and -shm files this file's mode. Closing any descriptor of a file drops
    # the process's POSIX locks on it, so an existing database is not opened here.
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


class Database:
    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = path
        self.backup_path = path.with_name(f"{path.name}.backup")
        self._migrations = migrations
        self._lock = threading.RLock()
        self._backup_lock = threading.Lock()
        self._set_aside = max(path.parent.glob(f"{path.name}.damaged-*[0-9]"), default=None)
        try:
            if self.backup_path.exists() and not (path.exists() and path.stat().st_size):
                self._restore()
            else:
                self._connection = self._open()
        except sqlite3.Error as error:
            if not _is_damage(error):
                raise self._refusal(error) from error
            self._restore()

    def _open(self) -> sqlite3.Connection:
        connection = _connect(self.path)
        try:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            connection.execute("PRAGMA journal_mode = WAL")
            # NORMAL survives a killed process; `transaction(durable=True)` survives a power cut too.
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA foreign_keys = ON")
            self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(self._migrations):
            raise Unavailable(
                f"{self.path} was written by a newer Hive Desktop.", "Upgrade to open this vault."
            )
        if 0 < version < len(self._migrations):
            _copy(connection, self.path.with_name(f"{self.path.name}.v{version}"))
        for number, script in enumerate(self._migrations[version:], version + 1):
            connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
        connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()

    def _restore(self) -> None:
        """Sets the damaged file aside, and carries on from the last backup, or from nothing."""
        self._set_aside = self.path.with_name(f"{self.path.name}.damaged-{time.time_ns()}")
        log.error("%s is damaged; it is kept as %s", self.path, self._set_aside.name)
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                os.replace(f"{self.path}{suffix}", f"{self._set_aside}{suffix}")
        if self.backup_path.exists() and _is_sound(self.backup_path):
            shutil.copy(self.backup_path, self.path)
        self._connection = self._open()
        # Long since finished one way or the other: crash recovery must not act on these.
        self._connection.execute("UPDATE changes SET state = 'unsure' WHERE state = 'intent'")

    def _refusal(self, error: sqlite3.Error) -> Unavailable:
        return Unavailable(
            f"Hive Desktop's journal in {self.path.parent} failed: {error}.",
            "Check that its disk has room and can be written to, then try again.",
        )

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except sqlite3.Error as error:
                if not _is_damage(error):
                    raise self._refusal(error) from error
                self._connection.close()
                self._restore()
                raise Unavailable("state.db was damaged and has just been restored.", "Try again.") from error

    @contextlib.contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[sqlite3.Connection]:
        with self._guarded() as connection:
            if connection.in_transaction:
                yield connection
                return
            if durable:
                connection.execute("PRAGMA synchronous = FULL")
            try:
                connection.execute("BEGIN IMMEDIATE")
                with connection:
                    yield connection
            finally:
                if durable:
                    connection.execute("PRAGMA synchronous = NORMAL")

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Runs one statement, as a transaction of its own unless one is open."""
        with self._guarded() as connection:
            return connection.execute(sql, parameters).fetchall()

    def back_up(self) -> None:
        """Copies from a connection of its own, so that writes go on. Damage found on the way is mended."""
        with self._backup_lock:
            if not _is_sound(self.path):
                with self._lock:
                    self._connection.close()
                    self._restore()
                return
            try:
                with contextlib.closing(_connect(self.path)) as source:
                    _copy(source, self.backup_path)
            except (sqlite3.Error, OSError) as error:
                log.warning("state.db was not backed up: %s", error)

    def problems(self) -> list[Problem]:
        kept = self._set_aside
        if kept is None or time.time() - int(kept.name.rpartition("-")[2]) / 1e9 > _RESTORE_NOTICE_S:
            return []
        if not kept.exists():
            return []
        message = (
            "state.db was damaged, so it was set aside and restored from its last backup, if there was one. "
            "Your notes are untouched; the most recent undo history and usage may be missing."
        )
        return [Problem("state-restored", "warning", message, f"Delete {kept} to dismiss this.")]

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def _is_sound(path: Path) -> bool:
    try:
        with contextlib.closing(_connect(path)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.Error as error:
        return not _is_damage(error)


def _copy(source: sqlite3.Connection, target: Path) -> None:
    partial = target.with_name(f"{target.name}.partial")
    partial.unlink(missing_ok=True)
    try:
        with contextlib.closing(_connect(partial)) as copy:
            source.backup(copy)
        atomic.rename(str(partial), str(target))
    finally:
        partial.unlink(missing_ok=True)
