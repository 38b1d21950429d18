"""Our hooks among a host's own. All three hosts nest them as `hooks.EVENT[GROUP].hooks[HOOK]`."""

import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hive_desktop.base.errors import HiveError, Invalid
from hive_desktop.machine.hosts import shells
from hive_desktop.machine.hosts.catalog import HOSTS, HookDialect, Host
from hive_desktop.machine.hosts.config_file import ConfigFile
from hive_desktop.machine.hosts.jsonc import Key
from hive_desktop.machine.hosts.servers import LAUNCHER, Servers, program_of
from hive_desktop.machine.installation import launcher_path

HookState = Literal["unsupported", "absent", "installed", "inactive", "broken"]
"""`inactive`: they are in order, but the host does not run them yet. `broken`: installing again mends them."""

APPROVAL = "{title} runs a new or changed hook only once you have trusted it: start {title} and type /hooks."

# Just above the time after which each gives up by itself. Codex allows session-end no more than 3 s.
_TIMEOUTS_S = {"session-start": 10, "pre-compact": 3, "session-end": 3}


@dataclass(frozen=True)
class _Installed:
    event: str
    """By our name for it."""
    keys: tuple[Key, ...]
    words: list[str]


class Hooks:
    def __init__(self, host: Host, servers: Servers) -> None:
        self._host = host
        self._dialect = _dialect_of(host)
        self._servers = servers
        path = self._dialect.locate()
        self.file = servers.file if path == servers.file.path else ConfigFile(path)
        self._host_events = {
            "session-start": "SessionStart",
            "pre-compact": self._dialect.compaction_event,
            "session-end": "SessionEnd",
        }

    @property
    def installed(self) -> list[_Installed]:
        found = []
        for event, host_event in self._host_events.items():
            for group in self._indexes("hooks", host_event):
                for index in self._indexes("hooks", host_event, group, "hooks"):
                    keys = ("hooks", host_event, group, "hooks", index)
                    if self._is_ours(words := _words_of(self.file.get(keys)), event):
                        found.append(_Installed(event, keys, words))
        return found

    def install(self) -> None:
        """After the user's own, because Codex remembers their approval by their position."""
        self.repair()
        for event in self._missing():
            timeout = _TIMEOUTS_S[event] * self._dialect.ticks_per_second
            hook = {"type": "command", **self._command(event), "timeout": timeout}
            # With no matcher, session-start also fires on resuming, clearing and compacting.
            matcher = self._dialect.compaction_matcher if event == "pre-compact" else ""
            group = {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}
            place = ("hooks", self._host_events[event])
            self.file.put([*place, len(self._indexes(*place))], group)

    def repair(self) -> None:
        """Only their commands: a timeout or matcher that the user has changed stays."""
        for hook in self.installed:
            if hook.words != [str(launcher_path()), *self._arguments(hook.event)]:
                command = self._command(hook.event)
                for key, value in command.items():
                    self.file.put([*hook.keys, key], value)
                if "args" not in command and "args" in self.file.get(hook.keys):
                    self.file.remove([*hook.keys, "args"])

    def remove(self) -> None:
        for hook in reversed(self.installed):
            self.file.remove(hook.keys)
            group, event, section = hook.keys[:3], hook.keys[:2], hook.keys[:1]
            for holder, contents in ((group, hook.keys[:4]), (event, event), (section, section)):
                if self.file.get(contents) or self.file.has_comment(holder):
                    break
                self.file.remove(holder)

    def state(self) -> tuple[HookState, str]:
        """With what is wrong, if anything."""
        if not self.installed:
            return "absent", ""
        if fault := self._fault():
            return "broken", fault
        obstacle = self._obstacle()
        return ("inactive" if obstacle else "installed"), obstacle

    def _fault(self) -> str:
        if not self._servers.ours:
            return "Its hooks are still installed, and do nothing without its entry."
        for hook in self.installed:
            if not shutil.which(hook.words[0]):
                return f"Its hooks run {hook.words[0]}, which is not there."
            if hook.words[1:] != self._arguments(hook.event):
                return "Its hooks name another config file or HIVE_HOME than its entry."
        return " ".join(f"Its {event} hook is missing." for event in self._missing())

    def _obstacle(self) -> str:
        dialect, title = self._dialect, self._host.title
        for file in (self.file, self._servers.file):
            if file.get(dialect.switch) is dialect.off:
                return f"All of {title}'s hooks are turned off, by {'.'.join(dialect.switch)} in {file.path}."
        if dialect.wants_approval:
            records = [self._approval_of(hook) for hook in self.installed]
            if not all("trusted_hash" in record for record in records):
                return APPROVAL.format(title=title)
            if any(record.get("enabled") is False for record in records):
                return f"A hook is turned off in {title}. To turn it on, type /hooks there."
        return ""

    def _approval_of(self, hook: _Installed) -> Mapping[str, object]:
        """Codex's own record, which we only read. Its hash is private to Codex, so a stale one passes."""
        _, _, group, _, index = hook.keys
        position = f":{hook.event.replace('-', '_')}:{group}:{index}"
        records = self._servers.file.get(["hooks", "state"])
        for key, record in records.items() if isinstance(records, dict) else ():
            is_same_file = os.path.realpath(key.removesuffix(position)) == os.path.realpath(self.file.path)
            if is_same_file and isinstance(record, dict):
                return record
        return {}

    def _missing(self) -> list[str]:
        present = {hook.event for hook in self.installed}
        return [event for event in self._host_events if event not in present]

    def _indexes(self, *keys: Key) -> range:
        items = self.file.get(keys)
        return range(len(items) if isinstance(items, list) else 0)

    def _is_ours(self, words: list[str], event: str) -> bool:
        """A command of the user's that wraps ours, or adds to it, is theirs."""
        return (
            len(words) in (7, 9)
            and program_of(words[0]) == LAUNCHER
            and words[1:6] == ["hook", event, "--host", self._host.name, "--config"]
            and words[7:8] in ([], ["--home"])
        )

    def _arguments(self, event: str) -> list[str]:
        """No vault or profile: the hook reads those from the entry each time."""
        config = os.path.abspath(self._servers.file.path)
        home = (self._servers.our_variables or {}).get("HIVE_HOME")
        return [
            "hook",
            event,
            "--host",
            self._host.name,
            "--config",
            config,
            *(["--home", home] if home else []),
        ]

    def _command(self, event: str) -> dict[str, object]:
        launcher, arguments = str(launcher_path()), self._arguments(event)
        if sys.platform == "win32" and self._dialect.takes_arguments:
            # Its shell there is Git Bash or PowerShell, and no quoting suits both.
            return {"command": launcher, "args": arguments}
        return {"command": shells.join([launcher, *arguments], sys.platform)}


def existing_hooks(host: Host, servers: Servers) -> Hooks | None:
    """None if the host has none of ours. A damaged file raises only if it may hold one."""
    if host.hooks is None:
        return None
    try:
        hooks = Hooks(host, servers)
    except HiveError:
        if _names_launcher(host.hooks.locate()):
            raise
        return None
    return hooks if hooks.installed else None


def _dialect_of(host: Host) -> HookDialect:
    if host.hooks is None:
        names = ", ".join(each.name for each in HOSTS if each.hooks)
        raise Invalid(f"Hive Desktop has no hooks for {host.title}.", f"It has them for {names}.")
    return host.hooks


def _names_launcher(path: Path) -> bool:
    try:
        return LAUNCHER.encode() in path.read_bytes()
    except OSError:
        return False


def _words_of(hook: Any) -> list[str]:
    if not isinstance(hook, dict) or not isinstance(hook.get("command"), str):
        return []
    if isinstance(hook.get("args"), list):
        return [hook["command"], *map(str, hook["args"])]
    return shells.split(hook["command"])
