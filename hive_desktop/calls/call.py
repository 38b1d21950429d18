"""One call of an operation: the vault as this caller may see it and write to it."""

import contextlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, Forbidden, HiveError, NotFound, Unavailable
from hive_desktop.base.problems import ReportedProblem
from hive_desktop.base.profiles import allows
from hive_desktop.calls.by_date import NotesByDate
from hive_desktop.calls.by_name import NAME, NotesByName
from hive_desktop.calls.caller import Caller
from hive_desktop.calls.locating import Locator
from hive_desktop.calls.locks import named_lock
from hive_desktop.calls.missing import why_missing
from hive_desktop.calls.record import CallRecord
from hive_desktop.calls.views.dismissals import VisibleDismissals
from hive_desktop.calls.views.files import Place, VisibleFiles
from hive_desktop.calls.views.git import VisibleGit
from hive_desktop.calls.views.history import VisibleHistory
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.calls.views.problems import as_told_to
from hive_desktop.calls.views.proposals import VisibleProposals
from hive_desktop.calls.views.rules import VisibleRules
from hive_desktop.calls.views.state import VisibleLessonCounters, VisibleTeam, VisibleUsage
from hive_desktop.calls.views.writes import Writes
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.protection.protection import Protection
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.journal import Origin
from hive_desktop.vault import paths, periodic
from hive_desktop.vault.access import missing
from hive_desktop.vault.obsidian import ObsidianConfig
from hive_desktop.vault.projects import ROOT, SECTIONS, Project, Projects
from hive_desktop.vault.replacing import Edit

if TYPE_CHECKING:
    from hive_desktop.calls.registry import Registry

_INDEX_WAIT_SHARE = 0.75  # of the tool timeout, so that the answer arrives before a host gives up
_INDEX_LOAD_S = 10


@dataclass(frozen=True)
class VaultInfo:
    id: str
    name: str
    root: Path
    data_folder: Path
    opened_at: float


class Call:
    """All that a feature is handed. Whatever it reads from here is already filtered for the caller."""

    def __init__(
        self,
        vault: OpenVault,
        caller: Caller,
        registry: "Registry",
        tool: str,
        record: CallRecord,
        key: CallKey | None = None,
        cancelled: threading.Event | None = None,
    ) -> None:
        self._vault = vault
        self._registry = registry
        self._tool = tool
        self._cancelled = cancelled
        self._has_waited_for_load = False
        self.caller = caller
        self.record = record
        self.settings = vault.settings()
        self._access = access = caller.access(vault)
        member = caller.member.name if caller.member else ""
        author = Origin(tool, caller.name, member, connection=caller.connection)
        self._writes = writes = Writes(self, vault, access, author, key, registry.guards)
        self.write, self.rehearse, self.accept = writes.write, writes.rehearse, writes.accept
        self.proposals = VisibleProposals(vault, None if caller.role == "owner" else author, access)
        # What a read-only call gathers may be passed on, so it sees only what has been accepted.
        is_writer = caller.role in ("agent", "admin")
        self._outbox = writes.outbox(author) if is_writer else None
        self._files = self._outbox.files if self._outbox else vault.files
        self.files = VisibleFiles(self._files, access)
        self.locator = Locator(vault, self.files, self.proposed_paths())
        self.history = VisibleHistory(vault.state, access)
        self.git = VisibleGit(vault, caller, access)
        self.usage = VisibleUsage(vault.state, access)
        self.lesson_counters = VisibleLessonCounters(vault.state, access)
        self.dismissals = VisibleDismissals(vault.state.dismissals, access)
        self.obsidian = ObsidianConfig(vault.root, self.settings)
        self.by_name = NotesByName(self, writes=lambda: registry.named(tool).writes)
        self.by_date = NotesByDate(self)
        self.spend = vault.state.spend
        self.info = VaultInfo(vault.id, vault.name, vault.root, vault.data_folder, vault.opened_at)

    def proposed_paths(self) -> list[str]:
        """Of the caller's own proposals. `files` has them as if they were accepted, and the index does not."""
        return self._outbox.proposed_paths() if self._outbox else []

    def is_only_proposed(self, path: str) -> bool:
        return bool(self.files.stat(path)) and not self._vault.files.stat(path)

    def path_as_proposed(self, path: str) -> str:
        """Where the caller's own waiting moves would take it."""
        return self._outbox.after_moves(path) if self._outbox else path

    def reminders(self) -> list[str]:
        return self._writes.reminders()

    def as_agent(self) -> "Call":
        """For an owner's operation whose output agents will read."""
        return Call(
            self._vault, Caller(self.caller.name, "readonly"), self._registry, self._tool, self.record
        )

    def tool_names(self) -> list[str]:
        return [tool.name for tool in self._registry.tools_for(self.caller.role)]

    def team(self) -> VisibleTeam:
        """Refuses a member who is limited to projects."""
        owners = {name for name, found in self._registry.operations.items() if found.profile == "owner"}
        return VisibleTeam(self._vault.state, self.caller, self._access, owners)

    def protection(self) -> Protection:
        """For the owner only, since it names hidden folders."""
        if self.caller.role != "owner":
            raise Forbidden("This is for the vault's owner.")
        return self._vault.protection

    def rules(self) -> VisibleRules:
        return VisibleRules(self._vault.files, self.settings, self._access)

    def problems(self) -> list[ReportedProblem]:
        return [as_told_to(problem, self.caller, self._access) for problem in self._vault.problems()]

    def index(self, *, partial_ok: bool = False, rescan: str | None = None) -> VisibleIndex:
        """The index, once it has caught up with every earlier write.

        `rescan` is a file or folder to compare with the disk first, as the watcher reports a save a moment late.
        """
        if self._writes.is_planning:
            raise RuntimeError(
                "Ask for the index before the plan: a wait inside it can hold up other writes."
            )
        indexer = self._vault.indexer
        self.files.require_online()
        if rescan is not None:
            indexer.refresh([rescan])
        is_current = indexer.settle(self.settings.tool_timeout * _INDEX_WAIT_SHARE)
        if not (is_current or partial_ok):
            done, total = indexer.progress
            raise Unavailable(
                f"The vault is still being indexed ({done} of {total} files).", "Try again shortly."
            )
        return VisibleIndex(indexer, self._vault.files, self._access, is_partial=not is_current)

    def wait_for_changes(self, path: str = "") -> None:
        """Before `index`, which knows only of writes that have ended. Later writes are not held up."""
        if self._writes.is_planning:
            raise RuntimeError("Wait before the plan, which may hold a claim itself.")
        self._vault.writer.wait_for_changes(path)

    def watching_changes(self) -> contextlib.AbstractContextManager[Sequence[Edit]]:
        """Others' edits, under way or begun later, to choose a plan's files by. Hidden notes are among them."""
        return self._vault.writer.watching()

    def wait_for_index_to_load(self) -> None:
        """Until then, a note that was renamed while the vault was closed seems never to have been there."""
        if not (self._has_waited_for_load or self._writes.is_planning):
            self._has_waited_for_load = True
            self._vault.indexer.wait_until_loaded(_INDEX_LOAD_S)

    def index_as_it_is(self) -> VisibleIndex:
        """With no wait, so a plan may use it. It may be behind, which will do for a suggestion."""
        return VisibleIndex(self._vault.indexer, self._vault.files, self._access, is_partial=True)

    def index_problems(self) -> list[ReportedProblem]:
        return [as_told_to(problem, self.caller, self._access) for problem in self._vault.indexer.problems()]

    @cached_property
    def projects(self) -> Projects:
        indexer = self._vault.indexer
        indexed = indexer.index.catalog.subfolders if indexer.ready else None
        return Projects(self._files, self.caller.scopes or self.settings.vault_scopes, self._access, indexed)

    def project(self, reference: str) -> Project:
        project = self.projects.resolve(reference)
        self.record.about(Place(project, ""))
        return project

    def locate(self, project: str, path: str) -> Place:
        """A file or folder that the caller may see, by its path, `[[name]]` or date. It need not exist."""
        return self.place(self.project(project), path)

    def place(self, project: Project, path: str, *, is_folder: bool = False) -> Place:
        if self.is_reference(project, path):
            name = NAME.fullmatch(path)
            return self.by_name.place(project, name["link"]) if name else self.by_date.place(path)
        asked = paths.join(project.folder, paths.clean(path))
        if self._outbox and (unmoved := self._outbox.before_moves(asked)) != asked:
            project, asked = project if paths.is_within(unmoved, project.folder) else ROOT, unmoved
        self.record.about(Place(project, asked))  # for the record of a refusal
        if self._registry.named(self._tool).writes and not (
            self._writes.is_planning or self.files.stat(asked)
        ):
            self._vault.reconciler.wait_until_writable()  # A rebase may be about to bring the file back.
            self._notice_rename_while_closed(asked)
        spelt = self.locator.spelling(asked, is_folder=is_folder or path.endswith(("/", "\\")))
        try:
            self.record.about(place := Place(project, self.files.resolve(spelt)))
        except NotFound as hidden:
            raise missing(asked, hidden.hint) from None
        if self._outbox:
            self._outbox.asked_for(place.path)
        self._writes.located.add(place.path)
        return place

    def _notice_rename_while_closed(self, path: str) -> None:
        """So that a plan, which cannot wait, can say where the note went."""
        if not (indexer := self._vault.indexer).ready:
            self.wait_for_index_to_load()
            if any(map(indexer.index.catalog.entry, (path, paths.as_note(path)))):
                self.notice_renames()

    def is_reference(self, project: Project, path: str) -> bool:
        """Whether it is a `[[name]]` or a date. A file that is really called so is still reached by its path."""
        if len(path) > limits.PATH_CHARS or not (NAME.fullmatch(path) or periodic.is_reference(path)):
            return False
        literal = paths.join(project.folder, path)
        return not any(map(self.files.is_taken, (literal, f"{literal}.md")))

    def section(self, project: Project, section: str) -> Place:
        """A `tasks.md` stands in for `11-tasks.md`, and so on, for reads and writes alike."""
        if section not in SECTIONS:
            raise NotFound(
                f"Unknown section '{section}'.", f"Use one of {', '.join(SECTIONS)}, or give a path."
            )
        short = f"{section}.md"
        has_short = self._files.stat(paths.join(project.folder, short))
        return self.place(project, short if has_short else SECTIONS[section])

    def require_whole_file(self, place: Place, path: str) -> None:
        """For a move or a delete. `path` may name only a part, or a symlink, whose target `place` is."""
        place.require_whole()
        if place.reference:
            return
        if self.files.is_symlink(self.locator.spelling(paths.join(place.project.folder, paths.clean(path)))):
            raise Forbidden(
                f"'{path}' is a symlink, so this would act on what it points to.", "Name the file itself."
            )

    def read(self, place: Place) -> bytes:
        if (data := self.files.read(place.path)) is None:
            raise self.not_found(place)
        return data

    def not_found(self, place: Place) -> HiveError:
        """Why there is no such file, and which one was probably meant."""
        return why_missing(self, place)

    def moved_to(self, path: str) -> str | None:
        """Where the file that was last at this empty path is now."""
        self.wait_for_index_to_load()
        last = next(self.history.newest_first(path), None)
        was_written = last and any(edit.path == path and edit.after_hash for edit in last.edits)
        is_indexed = self._vault.indexer.index.catalog.entry(path)
        if (is_indexed or was_written or self.caller.reads.get(path)) and not self._writes.is_planning:
            self.notice_renames()
        now = self.history.whereabouts(path, last.id) if last and was_written else self.history.moved_to(path)
        return now if now and self.files.stat(now) else None

    def is_closed_to_a_host(self, folder: str) -> bool:
        """Whether a connected host's own settings name this very folder as hidden or read-only."""
        return self._vault.protection.is_closed_to_a_host(folder)

    def require_entry(self) -> None:
        self._access.check_entry()

    def require_same_access(self) -> None:
        """A folder that is renamed while a call runs may have been read, or planned for, as an open one."""
        if not self.caller.access(self._vault).is_same_as(self._access):
            raise Conflict(
                "What is open to you changed while this call ran, so it did nothing.", "Try again."
            )

    def folder_now(self, folder: str) -> str:
        """Where a project's folder has gone since it was first asked about, unless that is hidden."""
        now = self._vault.protection.folder_now(folder)
        return now if self._access.can_see(now) else folder

    def moved_folders(self) -> dict[str, str]:
        """The old and present path of each that `folder_now` knows to have moved."""
        moved = self._vault.protection.moved_folders()
        return {old: now for old, now in moved.items() if self._access.can_see(now)}

    def is_new_to_index(self, path: str) -> bool:
        return self._access.can_see(path) and not self._vault.indexer.index.catalog.entry(path)

    def notice_renames(self, *, partial_ok: bool = True) -> None:
        """Has every rename so far recorded, since the watcher reports one a moment late."""
        self.index(rescan="", partial_ok=partial_ok)

    def lock(self, name: str) -> contextlib.AbstractContextManager[object]:
        """For calls that read the index and then write what follows from it. Other writes go on meanwhile."""
        return named_lock("feature", self._vault.id, name)

    def require_writes_allowed(self) -> None:
        if not allows(self.caller.role, "agent"):
            raise Forbidden("This connection is read-only.")
        if self.settings.paused and self.caller.role != "owner":
            raise Conflict(
                "The vault's owner has paused agents' writes.", "Ask them to resume in Hive Desktop."
            )

    def require_not_cancelled(self) -> None:
        if self._cancelled and self._cancelled.is_set():
            raise Conflict("The call was cancelled while it waited, so nothing was changed.")
