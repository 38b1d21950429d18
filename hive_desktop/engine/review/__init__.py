"""Holding agents' writes for review, and what a proposal comes to in the vault as it is now."""
