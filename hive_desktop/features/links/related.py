"""Notes that are near in meaning to a note, and could be linked with it."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from hive_desktop.base.errors import HiveError
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.features.templates.finding import template_folders
from hive_desktop.vault.paths import is_within

_MOST = 5


@dataclass(frozen=True)
class Related:
    path: str
    similarity: float
    """The cosine, as the embedding model has it."""


def related(call: Call, index: VisibleIndex, path: str, linked: set[str | None]) -> list[Related]:
    """Without templates, each of which is near to every note that was made from it."""
    templates: list[str] = []
    with suppress(HiveError):
        templates = [folder.path for folder in template_folders(call)]
    found = (
        Related(other, round(cosine, 2))
        for other, cosine in index.related(path)
        if other not in linked and not any(is_within(other, folder) for folder in templates)
    )
    return list(islice(found, _MOST))
