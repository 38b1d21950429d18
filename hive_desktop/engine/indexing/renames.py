"""Noticing that the user has renamed or moved a file, by its content, as git does.

File events would miss a rename that was made while the app was stopped, or that a sync tool made as a copy and
a delete. So a file that has left the index is paired with one that is new to it.
"""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence

from hive_desktop.base.errors import HiveError
from hive_desktop.engine.indexing.pairing import COMPARED, Version, Versions, pairs_of
from hive_desktop.index.index import Index
from hive_desktop.index.parsing import has_text
from hive_desktop.index.updating import Plan
from hive_desktop.notes import frontmatter
from hive_desktop.state.renames import Renames
from hive_desktop.text import similarity
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths
from hive_desktop.vault.files import VaultFiles, digest
from hive_desktop.vault.replacing import Edit

_WAITS_FOR_ITS_PAIR_S = 30
_NEIGHBOURS = 40


class RenameDetector:
    def __init__(self, files: VaultFiles, index: Index, renames: Renames) -> None:
        self._files = files
        self._index = index
        self._renames = renames
        self._lock = threading.Lock()
        self._ours: dict[str, Edit] = {}
        """What our own writes have done, and the index has not seen yet."""
        self._under_way: list[Sequence[Edit]] = []
        self._taken: dict[str, Edit] = {}
        """Those of our edits that the plan in hand is to index."""
        self._departed: Versions = {}
        self._arrived: dict[str, float] = {}
        self._now = 0.0
        """When the changes in hand were noticed."""

    @contextlib.contextmanager
    def own_write(self, edits: Sequence[Edit]) -> Iterator[None]:
        """Our own edits are no renames, and they give a file's newest content before the index has it."""
        with self._lock:
            self._under_way.append(edits)
        try:
            yield
            with self._lock:
                self._ours = _after(self._ours, edits)
        finally:
            with self._lock:
                self._under_way.remove(edits)

    def detect(self, hints: set[str], plan: Plan) -> None:
        """Call it before the plan is carried out, while the index still has the old contents."""
        known = self._index.catalog.entry
        is_first_scan = "" in hints and not (self._departed or self._index.catalog.files())
        missing, ours = self._take_ours(hints, plan)
        self._taken = ours
        gone = [path for path in missing if path not in ours or ours[path].after is not None]

        def is_new(path: str) -> bool:
            if (edit := ours.get(path)) is None:
                return not known(path)
            return edit.after is None or (edit.before is not None and not known(path))

        new = list(filter(is_new, plan.stale))
        self._forget_all_but_the_recent(plan)
        if not (gone or (new and not is_first_scan)):
            return

        self._now = time.monotonic()
        self._departed |= self._as_last_known(gone, ours)
        self._arrived |= dict.fromkeys(new, self._now)
        departed = dict(self._departed)
        changed = (
            [path for path in plan.stale if known(path) and has_text(path) and not is_new(path)]
            if new
            else []
        )
        replaced = self._replaced(changed[:COMPARED], ours)
        if not (departed or replaced):
            return

        arrived = self._on_disk([path for path in self._arrived if path not in replaced])
        boilerplate = functools.partial(self._boilerplate, functools.cache(self._phrases))
        pairs = pairs_of(departed | replaced, arrived, boilerplate)
        # One file may have taken the name that another gave up.
        refilled = self._on_disk([old for old in pairs if old in replaced])
        pairs |= pairs_of(
            {old: each for old, each in departed.items() if old not in pairs}, refilled, boilerplate
        )
        if pairs:
            self._renames.record(pairs.items())
        for old, path in pairs.items():
            self._departed.pop(old, None)
            self._arrived.pop(path, None)

    def vanished(self, paths: list[str]) -> None:
        """Files that went after `detect`, before they could be read. Their new names come with a later hint."""
        with self._lock:
            ours = self._taken | self._ours
        self._now = time.monotonic()
        gone = [path for path in paths if path not in ours or ours[path].after is not None]
        self._departed |= self._as_last_known(gone, ours)

    def _take_ours(self, hints: set[str], plan: Plan) -> tuple[set[str], dict[str, Edit]]:
        """The files that are missing, even if never indexed, and our edits to those and to the plan's others."""
        with self._lock:
            known = dict(self._ours)
        # Outside the lock, for which every write would wait while thousands of files are looked for.
        hinted = (path for path in known if path in hints or "" in hints)
        missing = {path for path in hinted if not self._is_there(path)}.union(plan.gone)
        ours = {
            path: edit
            for path, edit in known.items()
            if path in missing or (path in plan.stale and self._is_there(path))
        }
        with self._lock:
            later = [edit for path, edit in self._ours.items() if edit is not known.get(path)]
            later += (edit for edits in self._under_way for edit in edits)
            self._ours = {path: edit for path, edit in self._ours.items() if edit is not ours.get(path)}
        return missing, _after(ours, later)

    def _is_there(self, path: str) -> bool:
        return bool(self._files.stat(path)) and self._files.spelling(path) == path

    def _forget_all_but_the_recent(self, plan: Plan) -> None:
        since = time.monotonic() - _WAITS_FOR_ITS_PAIR_S
        departed = list(self._departed.items())[-COMPARED:]
        self._departed = {
            path: each for path, each in departed if each.noticed_at > since and path not in plan.stale
        }
        # So many at once are an import.
        arrived = self._arrived if len(self._arrived) <= COMPARED else {}
        self._arrived = {path: at for path, at in arrived.items() if at > since}

    def _replaced(self, changed: list[str], ours: dict[str, Edit]) -> Versions:
        """The old contents of those that now hold something else altogether."""
        before, after = self._as_last_known(changed, ours), self._on_disk(changed)
        return {
            path: old for path, old in before.items() if path in after and old.is_replaced_by(after[path])
        }

    def _as_last_known(self, paths: list[str], ours: dict[str, Edit]) -> Versions:
        versions = {}
        with_text = len(paths) <= COMPARED
        for path in paths:
            if path in ours and has_text(path):
                versions[path] = Version(*_content(ours[path].after or b"", with_text), None, self._now)
                continue
            query = "SELECT hash, size, mtime, iif(?, body, '') FROM files LEFT JOIN texts USING (id) WHERE path = ?"
            for content_hash, size, mtime, body in self._index.database.rows(query, (with_text, path)):
                versions[path] = Version(
                    content_hash or (size, mtime), similarity.phrases(body or ""), mtime, self._now
                )
        return versions

    def _on_disk(self, paths: list[str]) -> Versions:
        versions = {}
        for path in paths:
            if not (found := self._files.stat(path)):
                continue
            try:
                data = self._files.read(path) if has_text(path) else None
            except HiveError:  # The index has no hash for such a note either.
                data = None
            identity: Hashable = found.st_size, found.st_mtime
            phrases = frozenset[int]()
            if data is not None:
                identity, phrases = _content(data, len(paths) <= COMPARED)
            versions[path] = Version(identity, phrases, found.st_mtime, self._arrived.get(path, self._now))
        return versions

    def _boilerplate(self, phrases: Callable[[str], frozenset[int]], old: str, new: str) -> frozenset[int]:
        """From the notes beside either path, those of the same name, and templates."""
        catalog = self._index.catalog
        groups = (
            *([note.path for note in catalog.notes(paths.parent(path))] for path in (old, new)),
            self._index.links.resolver.namesakes(old),
            [note.path for note in catalog.notes() if "template" in note.path.lower()],
        )
        others = {path for group in groups for path in group[-_NEIGHBOURS:]} - {old, new}
        return frozenset().union(*map(phrases, others))

    def _phrases(self, path: str) -> frozenset[int]:
        return next((each.phrases for each in self._as_last_known([path], {}).values()), frozenset())


def _after(earlier: dict[str, Edit], edits: Sequence[Edit]) -> dict[str, Edit]:
    return earlier | {e.path: Edit(e.path, earlier.get(e.path, e).before, e.after) for e in edits}


def _content(data: bytes, with_text: bool) -> tuple[str, frozenset[int]]:
    text = decode(data) if with_text else ""
    return digest(data), similarity.phrases(text[frontmatter.body_start(text) :])
