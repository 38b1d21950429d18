"""Committing on request, the uncommitted backlog, and sync."""
