"""The names under which changes are recorded and shown."""

OWNERS_INTERFACES = ("window", "cli", "tray")
"""What a person's own clicks and commands are journalled as."""


def author_name(actor: str, member: str) -> str:
    return f"{member} ({actor})" if member else actor
