"""Errors, limits, settings, locations and OS primitives that every layer shares."""
