"""The Sync page: keeping this vault in step with its git remote."""

from hive_desktop.features.git.syncing import sync_now, sync_status
from hive_desktop.server.pages.filters import count
from hive_desktop.server.pages.routing import action, page
from hive_desktop.server.pages.visit import Done, View, Visit


def sync(visit: Visit) -> View:
    is_fixed = "sync_interval_s" in visit.vault.settings.overridden
    return View("sync.html", sync=visit.run(sync_status), is_fixed=is_fixed)


def start_sync(visit: Visit) -> Done:
    synced = visit.run(sync_now, keep_both=bool(visit.text("keep_both")))
    status = visit.run(sync_status)
    moved = f"{synced.upstream}: received {count(synced.received, 'commit')}, sent {synced.sent}."
    if status.in_step:
        return Done(f"In step with {moved}")
    left = f"Not sent: {count(status.uncommitted, 'uncommitted file')}." if status.uncommitted else ""
    return Done(f"Synced with {moved} {left}".strip())


ROUTES = [page("/sync", sync), action("/sync/now", start_sync)]
