"""Tags and aliases, in each form that people write them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from hive_desktop.notes.links import without_wikilinks
from hive_desktop.text.folding import fold

# Anything but spaces and punctuation. The joiners U+200C and U+200D belong to Persian words and to emoji.
_TAG_TEXT = (
    r"""[^\s\x00-\x1f!"#$%&'()*+,.:;<=>?@\[\\\]^`{|}~«»،؛؟"""
    r"\u2000-\u200b\u200e-\u206f\u2e00-\u2e7f、。「」『』！（），：；？]+"
)
_INLINE_TAG = re.compile(rf"#(?<!\S#)({_TAG_TEXT})")
_TAG_SEPARATOR = re.compile(r"[,\s]+")


def read_tags(properties: Mapping[str, object], prose: str) -> tuple[str, ...]:
    """Without `#`, as first spelled: those in the properties, then those in the text."""
    tags = [tag.lstrip("#") for tag in _values(properties, ("tags", "tag"), _TAG_SEPARATOR)]
    if _INLINE_TAG.search(prose):
        tags += (tag for tag in _INLINE_TAG.findall(without_wikilinks(prose)) if not tag.isdigit())
    return _distinct(tags)


def read_aliases(properties: Mapping[str, object]) -> tuple[str, ...]:
    return _distinct(_values(properties, ("aliases", "alias"), re.compile(",")))


def _values(
    properties: Mapping[str, object], keys: tuple[str, ...], separator: re.Pattern[str]
) -> Iterator[str]:
    for key, value in properties.items():
        if key.lower() in keys:
            items = separator.split(value) if isinstance(value, str) else value
            for item in items if isinstance(items, list) else [items]:
                if isinstance(item, str | int | float):
                    yield str(item).strip()


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(fold(name), name)
    return tuple(first.values())
