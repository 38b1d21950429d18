"""Capturing lessons, and finding them again."""
