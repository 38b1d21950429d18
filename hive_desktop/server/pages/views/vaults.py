"""The app's list of vaults: the default, removing one, and saying what a moved or copied one is."""

from pathlib import Path

from hive_desktop.base.errors import NotFound
from hive_desktop.engine.moves.questions import OUTCOMES, as_answer
from hive_desktop.server.pages.routing import action
from hive_desktop.server.pages.visit import Done, Visit


def _listed_root(visit: Visit) -> Path:
    root = Path(visit.text("root"))
    if root not in (vault.path for vault in visit.site.vaults.listed()):
        raise NotFound(f"{root.name} is no longer in the list of vaults.")
    return root


def make_default(visit: Visit) -> Done:
    vault = visit.site.vaults.choose(_listed_root(visit))
    visit.record("settings", "chose the default vault")
    return Done(f"Hosts that name no vault get {vault.name} from their next start.")


def remove(visit: Visit) -> Done:
    root, shown = _listed_root(visit), visit.vault_if_any
    was_shown = shown is not None and shown.root == root
    visit.record("settings", f"removed {'this' if was_shown else 'another'} vault from the app")
    visit.site.vaults.forget(root)
    return Done(f"Removed {root.name}. Agents are refused, and its notes are untouched.", go="/" * was_shown)


def decide(visit: Visit) -> Done:
    answer, root, shown = as_answer(visit.text("answer")), _listed_root(visit), visit.vault_if_any
    vault = visit.site.vaults.decide(root, answer, "window")
    # A vault that has moved has its old id again, which this page's address does not name.
    is_stale = shown is not None and shown.root == root and shown.id != vault.id
    return Done(f"{vault.name} {OUTCOMES[answer]}.", go=visit.url("/", vault=vault.id) if is_stale else "")


ROUTES = [
    action("/settings/default-vault", make_default),
    action("/settings/forget-vault", remove),
    action("/settings/decide-vault", decide),
]
