"""The resident process's wiring and life cycle: lock, start, drain."""
