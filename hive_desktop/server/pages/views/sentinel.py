"""The Sentinel page: the vault's own rules, what they find, and the commit hook."""

import contextlib

from hive_desktop.base.errors import HiveError
from hive_desktop.engine.sentinel import Sentinel
from hive_desktop.features.sentinel.checking import (
    check_vault,
    hook_status,
    install_hook,
    read_rules,
    save_rules,
    try_rules,
)
from hive_desktop.server.pages.routing import action, page
from hive_desktop.server.pages.visit import PAGE_ROWS, Done, View, Visit


def sentinel(visit: Visit) -> View:
    hook = None
    if visit.may(hook_status) and visit.vault.reconciler.git_dir:
        with contextlib.suppress(HiveError):  # Health says what is wrong with git
            hook = visit.run(hook_status)
    path = Sentinel(visit.vault.files, visit.vault.settings()).path
    file = visit.run(read_rules) if path and visit.access.can_see(path) else None
    return View("sentinel.html", file=file, is_off=not path, hook=hook)


def check(visit: Visit) -> View:
    """It reads every note, so it runs when asked, not on each change."""
    report = visit.run(check_vault, health=False, offset=visit.number("offset"), limit=PAGE_ROWS)
    return View("dialogs/findings.html", report=report)


def editor(visit: Visit) -> View:
    return View("rules.html", file=visit.run(read_rules))


def save(visit: Visit) -> Done:
    saved = visit.run(save_rules, text=visit.text("text"), revision=visit.text("revision"))
    return Done(f"Saved {saved.file.path}.", fields={"revision": saved.file.revision})


def try_out(visit: Visit) -> View:
    trial = visit.run(try_rules, rules=visit.text("text"), sample=visit.text("sample"))
    return View("parts/rules_trial.html", trial=trial)


def add_hook(visit: Visit) -> Done:
    visit.run(install_hook)
    return Done("git now runs Sentinel before each of your commits.")


ROUTES = [
    page("/sentinel", sentinel),
    page("/sentinel/rules", editor, "admin"),
    action("/sentinel/check", check, "admin"),
    action("/sentinel/save", save, "admin"),
    action("/sentinel/try", try_out, "admin"),
    action("/sentinel/hook", add_hook),
]
