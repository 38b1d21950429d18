"""The diff of one change, or of several as one."""

import re
from collections.abc import Iterator, Sequence

from hive_desktop.engine.merging.files import Unmergeable, merged
from hive_desktop.features.history.file_changes import FileChange, by_file, file_changes
from hive_desktop.features.history.present import Present
from hive_desktop.state.journal import Change
from hive_desktop.state.renames import Trail
from hive_desktop.text.diffing import file_diff

_NOT_SHOWN = "not shown, as deleted since, or moved to where you cannot see it: "
# A note's own lines have a mark in front, so they never match.
RENAMED = re.compile(r"^rename from (.*)\nrename to (.*)", re.MULTILINE)
WITHHELD = re.compile(f"^{_NOT_SHOWN}(.*)", re.MULTILINE)

_Versions = tuple[bytes | None, bytes | None]


def of_change(present: Present, change: Change) -> str:
    """The files of a folder, or of a combined change, are shown as renamed rather than each in full twice."""
    is_many = change.folder or change.combined_folders is not None
    trails = present.history.trails(change)
    files = file_changes(change.edits, change.moved_from if is_many else {})
    return "".join(part for file in files for part in _of_file(present, trails[file.path], [(change, file)]))


def of_changes(present: Present, changes: Sequence[Change]) -> str:
    """`changes` are newest first. What others did between them is left out."""
    parts = ("".join(_of_file(present, *file)) for file in by_file(present.history, changes).items())
    # A large folder's renames would push the edits off the first page.
    return "".join(sorted(parts, key=lambda part: bool(RENAMED.fullmatch(part.removesuffix("\n")))))


def _of_file(present: Present, trail: Trail, steps: Sequence[tuple[Change, FileChange]]) -> Iterator[str]:
    last_change, last = steps[-1]
    if moves := [file for _, file in steps if file.is_move]:
        old, new = moves[0].old, moves[-1].new
        if old != new and steps[0][1].old and last.new:
            yield f"rename from {old}\nrename to {new}\n"
    if not (spans := _spans([file for _, file in steps])):
        return
    if present.may_be_hidden(trail, last_change.id):
        yield f"{_NOT_SHOWN}{last.path}\n"
        return
    content = present.history.content
    for before, after in _joined(last.path, [(content(before), content(after)) for before, after in spans]):
        yield file_diff(last.path, before, after)


def _spans(files: Sequence[FileChange]) -> list[tuple[str | None, str | None]]:
    """The first and last version of each run of edits that nobody interrupted."""
    spans: list[tuple[str | None, str | None]] = []
    for file in files:
        goes_on = spans and spans[-1][1] == file.before_hash
        spans.append((spans.pop()[0] if goes_on else file.before_hash, file.after_hash))
    return [(before, after) for before, after in spans if before != after]


def _joined(path: str, spans: Sequence[_Versions]) -> list[_Versions]:
    """Takes each span out of the start of the next. Where somebody changed its words, the two stay apart."""
    joined = [spans[-1]]
    for before, after in reversed(spans[:-1]):
        start, end = joined[0]
        try:
            merge = merged(path, before, after, start) if after is not None and start is not None else None
        except Unmergeable:
            merge = None
        if merge and not merge.conflicts:
            joined[0] = merge.data, end
        else:
            joined.insert(0, (before, after))
    return joined
