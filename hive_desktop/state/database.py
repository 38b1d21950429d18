"""Opening, migrating, backing up and restoring `state.db`."""

import contextlib
import json
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from hive_desktop.base import limits
from hive_desktop.base.errors import Unavailable
from hive_desktop.base.problems import Problem
from hive_desktop.state import files
from hive_desktop.state.schema import MIGRATIONS

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

_RESTORE_NOTICE_S = 7 * 86_400
_QUICK_TO_CHECK_BYTES = 8 * limits.MIB
_WAL_BYTES = 2 * limits.MIB
_PAGE_BYTES = 4096
_DAMAGED_FILES_KEPT = 3
_LOST_CHANGES = 1_000_000
_ROWS_PER_INSERT = 64
_SLICE_S = 0.004
_BETWEEN_SLICES_S = 0.001


class Database:
    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = path
        self.backup_path = path.with_name(f"{path.name}.backup")
        self._migrations = migrations
        self._lock = threading.RLock()
        self._backup_lock = threading.Lock()
        self._depth = 0
        self._restoring = False
        self._set_aside = max(self._damaged_files(), default=None)
        try:
            if self._needs_restoring():
                self._restore()
            else:
                self._open_or_restore()
        except sqlite3.Error as error:
            raise self._refusal(error) from error

    def _needs_restoring(self) -> bool:
        if not (size := self.path.stat().st_size if self.path.exists() else 0):
            return self.backup_path.exists()
        # Damage in a larger file is found when a call or the daily backup meets it.
        return size < _QUICK_TO_CHECK_BYTES and not files.is_sound(self.path, self._migrations)

    def _open_or_restore(self) -> None:
        try:
            self._connection = self._open()
        except sqlite3.Error as error:
            if not files.is_damage(error):
                raise
            self._restore()

    def _open(self) -> sqlite3.Connection:
        connection = files.connect(self.path)
        try:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            connection.execute("PRAGMA journal_mode = WAL")
            # NORMAL survives a killed process; `transaction(durable=True)` survives a power cut too.
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute(f"PRAGMA wal_autocheckpoint = {_WAL_BYTES // _PAGE_BYTES}")
            connection.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
            self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        self._identity = self.path.stat().st_ino
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(self._migrations):
            raise Unavailable(
                f"{self.path} was written by a newer Hive Desktop.", "Upgrade to open this vault."
            )
        if 0 < version < len(self._migrations):
            files.copy(connection, self.path.with_name(f"{self.path.name}.v{version}"))
        for number, script in enumerate(self._migrations[version:], version + 1):
            connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
        connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()

    def _damaged_files(self) -> list[Path]:
        found = self.path.parent.glob(f"{self.path.name}.damaged-*")
        return sorted(path for path in found if path.name.rpartition(".damaged-")[2].isdecimal())

    def _restore(self) -> None:
        """Sets the damaged file aside, and carries on from the last backup, or from nothing."""
        if not self._restoring:
            self._restoring = True
            self._set_damaged_file_aside()
        self._start_from_backup()
        # Changes that were under way at the backup ended long ago, so crash recovery must leave them alone.
        # The ids jump ahead, so that one which an agent holds for a lost change never names a new one.
        self._connection.executescript(
            f"""BEGIN;
                UPDATE changes SET state = 'unsure' WHERE state = 'intent';
                INSERT INTO changes (id, at, tool, actor, member, subject, state)
                    SELECT ifnull(max(seq), 0) + {_LOST_CHANGES}, 0, '', '', '', '', 'gap'
                    FROM sqlite_sequence WHERE name = 'changes';
                DELETE FROM changes WHERE state = 'gap';
                COMMIT"""
        )
        self._restoring = False

    def _set_damaged_file_aside(self) -> None:
        for old in self._damaged_files()[::-1][_DAMAGED_FILES_KEPT - 1 :]:
            files.remove(old)
        self._set_aside = self.path.with_name(f"{self.path.name}.damaged-{time.time_ns()}")
        log.error("%s is damaged; it is kept as %s", self.path, self._set_aside.name)
        for suffix in files.SUFFIXES:
            with contextlib.suppress(FileNotFoundError):
                os.replace(f"{self.path}{suffix}", f"{self._set_aside}{suffix}")
        self._set_aside.touch(0o600)  # the notice lasts as long as this file does

    def _start_from_backup(self) -> None:
        files.remove(self.path)
        if self.backup_path.exists() and files.is_sound(self.backup_path, self._migrations):
            with contextlib.closing(files.connect(self.backup_path)) as backup:
                files.copy(backup, self.path)
        self._connection = self._open()

    def _restore_while_running(self) -> None:
        """If this fails, as on a full disk, the next use tries again."""
        try:
            self._connection.close()
            self._restore()
        except (sqlite3.Error, OSError) as error:
            raise self._refusal(error) from error

    def _refusal(self, error: Exception) -> Unavailable:
        return Unavailable(
            f"Hive Desktop's journal in {self.path.parent} failed: {error}.",
            "Check that its disk has room and can be written to, then try again.",
            local=True,
        )

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._restoring:
                self._restore_while_running()
            self._depth += 1
            try:
                yield self._connection
            except sqlite3.Error as error:
                if self._depth > 1:  # the open transaction has to be rolled back first
                    raise
                if not files.is_damage(error):
                    raise self._refusal(error) from error
                self._restore_while_running()
                raise Unavailable("state.db was damaged and has just been restored.", "Try again.") from error
            finally:
                self._depth -= 1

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

    def unchanged(self) -> contextlib.AbstractContextManager[object]:
        """For several reads that belong together."""
        return self._guarded()

    def map_in_slices(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """In short transactions, between which other threads have their turn, unless one is open already."""
        results: list[Result] = []
        while len(results) < len(items):
            with self.transaction():
                is_nested, deadline = self._depth > 1, time.monotonic() + _SLICE_S
                results.append(work(items[len(results)]))
                while len(results) < len(items) and (is_nested or time.monotonic() < deadline):
                    results.append(work(items[len(results)]))
            if not is_nested:
                time.sleep(_BETWEEN_SLICES_S)  # or this thread would have the lock again before a waiter woke
        return results

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Runs one statement, as a transaction of its own unless one is open."""
        with self._guarded() as connection:
            return connection.execute(sql, parameters).fetchall()

    def many_rows(self, columns: str, source: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Of text and integers, in any order. `rows` has to win back the interpreter lock after each one."""
        sql = f"SELECT json_group_array(json_array({columns})) FROM {source}"
        return list(json.loads(self.rows(sql, parameters)[0][0]))

    def insert(self, into: str, rows: Sequence[Sequence[object]]) -> None:
        """Many rows to a statement. `executemany` has to win back the interpreter lock after each row."""
        with self.transaction() as connection:
            for start in range(0, len(rows), _ROWS_PER_INSERT):
                some = rows[start : start + _ROWS_PER_INSERT]
                values = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
                connection.execute(
                    f"INSERT INTO {into} VALUES {values}", [each for row in some for each in row]
                )

    def shrink(self) -> None:
        """Gives free pages back to the disk. Not for use inside a transaction."""
        with self._guarded() as connection:
            # `execute` would stop after the first page.
            connection.executescript("PRAGMA incremental_vacuum")

    def is_gone(self) -> bool:
        """Whether the file that we hold open has been deleted or replaced."""
        try:
            return self.path.stat().st_ino != self._identity
        except OSError:
            return True

    def back_up(self) -> None:
        """Copies from a connection of its own, so that writes go on. Damage found on the way leads to a restore."""
        self.save_again_if_gone()
        with self._backup_lock:
            try:
                if self.is_gone() and not self._restoring:
                    return
                if self._restoring or not files.is_sound(self.path, self._migrations):
                    with self._lock:
                        self._restore_while_running()
                else:
                    with contextlib.closing(files.connect(self.path)) as source:
                        files.copy(source, self.backup_path)
            except (sqlite3.Error, OSError, Unavailable) as error:
                log.warning("state.db was not backed up: %s", error)

    def save_again_if_gone(self) -> None:
        """If the file was deleted, our open connection still has all of it, so it is written out again."""
        if not self.is_gone():
            return
        with self._backup_lock, self._lock:
            try:
                if self.is_gone() and not self._restoring:
                    self.path.parent.mkdir(mode=0o700, exist_ok=True)
                    files.copy(self._connection, self.backup_path)
                    self._connection.close()
                    self._restoring = True
                    self._start_from_backup()
                    self._restoring = False
            except (sqlite3.Error, OSError, Unavailable) as error:
                log.warning("state.db is gone, and could not be saved again: %s", error)

    def problems(self) -> list[Problem]:
        kept = self._set_aside
        if kept is None or time.time() - int(kept.name.rpartition("-")[2]) / 1e9 > _RESTORE_NOTICE_S:
            return []
        if not kept.exists():
            return []
        message = (
            "state.db was damaged or missing, so it was set aside and restored from its last backup, if there was one. "
            "Your notes are untouched; the most recent undo history and usage may be missing."
        )
        return [Problem("state-restored", "warning", message, f"Delete {kept} to dismiss this.", local=True)]

    def close(self) -> None:
        with self._lock:
            self._connection.close()
