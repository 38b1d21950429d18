"""The causes by which issues are grouped, most pressing first."""

from typing import Literal, get_args

Kind = Literal[
    "conflict",
    "secret",
    "unreadable",
    "invalid_properties",
    "conflicted_copy",
    "renamed_link",
    "mistyped_link",
    "missing_attachment",
    "missing_heading",
    "missing_properties",
    "unwritten_note",
    "orphan",
    "stale",
    "date",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
URGENT: tuple[Kind, ...] = ("conflict", "secret", "unreadable", "invalid_properties")
HARMLESS: tuple[Kind, ...] = ("unwritten_note", "orphan", "stale", "date")
"""People leave these as they are on purpose, so they do not count as something to fix."""
