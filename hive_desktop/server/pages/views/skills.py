"""The Skills page: each SKILL.md with its triggers and history, and copying them to a host."""

from collections import Counter

from hive_desktop.features.guidance.skill_history import skill_history
from hive_desktop.features.guidance.skill_sync import sync_skills
from hive_desktop.features.guidance.skills import delete_skill, list_skills, save_skill
from hive_desktop.server.pages.routing import action, page, part
from hive_desktop.server.pages.visit import PAGE_ROWS, Done, View, Visit


def skills(visit: Visit) -> View:
    return View("skills.html", listed=visit.run(list_skills, offset=visit.number("offset"), limit=PAGE_ROWS))


def history(visit: Visit) -> View:
    return View("parts/skill_history.html", found=visit.run(skill_history, name=visit.text("path")))


def create(visit: Visit) -> Done:
    given = {name: visit.text(name) for name in ("name", "description", "body", "keywords", "file_patterns")}
    saved = visit.run(save_skill, revision="new", **given)
    return Done(" ".join([f"Saved {saved.path}.", *saved.saved.warnings]))


def delete(visit: Visit) -> Done:
    deleted = visit.run(delete_skill, name=visit.text("path"))
    return Done(f"Deleted {deleted.path}.", undo=visit.undo_url(deleted.saved.change_id))


def copy_to_host(visit: Visit) -> View:
    is_preview = not visit.text("confirmed")
    synced = visit.run(sync_skills, folder=visit.text("folder"), dry_run=is_preview)
    totals = Counter(file.outcome for file in synced.files)
    return View("dialogs/skills_copied.html", synced=synced, totals=totals, is_preview=is_preview)


ROUTES = [
    page("/skills", skills, indexed=True),
    part("/skills/new", lambda _: View("dialogs/new_skill.html"), "agent"),
    part("/skills/history", history),
    action("/skills/create", create, "agent"),
    action("/skills/delete", delete, "admin"),
    action("/skills/copy", copy_to_host),
]
