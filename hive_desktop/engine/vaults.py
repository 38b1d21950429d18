"""The vaults that the resident has open, and which of them is meant when none is named."""

import contextlib
import logging
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from hive_desktop.base import config, vault_records
from hive_desktop.base.errors import Conflict, Forbidden, HiveError, Invalid, NotFound, Unavailable
from hive_desktop.base.failures import log_throttled, logged_failure
from hive_desktop.base.problems import Problem
from hive_desktop.base.signals import Signal
from hive_desktop.base.vault_records import VaultRecord
from hive_desktop.engine.moves import fingerprints, handover, questions
from hive_desktop.engine.moves.tracker import Tracker, follow
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.vault_list import ListedVault, list_vaults
from hive_desktop.engine.vault_settings import VaultSettings
from hive_desktop.machine import audit_queue
from hive_desktop.machine.sample import is_sample

log = logging.getLogger(__name__)


class Vaults:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        """`environment` holds settings, by key, that override `config.toml` for every vault."""
        self.changed = Signal()
        """Sent when any vault changes, or the set of vaults does."""
        self.preferred: Path | None = None
        """The vault that this run was started for."""
        self._environment = environment or {}
        self._open: dict[Path, OpenVault] = {}
        self._tracker = Tracker()
        self._handover = handover.Handover(self._on_leaving)
        self._lock = threading.RLock()
        self._closed = False
        self._default_was_removed = False
        self._problems: dict[str, Problem] = {}
        self._config_stamp = _config_stamp()
        self.config = config.load()

    def all(self) -> list[OpenVault]:
        return list(self._open.values())

    def listed(self) -> list[ListedVault]:
        ids = {vault.root: vault.id for vault in self.all()}
        return list_vaults(self.config.vaults, ids, self.chosen_root, self.lasting_default is None)

    def named(self, reference: str) -> OpenVault:
        """A vault that has been opened before, by its id or path. Blank is the default one."""
        if not reference and self._default_was_removed:  # or its agents over HTTP would go on in another
            raise NotFound(
                "The default vault was removed from Hive Desktop.", "Name the vault that you mean."
            )
        if not reference:
            return self.default()
        for vault in self.all():
            if reference in (vault.id, str(vault.root)) and self.is_current(vault):
                return vault
        for record in vault_records.load():
            if record.root and reference in (record.id, str(record.root)) and not record.removed:
                return self._open_or_report(record.root)
        raise NotFound(
            f"No vault called '{reference}' is open.", "`hive-desktop status` lists the open ones."
        )

    def is_current(self, vault: OpenVault) -> bool:
        """False once it has been closed, or another folder has taken its place."""
        return self._open.get(vault.root) is vault and not self._tracker.is_replaced(vault.root)

    @property
    def lasting_default(self) -> Path | None:
        return vault_records.default_root(self.config)

    @property
    def chosen_root(self) -> Path | None:
        """For a launcher that names no vault."""
        # The vault given at start comes last, or a demo would take the writes meant for the user's notes.
        return self.lasting_default or self.preferred

    def root_for_host(self, path: str) -> Path:
        """A demo's sample lasts until the user quits. Its hosts then get the default vault."""
        root = config.canonical(path) if path else None
        if root is None or (is_sample(root) and self._is_past_demo(root)):
            return self.default_root()
        return root

    def _is_past_demo(self, root: Path) -> bool:
        return root not in (*self._open, *self.config.known) and not vault_records.is_removed(root)

    def default_root(self) -> Path:
        if root := self.chosen_root:
            return root
        raise NotFound(
            "No vault has been chosen.", "Choose one in Hive Desktop, or name it in HIVE_VAULT_PATH."
        )

    def default(self) -> OpenVault:
        """For the window, REST and commands: the vault given at start, else the chosen one, else the only open one."""
        root = self.preferred or self.chosen_root
        if root is None and len(opened := self.all()) == 1:
            return opened[0]
        return self.open(root or self.default_root())

    def open(
        self,
        path: str | os.PathLike[str],
        adjust: Callable[[VaultSettings], None] = lambda _: None,
        *,
        as_owner: bool = False,
    ) -> OpenVault:
        """The vault that is at this path, or that has moved away from it.

        If this call opens the vault, `adjust` may change its settings before the first scan. `as_owner` means
        this very folder, and brings back a vault that was removed.
        """
        root = config.canonical(path)
        with self._lock:
            if self._closed:
                raise Unavailable("Hive Desktop is shutting down.")
            if (vault := self._open.get(root)) and self.is_current(vault):
                return vault
            record = self._identify(root if as_owner and root.is_dir() else follow(root))
            assert record.root is not None
            root = record.root
            if record.removed and not as_owner:
                raise Forbidden(
                    f"The vault {root} was removed from Hive Desktop, so it is closed.",
                    "Its owner can add it again, in the window or with `hive-desktop vaults add`.",
                    local=True,
                )
            if record.removed:
                self._handover.restore(record)
            self.reload_config()
            if vault := self._open.get(root):
                return vault
            adjust(settings := VaultSettings(root, self.config, self._environment))
            try:
                vault = OpenVault(root, settings)
            except OSError as error:
                raise Unavailable(f"Hive Desktop cannot keep its own files: {error}.") from error
            self.report(f"unopened:{root}", None)
            vault.app_problems = list(self._problems.values())
            vault.undecided = questions.problem_of(record)
            vault.changed.subscribe(self.changed.send)
            vault.changed.subscribe(lambda: self._tracker.note_change(root))
            vault.protection.open_vaults = lambda: [each.protection for each in self.all()]
            vault.start()
            self._open[root] = vault
            self.write_queued_audit_rows()
        self.changed.send()
        return vault

    def _identify(self, root: Path) -> VaultRecord:
        if (vault := self._open.get(root)) and self.is_current(vault) and (record := vault_records.at(root)):
            return record
        if not root.is_dir():
            raise NotFound(
                f"The vault folder {root} was not found.",
                "Check the path, or reconnect its drive. If it has moved, open it in Hive Desktop where it is now.",
            )
        self.reload_config()
        # A config that does not load may have hidden folders in it.
        if "config" in self._problems:
            raise Invalid(self._problems["config"].message, self._problems["config"].fix)
        folder = fingerprints.identity(root)
        record = self._handover.identify(root)
        self.reload_config(audit=False)
        if vault := self._open.get(root := record.root or root):
            self._ask_about(vault, record)
        self._tracker.remember(root, folder)
        return record

    def _on_leaving(self, record: VaultRecord, new_root: Path | None) -> None:
        """Closes a vault while it still has its settings."""
        if record.root is None:
            return
        if self.preferred == record.root:
            self.preferred = new_root
        if vault := self._open.pop(record.root, None):
            vault.stop()
        self._tracker.forget(record.root)
        self.report(f"unopened:{record.root}", None)

    def _ask_about(self, vault: OpenVault, record: VaultRecord) -> None:
        if (problem := questions.problem_of(record)) != vault.undecided:
            vault.undecided = problem
            vault.rescan()

    def open_with(self, root: Path, values: Mapping[str, str], launcher: str = "") -> OpenVault:
        """Opens a vault for a launcher, or a command, that brings settings from its own environment."""
        with self._lock:
            were_open, brings_settings = self.all(), bool(launcher or values)
            vault = self.open(
                root, lambda settings: settings.offer(values, launcher, opened_vault=brings_settings)
            )
            if launcher and vault in were_open:
                before = vault.settings()
                vault.settings.offer(values, launcher, opened_vault=False)
                if vault.settings() != before:
                    vault.rescan()
        return vault

    def open_known(self) -> None:
        """Opens the vaults chosen in the app. One that is missing now is opened when it is back."""
        for root in self.config.known:
            if root not in self._open:
                with contextlib.suppress(HiveError):
                    self._open_or_report(root)

    def _open_or_report(self, root: Path) -> OpenVault:
        try:
            return self.open(root)
        except HiveError as error:
            self.report(f"unopened:{root}", Problem(f"unopened:{root}", "warning", error.cause, error.hint))
            raise

    def keep_track(self) -> None:
        """Called every few seconds, so that each vault can be known again wherever it turns up."""
        for root in dict.fromkeys((*self._open, *self.config.known)):
            try:
                self._keep_track_of(root)
            except HiveError as error:
                log_throttled(log, f"The vault at {root} could not be identified", error)

    def _keep_track_of(self, root: Path) -> None:
        with self._lock:
            if self._closed:
                return
            if not (vault := self._open.get(root)):
                if not self._tracker.knows(root) and root.is_dir():
                    self._identify(root)
            elif (place := follow(root)) != root or not self.is_current(vault):
                self.open(place)
            else:
                refreshed = self._tracker.refresh_if_due(root)
                # An open question changes when the vault that it is about goes.
                if record := refreshed or (vault_records.at(root) if vault.undecided else None):
                    self._ask_about(vault, record)

    def decide(self, root: Path, answer: handover.Answer, actor: str) -> OpenVault:
        """Takes the owner's word on a folder that may be a moved or copied vault, and lets agents in."""
        with self._lock:
            vault = self.open(root)
            if not (record := vault_records.at(vault.root)) or not record.resembles:
                raise Conflict(f"There is nothing to decide about {vault.name}.")
            if answer == "moved" and vault.state.proposals.count():
                raise Conflict(
                    f"Proposals are waiting in {vault.name}, and the other vault's would take their place.",
                    "Accept or reject them first.",
                )
            self._handover.decide(record, answer)
            self.reload_config(audit=False)
            vault = self.open(vault.root)
            if answer != "moved" and vault.root in self.config.known:
                self.configure(vault, self._first_settings(vault))
            self._ask_about(vault, replace(record, is_closed=False))
            detail = f"this vault {questions.OUTCOMES[answer]}"
            vault.state.audit.record(actor, "settings", "admin", detail=detail)
            return vault

    def write_queued_audit_rows(self) -> None:
        def take(row: audit_queue.QueuedRow) -> bool:
            root = vault_records.present_root(config.canonical(row.vault)) if row.vault else self.chosen_root
            is_gone = root is None or not root.is_dir() or vault_records.is_removed(root)
            logs = [vault for vault in self.all() if is_gone or vault.root == root]
            for vault in logs:
                vault.state.audit.record("cli", row.action, "admin", detail=row.detail, at=row.at)
                vault.changed.send()
            return bool(logs)

        with self._lock:
            audit_queue.deliver(take)

    def choose(self, path: str | os.PathLike[str]) -> OpenVault:
        """Opens a vault and makes it the app's default, now and on later runs."""
        vault = self.open(path)
        config.save_vault(vault.root, default=True)
        self.preferred, self._default_was_removed = vault.root, False
        self.reload_config()
        return vault

    def set_up(self, path: str | os.PathLike[str], *, as_default: bool = True) -> OpenVault:
        """Opens and remembers a vault. One that is new to the app gets the settings that suit it."""
        vault = self.open(path, as_owner=True)
        is_settled = vault.root in self.config.known or vault.undecided
        self.configure(vault, {} if is_settled else self._first_settings(vault))
        return self.choose(vault.root) if as_default else vault

    def _first_settings(self, vault: OpenVault) -> dict[str, object]:
        # Only notes in scope folders need our properties. In any other vault they would be litter.
        is_chosen = "default_properties" in self.config.values_for(vault.root)
        return {} if vault.has_scope_folders() or is_chosen else {"default_properties": False}

    def configure(self, vault: OpenVault, values: Mapping[str, object]) -> None:
        """Saves settings for one vault and applies them at once. None resets a setting.

        The caller audits it, as only it knows who asked.
        """
        with self._lock:
            self.reload_config()
            if "config" in self._problems and values.keys() == {"paused"}:  # a typo must not stop a pause
                vault.settings.unsaved |= values
                vault.settings.reload(self.config)
                vault.changed.send()
                return
            config.save_vault(vault.root, values)
            self.reload_config(audit=False)

    def forget(self, root: Path) -> None:
        """Closes a vault to everyone until its owner adds it again. Its notes, settings and history stay."""
        with self._lock:
            was_default = root == (self.preferred or self.chosen_root)
            self._handover.remove(root)
            self._default_was_removed |= was_default
            self.reload_config()
        self.changed.send()

    def reload_config(self, *, audit: bool = True) -> None:
        with self._lock:
            if (stamp := _config_stamp()) == self._config_stamp:
                return
            self._config_stamp, earlier_default = stamp, self.config.default_vault
            try:
                self.config = config.load()
            except HiveError as error:
                plain = "config.toml cannot be loaded."  # the cause may quote a hidden folder's name
                self.report(
                    "config", Problem("config", "error", error.cause, error.hint, without_quote=plain)
                )
                return
            self.report("config", None)
            if self.config.default_vault not in (None, earlier_default):
                self._default_was_removed = False
            for vault in self.all():
                before = vault.settings()
                vault.settings.reload(self.config)
                if vault.settings.unsaved:
                    with logged_failure(log, "A pause was not saved"):
                        config.save_vault(vault.root, vault.settings.unsaved)
                if keys := [key for key, value in vault.settings() if value != getattr(before, key)]:
                    vault.rescan()
                    if audit:
                        detail = f"set {', '.join(keys)}"
                        vault.state.audit.record("config.toml", "settings", "admin", detail=detail)
        self.changed.send()

    def report(self, key: str, problem: Problem | None) -> None:
        """Raises or clears a fault of the resident as a whole."""
        problem = problem and replace(problem, local=True)
        if self._problems.get(key) == problem:
            return
        if problem is None:
            del self._problems[key]
        else:
            self._problems[key] = problem
        for vault in self.all():
            vault.app_problems = list(self._problems.values())
            vault.changed.send()

    def close(self) -> None:
        with self._lock, contextlib.ExitStack() as closing:
            self._closed = True
            while self._open:
                closing.callback(self._open.popitem()[1].stop)
            self._tracker.refresh_changed()


def _config_stamp() -> tuple[int, int, int] | None:
    try:
        found = config.config_path().stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
