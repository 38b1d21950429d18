"""Searching the vault, and answering questions from it."""
