"""One open vault: write path, indexer, watcher and reconciler."""
