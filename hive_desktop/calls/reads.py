"""What one connection has been shown of each note. Only that may it replace."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hive_desktop.state.journal import RecordedEdit
from hive_desktop.text.diffing import shared_ends
from hive_desktop.text.encoding import decode
from hive_desktop.vault.files import digest
from hive_desktop.vault.replacing import Edit

_NOTES_REMEMBERED = 10_000
_COPIES_KEPT = 32
_COPY_BYTES = 256 * 1024
_ALL = ((0, 2**31),)

Range = tuple[int, int]


class Read(NamedTuple):
    version: str
    """The hash of the note as this connection last knew it."""
    unseen: tuple[Range, ...] = ()
    """The characters of that version which were not shown."""
    is_own: bool = False
    """The connection made the note, and has never read it."""
    is_rendered: bool = False
    """It has seen a rendering of the note since it last read any of its text."""

    def as_text(self) -> str:
        return json.dumps(self) if self.unseen or self.is_own or self.is_rendered else self.version

    @classmethod
    def from_text(cls, text: str) -> "Read":
        version, unseen, *flags = json.loads(text) if text.startswith("[") else (text, ())
        return cls(version, tuple((start, end) for start, end in unseen), *flags)


class Reads:
    def __init__(self, keep: Callable[[str, str | None], object]) -> None:
        self._keep = keep
        self._by_path: dict[str, Read] = {}
        self._copies: dict[str, bytes] = {}

    def get(self, path: str) -> Read | None:
        return self._by_path.get(path)

    def paths(self) -> list[str]:
        return list(self._by_path)

    def __len__(self) -> int:
        return len(self._by_path)

    def copy_of(self, read: Read) -> bytes | None:
        """Kept for the latest few only, and not across a restart. It tells which parts have changed since."""
        return self._copies.get(read.version)

    def drop_copies(self) -> None:
        """They are most of a connection's memory. Without one, a note that has changed must be read again."""
        self._copies = {}

    def resume(self, kept: Mapping[str, str]) -> None:
        self._by_path = {path: Read.from_text(text) for path, text in kept.items()}

    def shown(self, path: str, data: bytes, text: str, start: int, end: int) -> None:
        """Parts of one version add up, so that paging through a note is reading it."""
        earlier, version = self._looked_at(path), digest(data)
        unseen = earlier.unseen if earlier and earlier.version == version else _ALL
        left = (part for low, high in unseen for part in ((low, min(high, start)), (max(low, end), high)))
        self._set(path, Read(version, tuple((low, high) for low, high in left if text[low:high].strip())))
        self._keep_copy(version, data)

    def rendered(self, path: str, version: str) -> None:
        """A rendering adds nothing to what has been seen, but the connection is no longer one that never looked."""
        self._set(path, (self._looked_at(path) or Read(version, _ALL))._replace(is_rendered=True))

    def _looked_at(self, path: str) -> Read | None:
        """To move or restore a note, or to make it from a template, is not to see its text."""
        return read if (read := self.get(path)) and not read.is_own else None

    def wrote(self, recorded: Sequence[RecordedEdit], edits: Sequence[Edit] = ()) -> None:
        """A connection's own edit keeps its copy current, unless somebody else's came in between."""
        before = {edit.path: (self.get(edit.path), edit.before_hash) for edit in recorded}
        made = {edit.path: edit for edit in edits}
        vacated = {edit.moved_from for edit in recorded}
        for edit in recorded:
            read, replaced = before.get(edit.moved_from or edit.path, (None, None))
            if edit.after_hash is None:
                # A rendering still counts if the note is brought back.
                if edit.path in vacated or not (read and read.is_rendered):
                    self._forget(edit.path)
            elif replaced is None:
                if not (read and read.is_rendered and read.version == edit.after_hash):
                    self._set(edit.path, Read(edit.after_hash, is_own=True))
            elif read and read.version == replaced != edit.after_hash:
                unseen = read.unseen and _shifted(read.unseen, made.get(edit.path))
                self._set(edit.path, read._replace(version=edit.after_hash, unseen=unseen))
            elif edit.moved_from:
                self._set(edit.path, read or Read(edit.after_hash, is_own=True))
            if (now := self.get(edit.path)) and now.version == edit.after_hash and edit.path in made:
                self._keep_copy(now.version, made[edit.path].after or b"")

    def proposed(self, edits: Sequence[Edit]) -> None:
        """Its author reads a proposal as if it were written."""

        def version(data: bytes | None) -> str | None:
            return None if data is None else digest(data)

        self.wrote(
            [RecordedEdit(e.path, version(e.before), version(e.after), e.mode, None, False) for e in edits],
            edits,
        )

    def _keep_copy(self, version: str, data: bytes) -> None:
        if len(data) <= _COPY_BYTES:
            others = [each for each in list(self._copies.items()) if each[0] != version]
            self._copies = dict([*others[1 - _COPIES_KEPT :], (version, data)])

    def _forget(self, path: str) -> None:
        if self._by_path.pop(path, None):
            self._keep(path, None)

    def _set(self, path: str, read: Read) -> None:
        if self._by_path.pop(path, None) != read:
            self._keep(path, read.as_text())
        self._by_path[path] = read
        if len(self._by_path) > _NOTES_REMEMBERED:
            self._forget(next(iter(self._by_path)))


def _shifted(unseen: tuple[Range, ...], edit: Edit | None) -> tuple[Range, ...]:
    """Where the unseen text is after an edit. If the edit changed any of it, all that it wrote is unseen."""
    if not (edit and edit.before and edit.after) or len(edit.before) > _COPY_BYTES:
        return _ALL
    old, new = decode(edit.before), decode(edit.after)
    start, kept = shared_ends(old, new)
    end, growth = len(old) - kept, len(new) - len(old)
    return tuple(
        (low, high)
        if high <= start
        else (low + growth if low >= end else min(low, start), max(high, end) + growth)
        for low, high in unseen
    )
