"""One launcher's MCP conversation, over its socket."""

import asyncio
import contextlib
import json
import logging
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from hive_desktop.base import config, limits, settings
from hive_desktop.base.errors import HiveError
from hive_desktop.base.profiles import profile_from
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.vaults import Vaults
from hive_desktop.launcher import messages
from hive_desktop.server.mcp.handlers import Asker, build_server

log = logging.getLogger(__name__)

_CALLS_AT_ONCE = 16
_FINISH_CALLS_S = 20
_VAULT = "/vault"  # kept beside what the caller keeps


class LauncherSession:
    def __init__(self, vaults: Vaults, hello: Mapping[str, Any]) -> None:
        """Raises for an unknown profile or an invalid setting. A missing vault only fails the calls."""
        self._vaults = vaults
        self._launcher: str = hello["launcher"]
        kept = dict(hello.get("kept", {}))
        self._path: str = kept.pop(_VAULT, hello["vault"])
        self._values = settings.from_environment(hello["environment"])
        self.caller = Caller.from_settings("agent", profile_from(hello["environment"]), self._values)
        self._to_keep = deque[tuple[str, str | None]]()
        self.caller.keep = lambda key, value: self._to_keep.append((key, value))
        self.caller.resume(kept)
        self.connected_at = time.time()
        self.vault: OpenVault | None = None
        self._unanswered: dict[messages.RequestId, int] = {}
        self._answered = asyncio.Event()
        self._accepting = True
        with contextlib.suppress(HiveError):
            self._open_vault()

    def _open_vault(self) -> OpenVault:
        if self.vault is None or self.vault not in self._vaults.all():
            # Once found, the vault stays this connection's even if the app switches to another.
            root = (
                self.vault.root if self.vault else config.canonical(self._path or self._vaults.default_root())
            )
            self.vault = self._vaults.open_with(root, self._values, self._launcher)
            self._to_keep.append((_VAULT, str(root)))
        return self.vault

    def _asker(self, request_id: messages.RequestId | None) -> Asker:
        number = None if request_id is None else self._unanswered.get(request_id)
        return Asker(self.caller, self._open_vault, f"{self._launcher}:{number}" if number else "")

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        to_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](_CALLS_AT_ONCE)
        outgoing, from_server = anyio.create_memory_object_stream[SessionMessage](_CALLS_AT_ONCE)
        server = build_server(lambda context: self._asker(context.request_id))
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._read, reader, writer, to_server)
                tasks.start_soon(self._write, from_server, writer)
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            if self.vault is not None:
                self.vault.settings.withdraw(self._launcher)

    async def drain(self) -> None:
        """Answers the calls under way. The launcher sends any later ones again to our successor."""
        self._accepting = False
        await self._until_fewer_than(1)

    async def _until_fewer_than(self, calls: int) -> None:
        while len(self._unanswered) >= calls:
            self._answered.clear()
            await self._answered.wait()

    def _settle(self, request_id: object) -> None:
        if (known := messages.as_id(request_id)) is not None:
            self._unanswered.pop(known, None)
            self._answered.set()

    async def _read(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        to_server: MemoryObjectSendStream[SessionMessage | Exception],
    ) -> None:
        with to_server:
            try:
                await self._forward(reader, writer, to_server)
            except (OSError, ValueError, anyio.BrokenResourceError) as error:
                log.info("A launcher's connection broke: %r", error)
            # Closing the stream makes the SDK cancel its calls, whose threads would then run on untracked.
            with anyio.move_on_after(_FINISH_CALLS_S):
                await self._until_fewer_than(1)

    async def _forward(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        to_server: MemoryObjectSendStream[SessionMessage | Exception],
    ) -> None:
        while (frame := await reader.readline()).endswith(b"\n"):
            number, _, line = frame.partition(b" ")
            try:
                message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
            except ValidationError:
                request_id = messages.as_id((messages.parse(line) or {}).get("id"))
                text = "The message is not valid JSON-RPC, or not valid Unicode."
                writer.write(messages.failure(request_id, "invalid", text))
                continue
            if isinstance(message, types.JSONRPCRequest):
                is_large = len(frame) > limits.LARGE_REQUEST_BYTES
                await self._until_fewer_than(limits.LARGE_REQUESTS_IN_FLIGHT if is_large else _CALLS_AT_ONCE)
                if not self._accepting:
                    continue
                self._unanswered[message.id] = int(number)
                self._note_client(message)
            elif (
                isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled"
            ):
                self._settle((message.params or {}).get("requestId"))
            await to_server.send(SessionMessage(message))

    def _note_client(self, request: types.JSONRPCRequest) -> None:
        """So that the tray can name a host that has connected and not yet called anything."""
        if request.method in ("initialize", "server/discover", "tools/list"):
            with contextlib.suppress(LookupError, TypeError):
                given = request.params or {}
                client = given.get("clientInfo") or given["_meta"][types.CLIENT_INFO_META_KEY]
                self.caller.introduce(str(client["name"]))
                if self.vault is not None:
                    self.vault.settings.name_launcher(self._launcher, self.caller.name)
                self._vaults.changed.send()

    async def _write(
        self, from_server: MemoryObjectReceiveStream[SessionMessage], writer: asyncio.StreamWriter
    ) -> None:
        with from_server:
            async for outgoing in from_server:
                message = outgoing.message
                await self._send(writer, message.model_dump_json(by_alias=True, exclude_unset=True).encode())
                if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
                    self._settle(message.id)

    async def _send(self, writer: asyncio.StreamWriter, line: bytes) -> None:
        # Ahead of the reply, so that the host never knows what its launcher does not.
        if news := [self._to_keep.popleft() for _ in range(len(self._to_keep))]:
            line = b"%b%b\n%b" % (messages.KEEP, json.dumps(news).encode(), line)
        with contextlib.suppress(OSError):
            if not writer.is_closing():
                writer.write(line + b"\n")
                await writer.drain()
