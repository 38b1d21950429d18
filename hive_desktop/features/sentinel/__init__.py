"""Sentinel: the vault's own rules for what is written in it."""
