"""Finding notes: by text, by pattern and by relevance."""
