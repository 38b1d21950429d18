"""What a change to a host comes to, in words for the user and for the audit log."""

from pathlib import Path

from hive_desktop.base.profiles import PROFILE_LABELS, TOOL_SETS
from hive_desktop.machine.hosts.catalog import find_host
from hive_desktop.machine.hosts.hooks import APPROVAL
from hive_desktop.machine.hosts.status import PROFILES, HostStatus


def message(before: HostStatus, after: HostStatus, *, changed: bool, wrote_hooks: bool) -> str:
    title, hooks = after.title, _hooks_change(before, after, wrote_hooks)
    if after.problem:
        said = [f"{title} does not work yet. {after.problem}", hooks]
    elif not changed:
        said = [f"{title} is already connected."]
    elif before.state != "connected":
        said = [f"Connected {title}, with {_named(after.tools)}.", hooks, "Restart it to load the tools."]
    else:
        tools = f"{title} now gets {_named(after.tools)}." if before.tools != after.tools else ""
        said = [_rights_change(before, after), tools, hooks]
        if tools or hooks:
            said.append("Restart it for that to take effect.")
        elif not any(said):
            said = [f"Saved {title}'s entry. What it may do is unchanged."]
    said.append(after.hooks_problem)
    dialect = find_host(after.name).hooks
    if wrote_hooks and after.hooks == "installed" and dialect and dialect.wants_approval:
        said.append(APPROVAL.format(title=title))  # an approval that is on record was for the earlier command
    return " ".join(filter(None, said))


def summary(before: HostStatus, after: HostStatus) -> str:
    """It names no folder."""
    facts = {
        "asks first": after.asks_first,
        "to another vault": before.command and before.vault != after.vault,
        f"tools {' '.join(after.tools)}": before.command and before.tools != after.tools,
        "with hooks" if after.has_hooks else "without hooks": before.has_hooks != after.has_hooks,
    }
    return ", ".join([f"connected {after.name} {after.profile}", *(fact for fact in facts if facts[fact])])


def _named(sets: tuple[str, ...]) -> str:
    *others, last = sets
    if sets == TOOL_SETS:
        return "all tools"
    return f"the {', '.join(others)} and {last} tools" if others else f"the {last} tools"


def _hooks_change(before: HostStatus, after: HostStatus, wrote_hooks: bool) -> str:
    if not wrote_hooks:
        return ""
    verb = "Removed" if not after.has_hooks else "Repaired" if before.has_hooks else "Installed"
    return f"{verb} {after.title}'s hooks."


def _rights_change(before: HostStatus, after: HostStatus) -> str:
    changes, gains_tools = [], False
    if (before.moved_to or before.vault) != (after.moved_to or after.vault):
        changes.append(f"now uses {Path(after.vault).name if after.vault else 'the default vault'}")
    if before.profile != after.profile:
        changes.append(f"is now set to {PROFILE_LABELS[after.profile]}")
        gains_tools = PROFILES.index(after.profile) > PROFILES.index(before.profile)
    if before.asks_first != after.asks_first and after.profile != "readonly":
        changes.append("now asks you before each write" if after.asks_first else "now writes without asking")
    if not changes:
        return ""
    is_wider = gains_tools or (before.asks_first and not after.asks_first and after.profile != "readonly")
    # A host lists tools once, and a connection that may be another host's is never given more.
    effect = "Restart it for that to take full effect." if is_wider else "That binds its running agents too."
    return f"{after.title} {' and '.join(changes)}. {effect}"
