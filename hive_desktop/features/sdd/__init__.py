"""Spec-driven development: phases, checklists and gates."""
