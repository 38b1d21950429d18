"""What an agent cannot guess about a vault, in a few hundred tokens: the date, and the owner's conventions."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from hive_desktop.base.errors import HiveError
from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.paging import shortened
from hive_desktop.features.links.new_links import link_format
from hive_desktop.features.properties.listing import list_properties, list_tags
from hive_desktop.features.templates.listing import list_templates
from hive_desktop.vault import paths
from hive_desktop.vault.periodic_settings import Series
from hive_desktop.vault.projects import ROOT

_NAMED = 8
_NAME_CHARS = 40


@dataclass(frozen=True)
class Orientation:
    today: date
    facts: dict[str, str]
    """By subject. One that the vault has nothing on is left out."""
    left_out: list[str] = field(default_factory=list)
    """The subjects that a briefing had no room for."""


def orient(call: Call) -> Orientation:
    subjects: dict[str, Callable[[Call], str]] = {
        "Daily notes": _daily_notes,
        "Other periodic notes": _other_periodic_notes,
        "Templates": _templates,
        "Folders": _folders,
        "Tags": _tags,
        "Properties": _properties,
        "New links": link_format,
    }
    facts = {}
    for subject, describe in subjects.items():
        try:
            facts[subject] = describe(call)
        except HiveError as error:  # One broken settings file leaves the rest of the briefing whole.
            facts[subject] = f"not known. {error.cause}".removesuffix(".")
    return Orientation(date.today(), {subject: fact for subject, fact in facts.items() if fact})


def _open_series(call: Call) -> list[Series]:
    found = call.by_date.series.values()
    return [each for each in found if call.files.can_see(paths.join(each.folder, each.format))]


def _daily_notes(call: Call) -> str:
    if not (daily := next((each for each in _open_series(call) if each.kind == "daily"), None)):
        return ""
    today = call.place(ROOT, "daily:today").path
    state = "which exists" if call.files.stat(today) else "which a write will make"
    assumed = "" if daily.is_set_up else " (Obsidian's default, as nothing is set)"
    return f'{_pattern(daily)}{assumed}. path="daily:today" is {today}, {state}'


def _other_periodic_notes(call: Call) -> str:
    others = (each for each in _open_series(call) if each.is_set_up and each.kind != "daily")
    return ", ".join(f"{each.kind}:this is {_pattern(each)}" for each in others)


def _pattern(series: Series) -> str:
    return shortened(paths.join(series.folder, series.format), 120)


def _templates(call: Call) -> str:
    listing = list_templates(call)
    return _few([(row.name, " and ".join(row.used_for)) for row in listing.rows], listing.total)


def _folders(call: Call) -> str:
    counts = Counter(note.path.partition("/")[0] for note in call.index().notes() if "/" in note.path)
    return _few([(f"{folder}/", count) for folder, count in counts.most_common(_NAMED)], len(counts))


def _tags(call: Call) -> str:
    listing = list_tags(call)
    return _few([(f"#{row.tag}", row.notes) for row in listing.rows], listing.total)


def _properties(call: Call) -> str:
    listing = list_properties(call)
    return _few([(row.name, row.type) for row in listing.rows], listing.total)


def _few(rows: list[tuple[str, object]], total: int) -> str:
    names = [
        shortened(name, _NAME_CHARS) + (f" ({detail})" if detail else "") for name, detail in rows[:_NAMED]
    ]
    return listed(names, _NAMED, total=total)
