"""Searching the vault, and answering questions from it."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.search import asking, filters, replies, searching

FEATURE = Feature(
    operations=(asking.vault_ask, searching.vault_search, filters.filter_values),
    replies=(replies.results, replies.answer),
)
