"""Search by meaning: a thread that embeds the notes in the background, once the text index has them."""

from __future__ import annotations

import itertools
import json
import logging
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from hive_desktop.base.errors import HiveError, Unavailable
from hive_desktop.base.garbage import release_free_memory
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.engine.indexing.exclusions import Exclusions
from hive_desktop.index.index import Index
from hive_desktop.index.parsing import file_stem, scalars
from hive_desktop.index.search.meaning import Meaning
from hive_desktop.privacy.redaction import redact
from hive_desktop.vault.access import Access

if TYPE_CHECKING:  # These need numpy, which is not loaded while search by meaning is off.
    from hive_desktop.index.vectors import Vectors, VectorStore
    from hive_desktop.llm.embeddings import Model

log = logging.getLogger(__name__)

_BUILT_IN = "WordLlama l2_supercat 256"
_QUIET_S = 0.5
_FIRST_RETRY_S, _LAST_RETRY_S = 2.0, 600.0
_STOP_S = 5.0
_REPORT_S = 0.5
_NAME_CHARS = 400
_RELATED_OVER_MATCH = 2.5
"""Two notes must be so many times as similar as a query and its match, since long texts are all somewhat alike."""
_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_OFF_FOR_NOW = "Search by meaning is off for now, and text search stands alone. "


def _model_name(settings: Settings) -> str:
    """Blank when search by meaning is off."""
    if not settings.search_by_meaning:
        return ""
    if _is_remote(settings):
        return f"{settings.embed_model} {settings.embed_base_url}"
    return settings.semantic_model or _BUILT_IN


def _is_remote(settings: Settings) -> bool:
    return bool(settings.embed_base_url and settings.embed_model and not settings.semantic_model)


class Standing(NamedTuple):
    stage: Literal["off", "failed", "starting", "downloading", "embedding", "ready"]
    done: int = 0
    """Bytes while downloading, and otherwise notes."""
    total: int = 0
    reason: str = ""


class _Loaded(NamedTuple):
    name: str
    model: Model
    store: VectorStore


class _Interrupted(Exception):
    """The vault is closing, or its settings have changed."""


class Embedder:
    def __init__(
        self,
        index: Index,
        path: Path,
        settings: Callable[[], Settings],
        access: Callable[[], Access],
        exclusions: Exclusions,
        changed: Callable[[], object],
    ) -> None:
        self.progress = (0, 0)
        self._index = index
        self._path = path
        self._settings = settings
        self._access = access
        self._exclusions = exclusions
        self._changed = changed
        self._asked = self._answered = 0
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._hints_lock = threading.Lock()
        self._hints: set[str] = set()
        self._compared_under: object = None
        """The rules under which all notes were last compared. Until they change, the hints are enough."""
        self._loaded: _Loaded | None = None
        self._downloaded: tuple[int, int] | None = None
        self._problem: Problem | None = None

    @property
    def busy(self) -> bool:
        return self._answered < self._asked and self._problem is None

    def problems(self) -> list[Problem]:
        return [problem] if (problem := self._problem) else []

    def standing(self) -> Standing:
        if not _model_name(self._settings()):
            return Standing("off")
        if downloaded := self._downloaded:
            return Standing("downloading", *downloaded)
        if not (loaded := self._usable()):
            problem = self._problem
            return (
                Standing("failed", reason=problem.message.removeprefix(_OFF_FOR_NOW))
                if problem
                else Standing("starting")
            )
        if self.busy and self.progress[0] < self.progress[1]:
            return Standing("embedding", *self.progress)
        return Standing("ready", total=len(loaded.store.versions))

    def notes_changed(self, paths: Iterable[str]) -> None:
        """Called by the indexer's thread only; "" is every note. While it is off, no thread is started."""
        if self._thread is None:
            if not _model_name(self._settings()):
                return
            self._thread = threading.Thread(target=self._run, name="embedder", daemon=True)
            self._thread.start()
        with self._hints_lock:
            self._hints.update(paths)
            self._asked += 1
        self._wake.set()

    def stop(self) -> None:
        """A request under way is not waited for."""
        self._stopping.set()
        self._wake.set()
        if self._thread is not None:
            self._thread.join(_STOP_S)

    def meaning(self, query: str) -> Meaning | None:
        """None while there are no vectors, or the model is failing: text search then stands alone."""
        if not (loaded := self._usable()):
            return None
        try:
            nearness = loaded.store.near(loaded.model.query(query))
            return Meaning(nearness, *loaded.model.trust(query)) if nearness else None
        except Exception as error:
            self._fail(error)
            self._wake.set()
            return None

    def related(self, path: str) -> Iterator[tuple[str, float]]:
        """The notes that are near a note, nearest first, with their cosines. None until it is embedded."""
        if not ((loaded := self._usable()) and (nearness := loaded.store.near_note(path))):
            return iter(())
        sql = "SELECT substr(body, 1, 1000) FROM files JOIN texts USING (id) WHERE path = ?"
        opening = " ".join([file_stem(path), *(text for (text,) in self._index.database.rows(sql, (path,)))])
        least = _RELATED_OVER_MATCH * loaded.model.trust(opening)[1]
        return itertools.takewhile(lambda each: each[1] >= least, nearness.nearest())

    def _usable(self) -> _Loaded | None:
        loaded = self._loaded
        return (
            loaded if loaded and not self._problem and loaded.name == _model_name(self._settings()) else None
        )

    def _run(self) -> None:
        retry_s = _FIRST_RETRY_S
        while True:
            self._wake.wait(retry_s if self._problem else None)
            if self._stopping.wait(_QUIET_S):
                break
            self._wake.clear()
            with self._hints_lock:
                hints, self._hints, asked = self._hints, set(), self._asked
            try:
                self._catch_up(self._settings(), hints)
            except _Interrupted:
                self._wake.set()
            except Exception as error:
                self._fail(error)
                self._unload()
                retry_s = min(_LAST_RETRY_S, retry_s * 2)
            else:
                self._answered, self._problem, retry_s = asked, None, _FIRST_RETRY_S
            self._changed()
        self._unload()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, ImportError):
            error = Unavailable(
                f"{error.name} cannot be loaded on this computer.",
                "Choose the built-in model in Settings, or install Hive Desktop again.",
            )
        elif not isinstance(error, HiveError):
            log.warning("Embedding failed", exc_info=error)
            reason = " ".join(str(error).split())[:200].rstrip(".")
            error = Unavailable(
                f"{reason}.",
                "Check the model under Search by meaning in Settings; it is tried again by itself.",
            )
        self._problem = Problem("embeddings", "warning", _OFF_FOR_NOW + error.cause, error.hint, local=True)

    def _unload(self) -> None:
        loaded, self._loaded, self._compared_under = self._loaded, None, None
        if loaded:
            loaded.store.database.close()

    def _require_unchanged(self, settings: Settings) -> None:
        if self._stopping.is_set() or self._settings() != settings:
            raise _Interrupted

    def _load(self, settings: Settings) -> _Loaded:
        name, loaded = _model_name(settings), self._loaded
        if loaded and loaded.name == name and not self._problem:
            # An endpoint's key and privacy keywords may have changed.
            return loaded._replace(model=self._load_model(settings)) if _is_remote(settings) else loaded
        self._unload()
        model = self._load_model(settings)
        from hive_desktop.index.vectors import VectorStore

        return _Loaded(name, model, VectorStore(self._path, name, self._report_damage))

    def _load_model(self, settings: Settings) -> Model:
        # The products are small, and a thread for each core would only spin and hold memory.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from hive_desktop.llm.embeddings import load_model

        def downloading(done: int, total: int) -> None:
            self._downloaded = done, total
            self._changed()

        try:
            return load_model(settings, downloading)
        finally:
            self._downloaded = None

    def _report_damage(self) -> None:
        if self._loaded:  # While it loads, the store starts afresh by itself.
            self._fail(Unavailable("Its file was damaged or removed.", "It is being made again."))
            self._wake.set()

    def _catch_up(self, settings: Settings, hints: set[str]) -> None:
        if not _model_name(settings):
            self._unload()
            return
        rules, self._compared_under = self._compared_under, None
        is_loading = self._usable() is None
        self._loaded = loaded = self._load(settings)
        if self._access().hold == "all":  # The vectors stay as they are until the owner has decided.
            return
        if self._problem:
            loaded.model.query("ready?")
            self._problem = None
        now = settings, self._exclusions.version()
        is_all = is_loading or rules != now or "" in hints
        wanted, embedded = self._wanted(None if is_all else hints), loaded.store.versions
        stale = [path for path in wanted if embedded.get(path) != wanted[path]]
        self._embed(loaded, settings, stale)
        loaded.store.remove(
            [path for path in (embedded if is_all else hints) if path in embedded and path not in wanted]
        )
        self._compared_under = now
        if is_loading:
            release_free_memory()

    def _embed(self, loaded: _Loaded, settings: Settings, paths: list[str]) -> None:
        import numpy as np

        def embed(texts: list[str]) -> Vectors:
            parts, size = [], loaded.model.batch_size
            for start in range(0, len(texts), size):
                self._require_unchanged(settings)
                parts.append(loaded.model.passages(texts[start : start + size]))
            return np.concatenate(parts)

        sql = "SELECT hash, properties, body FROM files JOIN texts USING (id) WHERE path = ?"
        report_at = 0.0
        for done, path in enumerate(paths):
            self.progress = (done, len(paths))
            for content_hash, properties, body in self._index.database.rows(sql, (path,)):
                if _is_remote(settings):
                    # Whole, since a secret or a <private> block may straddle two passages.
                    name, text = file_stem(path), redact(body, settings.private_patterns)
                else:
                    name, text = _with_properties(file_stem(path), json.loads(properties)), body
                loaded.store.put(path, _version(content_hash), name, text, embed)
            if time.monotonic() > report_at:
                report_at = time.monotonic() + _REPORT_S
                self._changed()
        self.progress = (len(paths), len(paths))

    def _wanted(self, among: set[str] | None) -> dict[str, str]:
        """Newest first, with their versions. Hidden and excluded notes reach no model."""
        sql = "SELECT path, hash FROM files WHERE facts NOT NULL {} ORDER BY mtime DESC"
        if among is None:
            rows = self._index.database.rows(sql.format(""))
        else:
            listed = "AND path IN (SELECT value FROM json_each(?))"
            rows = self._index.database.rows(sql.format(listed), (json.dumps(list(among)),))
        # After the rows, so that a folder renamed in between is still known to be hidden.
        can_see, is_excluded = self._access().can_see, self._exclusions.current()
        return {path: _version(each) for path, each in rows if can_see(path) and not is_excluded(path)}


def _with_properties(name: str, properties: dict[str, object]) -> str:
    """Their words, without numbers and addresses. A note about a book or a place may have little else."""
    values = (value for value in scalars(properties) if "://" not in value)
    return " ".join([name, *_WORD.findall(" ".join(values))])[:_NAME_CHARS]


def _version(content_hash: str) -> str:
    """Rows under a bare hash lack the note's name, and may hold plugins' data. Their other passages are reused."""
    return f"{content_hash} named"
