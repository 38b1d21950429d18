"""Locks that exist by name, for as long as somebody holds or awaits one."""

import threading
import weakref

_locks: "weakref.WeakValueDictionary[tuple[str, ...], threading.Lock]" = weakref.WeakValueDictionary()
_table_lock = threading.Lock()


def named_lock(*name: str) -> threading.Lock:
    with _table_lock:
        return _locks.setdefault(name, threading.Lock())
