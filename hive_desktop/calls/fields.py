"""Arguments that are stored as agents' memory or sent to a model: their limits, and the privacy filter."""

from typing import Annotated, Any

from pydantic import AfterValidator

from hive_desktop.base import limits
from hive_desktop.base.errors import Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Args, Input
from hive_desktop.privacy.redaction import redact

SECRET_PROJECT = "The project's name looks like a secret, so it cannot name a folder."


def _at_most(limit: int) -> AfterValidator:
    """Unlike max_length, this adds nothing to the schemas that every conversation pays for."""

    def check(value: str | list[str]) -> str | list[str]:
        if len(value) > limit:
            raise ValueError(f"the limit is {limit:,} {'characters' if isinstance(value, str) else 'items'}")
        if "\0" in value:
            raise ValueError("a note cannot hold a NUL character")
        return value

    return AfterValidator(check)


Text = Annotated[str, _at_most(limits.MEMORY_TEXT_CHARS)]
Title = Annotated[str, _at_most(limits.MEMORY_TITLE_CHARS)]
Short = Annotated[str, _at_most(limits.MEMORY_FIELD_CHARS)]
Tags = Annotated[list[Annotated[str, _at_most(limits.MEMORY_TAG_CHARS)]], _at_most(limits.MEMORY_TAGS)]


def redacted(call: Call, args: Args) -> Args:
    """The arguments with every text in them, however deep, put through the privacy filter."""
    cleaned: Args = _redacted(args, call.settings.private_patterns)
    if getattr(cleaned, "project", "") != getattr(args, "project", ""):
        raise Invalid(SECRET_PROJECT)
    return cleaned


def _redacted(value: Any, keywords: tuple[str, ...]) -> Any:
    if isinstance(value, Input):
        return value.model_copy(update={name: _redacted(inner, keywords) for name, inner in value})
    if isinstance(value, list):
        return [_redacted(item, keywords) for item in value]
    return redact(value, keywords) if isinstance(value, str) and value else value
