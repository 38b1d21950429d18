"""Scratch vaults, processes and waiting, shared by the tests."""
