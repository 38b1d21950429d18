"""What "today" is to a question, and on which days notes changed."""

import contextlib
from collections import Counter
from datetime import date

from hive_desktop.base.errors import HiveError
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.dates.spans import Span
from hive_desktop.index.search.question import Clock
from hive_desktop.vault.periodic import week_rule
from hive_desktop.vault.periodic_settings import vault_locale

_SUNDAY = 0
_FEW_NOTES = 20


def clock(call: Call, index: VisibleIndex) -> Clock:
    first_day = _SUNDAY
    # An unknown language or a plugin's broken settings must not stop a search.
    with contextlib.suppress(HiveError):
        locale = vault_locale(call.obsidian, call.settings.obsidian_language)
        first_day = week_rule(call.obsidian, locale).first_day
    return Clock(date.today(), (first_day - 1) % 7, lambda span: _changes(call, index, span))


def _changes(call: Call, index: VisibleIndex, span: Span) -> dict[str, date]:
    notes = index.notes(with_dependencies=True)
    if (backlog := call.git.backlog_once_known()) is not None:
        # A fresh clone gives every file today's time, so with git only unrecorded saves count by it.
        uncommitted = {entry.path for entry in backlog.entries}
        notes = [note for note in notes if note.path in uncommitted or note.mtime >= call.info.opened_at]
    days = call.git.change_days(span)
    for note in notes:
        with contextlib.suppress(OSError, OverflowError, ValueError):  # A file's time can be anything.
            if span.first <= (day := date.fromtimestamp(note.mtime)) <= span.last:
                days[note.path] = day
    # On a day on which most notes changed, the vault was copied or first committed.
    most, counts = max(_FEW_NOTES, index.count() / 2), Counter(days.values())
    return {path: day for path, day in days.items() if counts[day] <= most}
