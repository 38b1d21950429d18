"""What commands ask of the resident. Whoever can read `resident.json` is the owner."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hive_desktop import __version__
from hive_desktop.base import config, settings, vault_records
from hive_desktop.base.errors import Invalid, NotFound
from hive_desktop.base.problems import Problem
from hive_desktop.base.profiles import Role, asks_first_from
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.closed_vault import ClosedVault
from hive_desktop.engine.moves.questions import OUTCOMES, as_answer
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.features.catalog import dispatcher, registry
from hive_desktop.machine import audit_queue
from hive_desktop.server.http.site import Site


@dataclass
class Requests:
    site: Site
    kind: str
    stop: Callable[[bool], None]
    show_window: Callable[[str], object] | None = None
    """Set by the tray. It takes the page to go to, or blank to stay."""

    def __call__(self, request: Mapping[str, Any]) -> object:
        match request:
            case {"request": "status"}:
                return self._status()
            case {"request": "stop", "quit": bool(is_quit)}:
                self.stop(is_quit)
                return None
            case {"request": "show", "vault": str(path)}:
                return self._show(path, remember=request.get("remember", True))
            case {"request": "url"}:
                return self.site.entry_url(request.get("page", "/"))
            case {"request": "hosts-changed"}:
                self.site.vaults.write_queued_audit_rows()
                self.site.vaults.changed.send()
                return None
            case {"request": "vaults"}:
                return self.site.vaults.listed()
            case {"request": "add-vault", "vault": str(path), "default": bool(as_default)}:
                return self._add_vault(path, as_default=as_default)
            case {"request": "remove-vault", "vault": str(path)}:
                return self._remove_vault(path)
            case {"request": "decide-vault", "vault": str(path), "answer": str(word)}:
                vault = self.site.vaults.decide(config.canonical(path), answer := as_answer(word), "cli")
                return f"{vault.name} {OUTCOMES[answer]}."
            case {"request": "call", "vault": str(path), "name": str(name), "arguments": dict(arguments)}:
                role: Role = request.get("profile", "owner")
                present = registry.reply_text if request.get("text") else lambda result: result
                values = settings.from_environment(request.get("environment", {}))
                caller = Caller.from_settings("cli", role, values)
                caller.asks_first = role != "owner" and asks_first_from(request.get("environment", {}))
                with self.site.vaults.pool.using(lambda: self._vault(path, values)) as vault:
                    return dispatcher.dispatch(vault, caller, registry.named(name), arguments, present)
        raise Invalid(
            f"Hive Desktop {__version__} does not know this request.", "Quit it and start it again."
        )

    def _vault(self, path: str, values: Mapping[str, str]) -> OpenVault:
        vaults = self.site.vaults
        if not path and vaults.pool.served():
            return vaults.default()
        return vaults.open_with(config.canonical(path or vaults.default_root()), values)

    def _show(self, path: str, *, remember: bool) -> bool:
        """Whether there is a tray to show its window."""
        vaults, page = self.site.vaults, ""
        if path:
            page = f"/?vault={(vaults.set_up(path) if remember else vaults.open(path, as_owner=True)).id}"
        if self.show_window is not None:
            self.show_window(page)
        return self.show_window is not None

    def _add_vault(self, path: str, *, as_default: bool) -> str:
        vault = self.site.vaults.set_up(path, as_default=as_default)
        vault.state.audit.record("cli", "settings", "admin", detail="added this vault to the app")
        doubt = f" {vault.undecided.message} {vault.undecided.fix}" if vault.undecided else ""
        return f"Added {vault.root}{', as the default' * as_default}.{doubt}"

    def _remove_vault(self, path: str) -> str:
        vaults, root = self.site.vaults, config.canonical(path)
        if not (vault_records.at(root) or root in vaults.config.known):
            raise NotFound(f"{root} is not one of Hive Desktop's vaults.", "See `hive-desktop vaults list`.")
        audit_queue.add(str(root), "settings", "removed a vault from the app")
        vaults.write_queued_audit_rows()
        vaults.forget(root)
        return f"Removed {root}. Agents are refused, and its notes are untouched."

    def _status(self) -> dict[str, object]:
        pool = self.site.vaults.pool
        with pool.inspecting() as served:
            vaults = [
                _open_status(vault)
                if isinstance(vault, OpenVault)
                else _closed_status(vault, pool.problems())
                for vault in served
            ]
        return {
            "pid": os.getpid(),
            "url": self.site.url,
            "token_file": str(self.site.credentials.token_file),
            "version": __version__,
            "kind": self.kind,
            "agents": self.site.agents(),
            "vaults": vaults,
        }


def _open_status(vault: OpenVault) -> dict[str, object]:
    backlog = vault.reconciler.backlog()
    return {
        "path": str(vault.root),
        "id": vault.id,
        "open": True,
        "indexing": vault.indexer.indexing,
        "progress": vault.indexer.progress,
        "uncommitted": None if backlog is None else backlog.count,
        "proposals": vault.state.proposals.count(),
        "paused": vault.settings().paused,
        "problems": [problem.in_full() for problem in vault.problems()],
    }


def _closed_status(vault: ClosedVault, app_problems: list[Problem]) -> dict[str, object]:
    """With the keys of an open one, so that a program need not know that vaults are closed."""
    return {
        "path": str(vault.root),
        "id": vault.id,
        "open": False,
        "indexing": False,
        "progress": (0, 0),
        "uncommitted": vault.count_uncommitted(),
        "proposals": 0,
        "paused": vault.settings().paused,
        "problems": [problem.in_full() for problem in app_problems],
    }
