"""Telling whether an observation is new, or updates, repeats or resembles one that is already kept."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from weakref import WeakKeyDictionary

from hive_desktop.calls.call import Call
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.features.memory import store
from hive_desktop.formats import observations, records
from hive_desktop.formats.observations import Observation
from hive_desktop.index.observations import Observations

_REPEAT_WINDOW = timedelta(minutes=15)
_COMPARED_WITH = 50
_BURST_S = 1.0


@dataclass
class _Burst:
    """Saves made since the index was last waited for, which it may not hold yet."""

    until: float
    by_text: dict[str, Observation] = field(default_factory=dict)


_bursts: WeakKeyDictionary[OpenVault, _Burst] = WeakKeyDictionary()


def earlier(call: Call, known: Observations, new: Observation, *, insist: bool = False) -> Observation | None:
    """The observation that this one updates or repeats."""
    if new.topic_key:
        on_topic = known.select(store.selection(call, folder=new.folder, topic_key=new.topic_key), 1)
        return on_topic[0] if on_topic else None
    recently = records.stamp(datetime.now(UTC) - _REPEAT_WINDOW)
    for old in _with_same_text(call, known, new):
        in_one_session = new.session_id and old.session_id == new.session_id
        if old.folder == new.folder and (
            (in_one_session and observations.stored_hash(old) == observations.stored_hash(new))
            or (new.project and not insist and old.created_at >= recently)
        ):
            return old
    return None


def similar(call: Call, known: Observations, new: Observation) -> tuple[str, str] | None:
    """The id and title of a recent one, of the same project and type, that has mostly the same words."""
    latest = known.texts(store.selection(call, folder=new.folder, type=new.type), _COMPARED_WITH)
    return next(((old_id, title) for old_id, title, text in latest if new.resembles(title, text)), None)


def is_surely_new(call: Call, new: Observation) -> bool:
    """Under the write lock. Spares a run of saves from each waiting for the one before to be indexed.

    The index may lag, so anything that looks like a match is left to `earlier` and `similar`.
    """
    burst, known = _bursts.get(call.vault), call.vault.indexer.index.observations
    if burst is None or time.monotonic() > burst.until or new.topic_key or not call.vault.indexer.ready:
        return False
    latest = list(burst.by_text.values())[-_COMPARED_WITH:]
    return not (
        observations.normalized_hash(new) in burst.by_text
        or any(new.resembles(old.title, old.content) for old in latest)
        or _with_same_text(call, known, new)
        or similar(call, known, new)
    )


def note_saved(call: Call, saved: list[Observation], *, index_was_current: bool) -> None:
    """Under the write lock, after every write of an observation."""
    if index_was_current:
        _bursts[call.vault] = _Burst(time.monotonic() + _BURST_S)
    _bursts[call.vault].by_text.update((observations.normalized_hash(each), each) for each in saved)


def _with_same_text(call: Call, known: Observations, new: Observation) -> list[Observation]:
    return known.select(
        store.selection(call, normalized_hash=observations.normalized_hash(new)), oldest_first=True
    )
