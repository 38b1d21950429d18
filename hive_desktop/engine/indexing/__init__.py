"""Keeping a vault's index current: the indexer, the watcher and the embedder."""
