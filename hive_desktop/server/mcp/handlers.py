"""The operations as an MCP server, whatever the transport."""

import contextlib
import threading
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from hive_desktop import __version__
from hive_desktop.attachments.contents import Image
from hive_desktop.base.errors import HiveError, NotFound
from hive_desktop.base.profiles import TOOL_SETS
from hive_desktop.calls.caller import Caller
from hive_desktop.calls.operation import AnyOperation
from hive_desktop.calls.replies import NOTICE_LINE
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.features.catalog import dispatcher, registry
from hive_desktop.machine.workplace import Workplace, elsewhere
from hive_desktop.server.mcp import resources, roots, tools
from hive_desktop.server.mcp.instructions import instructions
from hive_desktop.server.mcp.prompts import PROMPTS, prompt_text
from hive_desktop.server.threads import run_in_thread_pool

Context = ServerRequestContext[Any, Any]


@dataclass(frozen=True)
class Requester:
    """Who sent one MCP request, and to which vault."""

    caller: Caller
    using_vault: Callable[[], contextlib.AbstractContextManager[OpenVault]]
    """Entered off the event loop, as it may have to open the vault."""
    retry_key: str = ""
    """The same each time that a launcher resends the request, so that a write is applied once."""
    turn: contextlib.AbstractAsyncContextManager[object] = field(default_factory=contextlib.nullcontext)
    """Entered around each operation, to limit how many of one connection's run at once."""
    workplace: Callable[[str], Workplace] = elsewhere
    """What to make of a folder that the host names."""


async def _run_operation(
    requester: Requester,
    found: AnyOperation,
    arguments: Mapping[str, object],
    notify: Callable[[list[str]], object] | None = None,
) -> tuple[str, Image | None]:
    cancelled, image = threading.Event(), None

    def present(result: object) -> str:
        nonlocal image
        image = registry.reply_image(result)
        return registry.reply_text(result)

    def run() -> str:
        caller, key = requester.caller, requester.retry_key
        with requester.using_vault() as vault:
            return dispatcher.dispatch(
                vault, caller, found, arguments, present, key, cancelled=cancelled, notify=notify
            )

    try:
        async with requester.turn:
            text = await run_in_thread_pool(run)
        return text, image
    finally:
        cancelled.set()  # A cancellation ends the wait above, and not the thread.


def _text_content(text: str) -> types.TextContent:
    # A file name that is not UTF-8 holds lone surrogates, which the SDK cannot serialise.
    return types.TextContent(text=text.encode(errors="backslashreplace").decode())


def build_server(
    identify: Callable[[Context], Requester], tool_sets: Collection[str] = TOOL_SETS
) -> Server[Any]:
    """`tool_sets` shorten the list, and are no permission: a tool that is not listed can still be called."""

    def requester_of(context: Context) -> Requester:
        requester = identify(context)
        if client := context.session.client_params:
            requester.caller.introduce(client.client_info.name)
        return requester

    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        caller = requester_of(context).caller
        return types.ListToolsResult(tools=tools.listed(caller.role, tool_sets, caller.name))

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        requester, name, notices = requester_of(context), call.name, list[str]()
        if question := await roots.update(context, call, requester.caller, requester.workplace):
            return question
        try:
            if not (found := registry.operations.get(name)) or not found.tool:
                raise NotFound(
                    f"There is no tool called '{name[:80]}'.", "tools/list has the ones there are."
                )
            text, image = await _run_operation(requester, found, call.arguments or {}, notices.extend)
        except HiveError as refusal:
            return types.CallToolResult(
                content=[_text_content(" ".join([str(refusal), *notices]))], is_error=True
            )
        notice = f"{NOTICE_LINE} {' '.join(notices)}" if notices else ""
        is_text = registry.is_text(found.result_type)
        # Above a note's text, where it is not taken for part of that. JSON must stay JSON.
        content = _text_content(f"{notice}\n\n{text}" if notice and is_text else text)
        result = types.CallToolResult(content=[content], is_error=False)
        if notice and not is_text:
            result.content.append(_text_content(notice))
        if image:
            result.content.append(types.ImageContent(data=image.base64, mime_type=image.media_type))
        if tools.as_listed(name, tool_sets, requester.caller.name if image else "").output_schema:
            result.structured_content = {"result": content.text}
        return result

    async def read_resource(
        context: Context, read: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            text, _ = await _run_operation(requester_of(context), *resources.call_for(read.uri))
        except NotFound as miss:
            if not read.uri.startswith("hive://projects/"):
                raise MCPError(types.INVALID_PARAMS, str(miss)) from None
            text = str(miss)  # hive-vault's clients expect a missing section as ordinary content
        except HiveError as refusal:
            raise MCPError(types.INVALID_PARAMS, str(refusal)) from None
        contents = types.TextResourceContents(uri=read.uri, mime_type="text/plain", text=text)
        return types.ReadResourceResult(contents=[contents])

    server: Server[Any] = Server(
        "Hive",
        version=__version__,
        title="Hive Desktop",
        instructions=instructions(tool_sets),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=read_resource,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
    )
    server.middleware.clear()  # by default it makes a tracing span of every message, and we export none
    return server


async def _list_resources(_context: Context, _: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(
        resources=[
            types.Resource(
                uri=uri, name=uri.removeprefix("hive://"), description=about, mime_type="text/plain"
            )
            for uri, (_, about) in resources.FIXED.items()
        ]
    )


async def _list_resource_templates(_context: Context, _: object) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(
        resource_templates=[
            types.ResourceTemplate(
                uri_template=resources.section_template(section),
                name=section,
                description=f"The start of a project's {section}",
                mime_type="text/plain",
            )
            for section in resources.SECTIONS
        ]
    )


async def _list_prompts(_context: Context, _: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(
        prompts=[
            types.Prompt(
                name=name,
                description=prompt.description,
                arguments=[
                    types.PromptArgument(name=argument, description=about, required=True)
                    for argument, about in prompt.arguments.items()
                ],
            )
            for name, prompt in PROMPTS.items()
        ]
    )


async def _get_prompt(_context: Context, wanted: types.GetPromptRequestParams) -> types.GetPromptResult:
    try:
        text = prompt_text(wanted.name, wanted.arguments or {})
    except HiveError as refusal:
        raise MCPError(types.INVALID_PARAMS, str(refusal)) from None
    return types.GetPromptResult(
        messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))]
    )
