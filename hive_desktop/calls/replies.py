"""Turning a result into a reply, and the phrases that replies share."""

import functools
import json
from collections.abc import Mapping
from typing import Any, get_args

from pydantic_core import to_jsonable_python

from hive_desktop.base import limits
from hive_desktop.calls.call import Saved
from hive_desktop.calls.dispatch import AlreadyApplied
from hive_desktop.calls.operation import import_modules_of


@functools.singledispatch
def render(result: Any) -> str:
    return json.dumps(to_jsonable_python(result), ensure_ascii=False)


@functools.cache
def _load_renderers() -> None:
    import_modules_of("hive_desktop.features")


def is_text(result_type: Any) -> bool:
    """Whether results of this type, or of some type in this union, are Markdown rather than JSON."""
    _load_renderers()
    options = [option for option in get_args(result_type) or [result_type] if isinstance(option, type)]
    return any(render.dispatch(option) is not render.dispatch(object) for option in options)


def reply_text(result: object) -> str:
    """Tools page their own results. This cap is the last line of defence for an agent's context."""
    _load_renderers()
    text = render(result)
    if len(text) <= limits.REPLY_CHARS or not is_text(type(result)):
        return text
    end = text.rfind("\n", limits.REPLY_CHARS // 2, limits.REPLY_CHARS - 200)
    end = end if end > 0 else limits.REPLY_CHARS - 200
    return text[:end] + truncated(text.count("\n", end) or 1, "Narrow the request, or page with offset.")


def truncated(lines: int, how_to_go_on: str) -> str:
    return f"\n\n[... truncated, {lines} more lines]\n{how_to_go_on}"


def metadata(properties: Mapping[str, object]) -> str:
    def shown(key: str) -> str:
        value = properties.get(key)
        return "" if value is None else " ".join(str(value).split())[:200]

    tags = properties.get("tags")
    listed = ", ".join(map(str, tags))[:500] if isinstance(tags, list | tuple) else shown("tags")
    return f"type={shown('type')}, status={shown('status')}, tags=[{listed or 'none'}], created={shown('created')}"


def saved_reply(headline: str, saved: Saved) -> str:
    """The headline, any warnings, and last the commit's status in parentheses."""
    status = saved.commit.note if saved.change_id else "it already read that way, so nothing changed"
    warnings = "".join(f" Warning: {warning}" for warning in saved.warnings)
    return f"{headline}.{warnings} ({status})"


@render.register
def _already_applied(result: AlreadyApplied) -> str:
    done = result.subject.removeprefix("vault: ")
    return saved_reply(f"Applied once, just before the server restarted: {done}", result.saved)
