"""Handing tasks to the worker, the user's own cheaper model."""
