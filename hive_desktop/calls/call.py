"""One call of an operation: the vault as this caller may see it, and the way in to the write path."""

import difflib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hive_desktop.base.errors import Conflict, Forbidden, NotFound, Unavailable
from hive_desktop.base.problems import Problem
from hive_desktop.base.profiles import allows
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.commits.status import CommitStatus
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.engine.writing.writer import Plan
from hive_desktop.git.trouble import without_output
from hive_desktop.index.index import Index
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.journal import Change, Origin
from hive_desktop.vault import paths
from hive_desktop.vault.access import Access, missing
from hive_desktop.vault.projects import ROOT, SECTIONS, Project, Projects
from hive_desktop.vault.replacing import Edit

Guard = Callable[["Call", Edit], Sequence[str] | None]
_guards: list[Guard] = []
_WHERE_TO_LOOK = "vault_list and vault_search show what is there and open to you."
_INDEX_WAIT_SHARE = 0.75  # of the tool timeout, so that the answer arrives before a host gives up


def write_guard(guard: Guard) -> Guard:
    """Registers a check on every edit of every write. It raises to refuse, or returns warnings."""
    _guards.append(guard)
    return guard


@dataclass(frozen=True)
class Place:
    project: Project
    path: str
    """From the vault root, as the disk spells it."""

    @property
    def relative(self) -> str:
        return paths.relative_to(self.path, self.project.folder)


@dataclass(frozen=True)
class Saved:
    change_id: int | None
    """What `vault_restore` takes. None when the note already read that way."""
    paths: list[str]
    commit: CommitStatus
    warnings: list[str] = field(default_factory=list)


class Call:
    def __init__(self, vault: OpenVault, caller: Caller, tool: str) -> None:
        self.vault = vault
        self.caller = caller
        self.tool = tool
        self.settings = vault.settings()
        self.partial = False
        """Whether `index(partial_ok=True)` stopped waiting."""
        self.changes: list[Change] = []
        self.target = Place(ROOT, "")
        """What the usage record and the audit log name."""
        self.saved_lines = 0
        """Lines of the notes consulted that the reply leaves out."""
        self.audit_detail = ""
        """Set by an operation that changes something other than notes, to have that audited."""
        self.key: CallKey | None = None

    @cached_property
    def access(self) -> Access:
        if self.caller.role == "owner":
            return Access()
        return Access(
            self.settings.hidden_folders + self.caller.hidden_folders,
            self.settings.readonly_folders + self.caller.readonly_folders,
            self.caller.member.folders if self.caller.member else None,
        )

    @cached_property
    def projects(self) -> Projects:
        indexer = self.vault.indexer
        indexed = indexer.index.catalog.subfolders if indexer.ready else None
        return Projects(
            self.vault.files, self.caller.scopes or self.settings.vault_scopes, self.access, indexed
        )

    def project(self, reference: str) -> Project:
        project = self.projects.resolve(reference)
        self.target = Place(project, "")
        return project

    def locate(self, project: str, path: str) -> Place:
        """A file or folder that the caller may see. It need not exist."""
        return self.place(self.project(project), path)

    def place(self, project: Project, path: str) -> Place:
        asked = paths.join(project.folder, paths.clean(path))
        self.target = Place(project, asked)
        files = self.vault.files
        if not self.access.can_enter(asked) or not self.access.can_enter(
            real := files.follow(files.spelling(asked))
        ):
            raise missing(asked, _WHERE_TO_LOOK)
        self.target = Place(project, real)
        return self.target

    def section(self, project: Project, section: str) -> Place:
        """A `tasks.md` stands in for `11-tasks.md`, and so on, for reads and writes alike."""
        if section not in SECTIONS:
            raise NotFound(
                f"Unknown section '{section}'.", f"Use one of {', '.join(SECTIONS)}, or give a path."
            )
        short = f"{section}.md"
        has_short = self.vault.files.stat(paths.join(project.folder, short))
        return self.place(project, short if has_short else SECTIONS[section])

    def read(self, place: Place) -> bytes:
        if (data := self.vault.files.read(place.path)) is None:
            raise self.not_found(place)
        return data

    def not_found(self, place: Place) -> NotFound:
        self.vault.files.require_online()
        for likely in self._likely_meant(place.path):
            if likely != place.path and paths.is_within(likely, place.project.folder):
                return missing(
                    place.path, f"Did you mean '{paths.relative_to(likely, place.project.folder)}'?"
                )
        return missing(place.path, _WHERE_TO_LOOK)

    def _likely_meant(self, path: str) -> Iterator[str]:
        """Files of that name, as Obsidian's users name a note; then the nearest name in that folder."""
        if self.vault.indexer.ready:
            yield from filter(
                self.access.can_see, sorted(self.vault.indexer.index.links.resolver.namesakes(path))
            )
        folder, _, name = path.rpartition("/")
        neighbours = sorted(entry.name for entry in self.vault.files.entries(folder))[:2000]
        names = [other for other in neighbours if self.access.can_see(paths.join(folder, other))]
        yield from (paths.join(folder, near) for near in difflib.get_close_matches(name, names, 1, 0.7))

    def index(self, *, partial_ok: bool = False) -> Index:
        """The index, once it has caught up with every earlier write."""
        self.vault.files.require_online()
        if not self.vault.indexer.settle(self.settings.tool_timeout * _INDEX_WAIT_SHARE):
            if not partial_ok:
                done, total = self.vault.indexer.progress
                raise Unavailable(
                    f"The vault is still being indexed ({done} of {total} files).", "Try again shortly."
                )
            self.partial = True
        return self.vault.indexer.index

    def problems(self) -> list[Problem]:
        """The vault's standing faults, less the details that would name what the caller may not see."""
        found = self.vault.problems()
        if self.caller.member or not self.access.sees_everything:
            found = list(map(without_output, found))
        return [problem if self._may_hear(problem) else _veiled(problem) for problem in found]

    def _may_hear(self, problem: Problem) -> bool:
        """A member is not told about this machine either: its folders, hosts or other vaults."""
        words = f"{problem.message} {problem.fix}"
        if self.caller.member and (
            problem in (*self.vault.app_problems, *self.vault.settings.problems())
            or any(
                str(folder) in words for folder in (self.vault.root, self.vault.data_folder, sys.executable)
            )
        ):
            return False
        return self.access.may_hear(words)

    def require_writes_allowed(self) -> None:
        if not allows(self.caller.role, "agent"):
            raise Forbidden("This connection is read-only.")
        if self.settings.paused and self.caller.role != "owner":
            raise Conflict(
                "The vault's owner has paused agents' writes.", "Ask them to resume in Hive Desktop."
            )

    def write(
        self, plan: Plan[object], *, subject: str, commit: bool = False, undoes: int | None = None
    ) -> Saved:
        """Applies all of a plan's edits or none. `subject` names the change, and its commit if made at once."""
        self.require_writes_allowed()
        warnings: list[str] = []

        def checked(draft: Draft) -> None:
            plan(draft)
            warnings[:] = self._check(draft.edits())

        member = self.caller.member.name if self.caller.member else ""
        origin = Origin(
            self.tool, self.caller.name, member, " ".join(subject.split()), self.caller.connection
        )
        _, change = self.vault.writer.write(checked, origin, self.access, undoes=undoes, key=self.key)
        written = [edit.path for edit in change.edits] if change else []
        if change:
            self.changes.append(change)
            self.caller.remember_own(change)
        reconciler = self.vault.reconciler
        status = (
            reconciler.commit_now(written or [self.target.path], origin.subject)
            if commit
            else reconciler.queued()
        )
        return Saved(change.id if change else None, written, status, warnings)

    def rehearse(self, plan: Plan[object]) -> list[Edit]:
        """The edits that `write` would make, or its refusal. Nothing is written."""
        self.require_writes_allowed()
        plan(draft := Draft(self.vault.files, self.access))
        self._check(edits := draft.edits())
        return edits

    def _check(self, edits: Sequence[Edit]) -> list[str]:
        for edit in edits:
            self.access.check_write(edit.path)
            self.vault.reconciler.check_writable(edit.path)
        warnings = (warning for edit in edits for guard in _guards for warning in guard(self, edit) or ())
        return list(dict.fromkeys(warnings))


def _veiled(problem: Problem) -> Problem:
    message = "Something outside the folders that you can see needs attention."
    return Problem("elsewhere", problem.severity, message, "The vault's owner can see it in Hive Desktop.")
