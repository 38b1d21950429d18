"""Taking an edit back out of properties or JSON by their values, since Obsidian lays those out anew as it saves."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import TypeGuard

from hive_desktop.text.aligning import shortest_hunks
from hive_desktop.text.undoing import without_edit

_ABSENT = object()

Values = dict[str, object]
_Key = tuple[str, int]


class ValueMerge:
    def __init__(self, before: Values, after: Values, current: Values) -> None:
        self.conflicts: list[str] = []
        """The keys, and the ids of a canvas's cards, that later edits have changed too. The undo wins there."""
        self.values = self._mapping(before, after, current, "")

    def _value(self, before: object, after: object, current: object, name: str) -> object:
        if same(before, after) or same(before, current):
            return current
        if same(after, current):
            return before
        if isinstance(before, dict) and isinstance(after, dict) and isinstance(current, dict):
            return self._mapping(before, after, current, name)
        if isinstance(current, list) or (isinstance(after, list) and current is not _ABSENT):
            items = self._items(_as_list(before), _as_list(after), _as_list(current), name)
            return items if items or isinstance(before, list) else before
        if isinstance(before, str) and isinstance(after, str) and isinstance(current, str):
            merge = without_edit(before, after, current)
            self.conflicts += [name] * bool(merge.conflicts)
            return merge.text
        self.conflicts.append(name)
        return before

    def _mapping(self, before: Values, after: Values, current: Values, name: str) -> Values:
        def value(key: str) -> object:
            old, edited, now = (version.get(key, _ABSENT) for version in (before, after, current))
            return self._value(old, edited, now, name or key)

        merged = {key: value(key) for key in current | before}
        return {key: value for key, value in merged.items() if value is not _ABSENT}

    def _items(
        self, before: list[object], after: list[object], current: list[object], name: str
    ) -> list[object]:
        old, edited, now = (dict(_keyed(items)) for items in (before, after, current))
        for key in _rewritten(old, edited, now):
            self.conflicts.append(name)
            del now[key]

        def merged(key: _Key) -> object:
            return self._value(old.get(key, _ABSENT), edited.get(key, _ABSENT), now.get(key, _ABSENT), key[0])

        items = [item for item in map(merged, now) if item is not _ABSENT]
        for place, key in enumerate(old):
            if key not in now and (item := merged(key)) is not _ABSENT:
                items.insert(place, item)
        return items


def _rewritten(old: dict[_Key, object], edited: dict[_Key, object], now: dict[_Key, object]) -> list[_Key]:
    """The later items that stand in the place of ones which the edit added. One with another id is another item."""
    then, later = ([key for key, item in items.items() if not _has_id(item)] for items in (edited, now))
    if all(key in old or key in now for key in then):
        return []
    found = []
    for start, end, first, last in shortest_hunks(list(map(str, then)), list(map(str, later))):
        gone = [key for key in then[start:end] if key not in now]
        new = [key for key in later[first:last] if key not in edited and key not in old]
        if len(gone) != len(new):  # Which became which is not known, so the added ones are taken to have.
            gone = [key for key in gone if key not in old]
        found += [key for was, key in zip(gone, new, strict=False) if was not in old]
    return found


def same(one: object, other: object) -> bool:
    """Tells `true` from `1`, which Python's equality does not."""
    return one is other or (one == other and _canonical(one) == _canonical(other))


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def _as_list(value: object) -> list[object]:
    """Obsidian turns `tags: a` into a list of one."""
    return value if isinstance(value, list) else [] if value in (_ABSENT, None, "") else [value]


def _has_id(item: object) -> TypeGuard[Values]:
    return isinstance(item, dict) and "id" in item


def _keyed(items: list[object]) -> Iterator[tuple[_Key, object]]:
    """An item is known by its id if it has one, or else by its value, and by which repeat of that it is."""
    seen = Counter[str]()
    for item in items:
        name = str(item["id"]) if _has_id(item) else _canonical(item)
        seen[name] += 1
        yield (name, seen[name]), item
