"""Asking a host for its roots, the folders that it is working in."""

import logging
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.shared.message import ServerMessageMetadata
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from hive_desktop.calls.caller import Caller
from hive_desktop.machine.workplace import Workplace
from hive_desktop.server.threads import run_in_thread_pool

log = logging.getLogger(__name__)

_TOOLS_WITH_A_DEFAULT_PROJECT = (
    "capture_lesson",
    "session_briefing",
    "vault_bulk_save",
    "vault_context",
    "vault_save",
    "vault_session_end",
    "vault_session_start",
    "vault_summary",
    "vault_timeline",
)
_KEY = "roots"
_TIMEOUT_S = 2
_MOST_ROOTS = 20


async def update(
    context: ServerRequestContext[Any, Any],
    call: types.CallToolRequestParams,
    caller: Caller,
    workplace: Callable[[str], Workplace],
) -> types.InputRequiredResult | None:
    """Asks at each call that depends on them, so they are never stale.

    Since 2026-07-28, a server asks by answering the call with what it needs, and the host calls again.
    """
    declared = context.session.client_capabilities
    is_needed = call.name in _TOOLS_WITH_A_DEFAULT_PROJECT and not (call.arguments or {}).get("project")
    if not (is_needed and declared and declared.roots is not None):
        return None
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        answer: object = await _ask(context)
    elif call.request_state or call.input_responses:
        answer = (call.input_responses or {}).get(_KEY)
    else:
        return types.InputRequiredResult(input_requests={_KEY: types.ListRootsRequest()})
    if isinstance(answer, types.ListRootsResult):
        addresses = (urlsplit(str(root.uri)) for root in answer.roots[:_MOST_ROOTS])
        # VS Code escapes the colon of a Windows drive, which url2pathname then does not see.
        folders = [url2pathname(address.path.replace("%3A", ":")) for address in addresses]
        caller.roots = await run_in_thread_pool(lambda: tuple(map(workplace, folders)))
    return None


async def _ask(context: ServerRequestContext[Any, Any]) -> types.ListRootsResult | None:
    session = context.session
    # Over HTTP with JSON replies, only the connection's own stream can carry a request.
    related = (
        ServerMessageMetadata(related_request_id=context.request_id) if session.can_send_request else None
    )
    try:
        return await session.send_request(
            types.ListRootsRequest(), types.ListRootsResult, _TIMEOUT_S, related
        )
    except (MCPError, ValidationError) as error:
        log.debug("A host did not give its roots: %r", error)
        return None
