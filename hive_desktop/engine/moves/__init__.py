"""Knowing a vault again after it has been renamed, moved or copied, with nothing written into it."""
