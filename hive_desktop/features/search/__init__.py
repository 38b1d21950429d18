"""Searching the vault, and answering questions from it."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.search import asking, replies, searching

FEATURE = Feature(
    operations=(asking.vault_ask, searching.vault_search),
    replies=(replies.results, replies.answer),
)
