"""Every feature. One that is not listed here has no tool, no route and no guard."""

from hive_desktop.calls.dispatch import Dispatcher
from hive_desktop.calls.registry import Registry
from hive_desktop.features import (
    attachments,
    briefing,
    files,
    git,
    guidance,
    health,
    history,
    imports,
    lessons,
    links,
    memory,
    properties,
    protection,
    queries,
    review,
    sdd,
    search,
    sentinel,
    tasks,
    team,
    templates,
    worker,
)

FEATURES = (
    attachments.FEATURE,
    briefing.FEATURE,
    files.FEATURE,
    git.FEATURE,
    guidance.FEATURE,
    health.FEATURE,
    history.FEATURE,
    imports.FEATURE,
    lessons.FEATURE,
    links.FEATURE,
    memory.FEATURE,
    properties.FEATURE,
    protection.FEATURE,
    queries.FEATURE,
    review.FEATURE,
    sdd.FEATURE,
    search.FEATURE,
    sentinel.FEATURE,
    tasks.FEATURE,
    team.FEATURE,
    templates.FEATURE,
    worker.FEATURE,
)

registry = Registry(FEATURES)
dispatcher = Dispatcher(registry)
