"""Telling whether an observation is new, or updates, repeats or resembles one that is already kept.

Retired ones do not count: what is saved again after a change of mind is new.
"""

from datetime import UTC, datetime, timedelta

from hive_desktop.formats import observations, records
from hive_desktop.formats.observations import Observation
from hive_desktop.index.projections.observations import Observations, Selection

_REPEAT_WINDOW = timedelta(minutes=15)
_COMPARED_WITH = 50


def earlier(known: Observations, new: Observation, *, insist: bool = False) -> Observation | None:
    """The observation that this one updates or repeats."""
    if new.topic_key:
        on_topic = known.select(Selection(folder=new.folder, topic_key=new.topic_key, is_current=True), 1)
        return on_topic[0] if on_topic else None
    recently = records.stamp(datetime.now(UTC) - _REPEAT_WINDOW)
    for old in with_same_text(known, new):
        in_one_session = new.session_id and old.session_id == new.session_id
        is_exact = observations.stored_hash(old) == observations.stored_hash(new)
        if (in_one_session and is_exact) or (new.project and not insist and old.created_at >= recently):
            return old
    return None


def similar(known: Observations, new: Observation) -> tuple[str, str] | None:
    """The id and title of a recent one, of the same project and type, that has mostly the same words."""
    latest = known.texts(Selection(folder=new.folder, type=new.type, is_current=True), _COMPARED_WITH)
    return next(((old_id, title) for old_id, title, text in latest if new.resembles(title, text)), None)


def with_same_text(known: Observations, new: Observation) -> list[Observation]:
    """In its project, oldest first."""
    chosen = Selection(normalized_hash=observations.normalized_hash(new), is_current=True)
    return [old for old in known.select(chosen, oldest_first=True) if old.folder == new.folder]
