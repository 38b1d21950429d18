"""Search by meaning: a thread that embeds the notes in the background, once a model is configured."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hive_desktop.base.errors import HiveError, Unavailable
from hive_desktop.base.problems import Problem
from hive_desktop.base.processes import FROZEN
from hive_desktop.base.settings import Settings
from hive_desktop.index.index import Index
from hive_desktop.machine.installation import install_command
from hive_desktop.privacy.redaction import redact
from hive_desktop.vault.access import Access

if TYPE_CHECKING:  # These need numpy, which is optional.
    from hive_desktop.index.vectors import Nearness, Vectors, VectorStore
    from hive_desktop.llm.embeddings import Model

log = logging.getLogger(__name__)

_QUIET_S = 0.5
_FIRST_RETRY_S, _LAST_RETRY_S = 2.0, 600.0
_STOP_S = 5.0
_NOTES_PER_REPORT = 20
_EXTRA_PACKAGES = ("huggingface-hub", "numpy", "onnxruntime", "tokenizers")


def _how_to_get_the_extra() -> str:
    if FROZEN:
        return "A bundle lacks it: install Hive Desktop as a Python package, with its semantic extra."
    return f"Run: {install_command(*_EXTRA_PACKAGES)}"


def _model_name(settings: Settings) -> str:
    """Blank when search by meaning is off."""
    is_remote = settings.embed_base_url and settings.embed_model
    return settings.semantic_model or (
        f"{settings.embed_model} {settings.embed_base_url}" if is_remote else ""
    )


class _Interrupted(Exception):
    """The vault is closing, or its settings have changed."""


class Embedder:
    def __init__(
        self,
        index: Index,
        path: Path,
        settings: Callable[[], Settings],
        access: Callable[[], Access],
        excluded: Callable[[], Callable[[str], bool]],
        changed: Callable[[], object],
    ) -> None:
        self.progress = (0, 0)
        self._index = index
        self._path = path
        self._settings = settings
        self._access = access
        self._excluded = excluded
        self._changed = changed
        self._asked = self._answered = 0
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._loaded: tuple[str, Model, VectorStore] | None = None
        self._problem: Problem | None = None

    @property
    def busy(self) -> bool:
        return self._answered < self._asked and self._problem is None

    def problems(self) -> list[Problem]:
        return [problem] if (problem := self._problem) else []

    def notes_changed(self) -> None:
        """Called by the indexer's thread only. With no model configured, no thread is ever started."""
        if self._thread is None:
            if not _model_name(self._settings()):
                return
            self._thread = threading.Thread(target=self._run, name="embedder", daemon=True)
            self._thread.start()
        self._asked += 1
        self._wake.set()

    def stop(self) -> None:
        """A download or a request under way is not waited for."""
        self._stopping.set()
        self._wake.set()
        if self._thread is not None:
            self._thread.join(_STOP_S)

    def nearness(self, query: str) -> Nearness | None:
        """None while there are no vectors, or the model is failing: text search then stands alone."""
        loaded = self._loaded
        if loaded is None or self._problem or loaded[0] != _model_name(self._settings()):
            return None
        try:
            return loaded[2].nearness(loaded[1].query(query))
        except Exception as error:
            self._fail(error)
            self._wake.set()
            return None

    def _run(self) -> None:
        retry_s = _FIRST_RETRY_S
        while True:
            self._wake.wait(retry_s if self._problem else None)
            if self._stopping.wait(_QUIET_S):
                break
            self._wake.clear()
            asked = self._asked
            try:
                self._catch_up(self._settings())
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
            error = Unavailable(f"{error.name} is not installed.", _how_to_get_the_extra())
        elif not isinstance(error, HiveError):
            log.warning("Embedding failed", exc_info=error)
            reason = " ".join(str(error).split())[:200].rstrip(".")
            error = Unavailable(
                f"{reason}.", "Check the setting semantic_model; it is tried again by itself."
            )
        message = "Search by meaning is off for now, and text search stands alone."
        self._problem = Problem("embeddings", "warning", f"{message} {error.cause}", error.hint, local=True)

    def _unload(self) -> None:
        loaded, self._loaded = self._loaded, None
        if loaded:
            loaded[2].database.close()

    def _load(self, settings: Settings) -> tuple[Model, VectorStore]:
        from hive_desktop.index.vectors import VectorStore
        from hive_desktop.llm.embeddings import load_model

        name, loaded = _model_name(settings), self._loaded
        if loaded is None or loaded[0] != name or self._problem:
            self._unload()
            loaded = name, load_model(settings), VectorStore(self._path, name)
        elif not settings.semantic_model:  # An endpoint's key and privacy keywords may have changed.
            loaded = name, load_model(settings), loaded[2]
        self._loaded = loaded
        return loaded[1:]

    def _catch_up(self, settings: Settings) -> None:
        if not _model_name(settings):
            self._unload()
            return
        model, store = self._load(settings)
        if self._access().hold == "all":  # The vectors stay as they are until the owner has decided.
            return
        if self._problem:
            model.query("ready?")
            self._problem = None

        def embed(texts: list[str]) -> list[Vectors]:
            vectors: list[Vectors] = []
            for start in range(0, len(texts), model.batch_size):
                if self._stopping.is_set() or self._settings() != settings:
                    raise _Interrupted
                vectors += list(model.passages(texts[start : start + model.batch_size]))
            return vectors

        wanted, embedded = self._wanted(), store.hashes()
        stale = [path for path in wanted if embedded.get(path) != wanted[path]]
        for done, path in enumerate(stale):
            self.progress = (done, len(stale))
            for content_hash, body in self._index.database.rows(
                "SELECT hash, body FROM files JOIN texts USING (id) WHERE path = ?", (path,)
            ):
                # Whole, since a secret or a <private> block may straddle two passages.
                filtered = body if settings.semantic_model else redact(body, settings.private_patterns)
                store.put(path, self._version(path, content_hash), filtered, embed)
            if done % _NOTES_PER_REPORT == 0:
                self._changed()
        store.remove([path for path in embedded if path not in wanted])
        self.progress = (len(stale), len(stale))

    def _wanted(self) -> dict[str, str]:
        """Newest first, with their versions. Hidden and excluded notes reach no model."""
        rows = self._index.database.rows(
            "SELECT path, hash FROM files WHERE facts NOT NULL ORDER BY mtime DESC"
        )
        # After the rows, so that a folder renamed in between is still known to be hidden.
        can_see, is_excluded = self._access().can_see, self._excluded()
        return {
            path: self._version(path, each) for path, each in rows if can_see(path) and not is_excluded(path)
        }

    def _version(self, path: str, content_hash: str) -> str:
        """Vectors that were stored under a note's bare hash may be of plugins' data, and are not reused."""
        note = self._index.catalog.get(path)
        return f"{content_hash} prose" if note and note.has_plugin_data else content_hash
