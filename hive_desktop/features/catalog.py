"""Every feature. One that is not listed here has no tool, no route and no guard."""

from hive_desktop.calls.dispatch import Dispatcher
from hive_desktop.calls.registry import Registry
from hive_desktop.features import (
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
    sdd,
    search,
    sentinel,
    team,
    worker,
)

FEATURES = (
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
    sdd.FEATURE,
    search.FEATURE,
    sentinel.FEATURE,
    team.FEATURE,
    worker.FEATURE,
)

registry = Registry(FEATURES)
dispatcher = Dispatcher(registry)
