"""Keeping git up with a vault: the commit queue, the backlog, obsidian-git and sync."""
