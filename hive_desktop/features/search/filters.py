"""The values that a search's filters can take, and what a search that found nothing says of its filters."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.index.catalog import Note
from hive_desktop.index.search import values
from hive_desktop.index.search.selection import Selection
from hive_desktop.text.nearest import did_you_mean, nearest

_SHOWN_CHARS = 100
_OFFERED = 1000


class FilterInput(Input):
    filter: Literal["type", "status", "tag"]


@dataclass(frozen=True)
class FilterValues:
    values: list[str]


@operation("readonly", tool=False)
def filter_values(call: Call, args: FilterInput) -> FilterValues:
    """The values in use for one of a search's filters, the commonest first."""
    index = call.index(partial_ok=True)
    excluded = index.excluded_notes("")
    counts = _in_use(args.filter, [note for note in index.notes() if note.path not in excluded])
    return FilterValues([value for value, _ in counts.most_common(_OFFERED) if len(value) <= _SHOWN_CHARS])


def notices(index: VisibleIndex, asked: Selection) -> list[str]:
    filters = {"type": asked.type, "status": asked.status, "team": asked.team, "tag": asked.tag}
    given = {name: value for name, value in filters.items() if value}
    if not given:
        return []
    said = [f"Filters applied: {', '.join(_described(name, value) for name, value in given.items())}."]
    notes = index.notes(with_dependencies=True)
    for name, value in given.items():
        alone = Selection(**{name: value}, visible=None)
        if not any(map(alone.admits, notes)):
            meant = [each[:_SHOWN_CHARS] for each in nearest(value, sorted(_in_use(name, notes)))]
            said.append(f"No note has the {_described(name, value)}. {did_you_mean(meant)}".strip())
    return [" ".join(said)]


def _described(name: str, value: str) -> str:
    return f"{name} '{paging.shortened(' '.join(value.split()), _SHOWN_CHARS)}'"


def _in_use(name: str, notes: list[Note]) -> Counter[str]:
    if name == "tag":
        return Counter(tag for note in notes for tag in note.tags)
    counts = Counter[str]()
    for field, count in Counter(getattr(note, name) for note in notes).items():
        counts.update(dict.fromkeys(values.names(field), count))
    return counts
