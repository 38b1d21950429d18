"""Agents' memory: observations, sessions and conventions."""
