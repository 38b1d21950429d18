"""Choosing hidden, read-only and review folders, on the Settings page."""

from collections.abc import Iterator
from typing import NamedTuple

from hive_desktop.base.errors import Conflict, Invalid, NotFound
from hive_desktop.base.settings import LEVELS, Level
from hive_desktop.engine.protection.listing import is_own_name
from hive_desktop.engine.protection.problems import quoted
from hive_desktop.engine.protection.survey import Survey
from hive_desktop.features.protection.deciding import decide_lost_folder
from hive_desktop.server.pages.routing import action, part
from hive_desktop.server.pages.visit import Done, View, Visit
from hive_desktop.vault import paths
from hive_desktop.vault.access import Access, is_pattern

_FOLDERS_AT_ONCE = 200


class Words(NamedTuple):
    title: str
    meaning: str
    verb: str
    state: str


WORDS: dict[Level, Words] = {
    "hidden_folders": Words("Hidden folders", "Agents cannot list, search or read these.", "Hide", "hidden"),
    "readonly_folders": Words(
        "Read-only folders",
        "Agents can read these, but not change them.",
        "Make read-only",
        "read-only",
    ),
    "review_folders": Words(
        "Ask me first",
        "An agent's change to these waits for your review.",
        "Ask me first",
        "set to ask first",
    ),
}


class Node(NamedTuple):
    path: str
    label: str
    has_children: bool
    state: str
    """How every agent's access to it is limited already, if it is."""


def _level(visit: Visit) -> Level:
    for level in LEVELS:
        if level == visit.text("level"):
            return level
    raise Invalid("There is no such list of folders.")


def _state(access: Access, path: str) -> str:
    if access.hold:  # It would call every folder hidden, or read-only.
        return ""
    limits = (not access.can_see(path), not access.can_write(path), access.needs_review(path))
    return next((words.state for words, applies in zip(WORDS.values(), limits, strict=True) if applies), "")


def _matching(visit: Visit, text: str) -> Iterator[str]:
    survey, words = Survey(visit.vault.files), paths.typed_key(text).split()
    survey.look_everywhere()
    return (path for path in survey.inodes() if all(word in paths.typed_key(path) for word in words))


def _branch(visit: Visit) -> dict[str, object]:
    """One folder's subfolders, or the folders that match what was typed, a screenful at a time."""
    files, text, offset = visit.vault.files, visit.text("find").strip(), visit.number("offset")
    parent = paths.clean(visit.text("in"))
    found = (
        _matching(visit, text) if text else (paths.join(parent, name) for name in files.subfolders(parent))
    )
    ordered, access = sorted(found, key=paths.name_key), visit.vault.protection.access()
    nodes = [
        Node(
            path,
            paths.relative_to(path, parent),
            not text and bool(files.subfolders(path)),
            _state(access, path),
        )
        for path in ordered[offset : offset + _FOLDERS_AT_ONCE]
    ]
    onward = offset + len(nodes)
    more = visit.url("/settings/folders/tree", find=text, offset=onward, **{"in": parent})
    return {"nodes": nodes, "left": max(len(ordered) - onward, 0), "more": more}


def pick(visit: Visit) -> View:
    level = _level(visit)
    return View("dialogs/pick_folders.html", level=level, words=WORDS[level], **_branch(visit))


def tree(visit: Visit) -> View:
    return View("parts/folder_tree.html", **_branch(visit))


def _saved(visit: Visit, level: Level) -> tuple[str, ...]:
    visit.site.vaults.reload_config()  # or an edit that was just made to the file would be written over
    return visit.vault.settings.saved_folders[level]


def _save(visit: Visit, level: Level, entries: list[str]) -> None:
    visit.site.vaults.configure(visit.vault, {level: list(dict.fromkeys(entries))})
    visit.record("settings", f"set {level}")


def add(visit: Visit) -> Done:
    level, chosen = _level(visit), list(map(paths.clean, visit.form.getlist("folder")))
    if not chosen:
        raise Invalid("Choose at least one folder.")
    if gone := [folder for folder in chosen if not (folder and visit.vault.files.is_folder(folder))]:
        raise NotFound(f"Nothing was saved, because the vault no longer has {quoted(gone)}.")
    _save(visit, level, [*_saved(visit, level), *chosen])
    return Done(f"Added {quoted(chosen)} to {WORDS[level].title}.")


def remove(visit: Visit) -> Done:
    level, name, path = _level(visit), visit.text("name"), visit.text("path")
    entries, protection = list(_saved(visit, level)), visit.vault.protection
    listed = [rule for rule in protection.rules() if rule.level == level and not rule.vault]
    if not (rules := [rule for rule in listed if rule.name == name and path in rule.covered()]):
        raise Conflict(f"“{path}” is no longer on that list.")
    for rule in rules:
        others = [] if is_pattern(name) else [each for each in rule.whereabouts.present if each != path]
        is_whole_entry = is_own_name(rule, path) or rule.whereabouts.present == (path,)
        if rule.purpose == "config" and is_whole_entry:
            # The entry goes, so whatever else it has come to mean gets an entry of its own.
            siblings = [each for each in listed if each.entry == rule.entry and each.name != name]
            kept = [place for each in siblings for place in (each.name, *each.whereabouts.present)]
            entries = [*(entry for entry in entries if entry != rule.entry), *others, *kept]
        elif not is_own_name(rule, path):
            protection.release(rule, path)
            visit.record("settings", "stopped following a protected folder")
    if entries != list(visit.vault.settings.saved_folders[level]):
        _save(visit, level, entries)
        protection.forget_removed()
    still = _state(protection.access(), path)
    return Done(
        f"Removed “{path}” from {WORDS[level].title}." + f" Another entry keeps it {still}." * bool(still)
    )


def decide(visit: Visit) -> Done:
    chosen = [] if visit.text("leave_open") else visit.form.getlist("protect")
    if not (chosen or visit.text("leave_open")):
        raise Invalid("Tick a folder to protect, or choose to leave them open.")
    decision = visit.run(decide_lost_folder, name=visit.text("name"), protect=chosen)
    return Done(
        f"Protected {quoted(decision.protected)} in its place." if chosen else "Nothing takes its place."
    )


ROUTES = [
    part("/settings/folders/pick", pick, "owner"),
    part("/settings/folders/tree", tree, "owner"),
    action("/settings/folders/add", add),
    action("/settings/folders/remove", remove),
    action("/settings/folders/decide", decide),
]
