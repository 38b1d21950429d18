"""The resident's own socket: launchers hold MCP conversations on it, and commands make requests."""

import asyncio
import json
import logging
import secrets
from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import to_json

from hive_desktop import __version__
from hive_desktop.base import limits
from hive_desktop.base.errors import HiveError, TooBusy
from hive_desktop.base.problems import Problem
from hive_desktop.client.link import proof, refusal_as_json
from hive_desktop.client.starting import release_numbers
from hive_desktop.engine.vaults import Vaults
from hive_desktop.machine import handshake
from hive_desktop.resident.hooks import run_hook
from hive_desktop.resident.launches import Launches
from hive_desktop.server.http.site import ConnectedAgent
from hive_desktop.server.mcp.launcher_session import LauncherSession
from hive_desktop.server.threads import run_in_thread_pool

log = logging.getLogger(__name__)

LINE_BYTES = limits.REQUEST_BYTES + 1024
_AUTHENTICATION_TIMEOUT_S = 10


class Clients:
    def __init__(self, vaults: Vaults, answer: Callable[[Mapping[str, Any]], object]) -> None:
        self.secret = secrets.token_hex(32)
        self._vaults = vaults
        self._answer = answer
        self.launches = Launches()
        self._sessions: list[LauncherSession] = []
        self._writers: set[asyncio.StreamWriter] = set()
        self._requests_under_way = 0
        self._draining = False

    @property
    def count(self) -> int:
        return len(self._writers)

    def agents(self) -> list[ConnectedAgent]:
        """With the rights that they have now. One whose host has been disconnected is left out."""
        found = []
        for session in tuple(self._sessions):
            connection = session.connection
            connection.update_rights()
            caller, vault = connection.caller, connection.vault
            if caller.name != handshake.CLIENT_NAME and not connection.is_refused:
                root = str(vault.root) if vault else ""
                found.append(
                    ConnectedAgent(caller.name, caller.role, root, session.connected_at, caller.asks_first)
                )
        return found

    def update_vaults(self) -> None:
        """So that an idle host is listed under the vault that it has now."""
        for session in tuple(self._sessions):
            if session.connection.vault is not None:
                session.connection.update_vault()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writers.add(writer)
        try:
            if await asyncio.wait_for(self._authenticate(reader, writer), _AUTHENTICATION_TIMEOUT_S):
                while (line := await reader.readline()) and not self._draining:
                    await self._handle(json.loads(line), reader, writer)
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            log.debug("A client was dropped: %r", error)
        finally:
            self._writers.discard(writer)
            writer.close()

    async def _authenticate(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        nonce, theirs = secrets.token_hex(16), json.loads(await reader.readline())["nonce"]
        writer.write(to_json({"nonce": nonce, "proof": proof(self.secret, "resident", theirs)}) + b"\n")
        return secrets.compare_digest(
            json.loads(await reader.readline())["proof"], proof(self.secret, "client", nonce)
        )

    async def _handle(
        self, request: dict[str, Any], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        session, reply = None, dict[str, object](result=None)
        self._requests_under_way += 1
        try:
            if request["request"] == "mcp":
                session = await run_in_thread_pool(lambda: self._new_session(request))
            elif request["request"] == "hook":
                reply["result"] = await run_in_thread_pool(
                    lambda: run_hook(self._vaults, self.launches, request)
                )
            else:
                if request["request"] == "stop":
                    # Leaked on purpose: the client sees end-of-file only when this process has exited.
                    writer.get_extra_info("socket").dup().detach()
                reply["result"] = await run_in_thread_pool(lambda: self._answer(request))
        except HiveError as refusal:
            reply = refusal_as_json(refusal)
        finally:
            self._requests_under_way -= 1
        writer.write(to_json(reply, inf_nan_mode="null") + b"\n")
        if session is None:
            await writer.drain()
        else:
            await self._converse(session, reader, writer)

    async def _converse(
        self, session: LauncherSession, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._sessions.append(session)
        try:
            await writer.drain()
            if not self._draining:
                await session.serve(reader, writer)
        finally:
            self._sessions.remove(session)
            session.connection.close()
            self.launches.left(session.connection, for_good=not self._draining)
            self._vaults.changed.send()

    def _new_session(self, hello: Mapping[str, Any]) -> LauncherSession:
        if len(self._sessions) >= limits.CONNECTIONS:
            raise TooBusy(f"{limits.CONNECTIONS} hosts are connected already.", "Close some of them.")
        if release_numbers(hello["version"]) > release_numbers(__version__):
            message = f"Hive Desktop {hello['version']} is installed, but {__version__} is still running."
            self._vaults.pool.report(
                "upgrade", Problem("upgrade", "warning", message, "Quit it and start it again.")
            )
        session = LauncherSession(self._vaults, hello)
        self.launches.arrived(session.connection, hello)
        return session

    async def drain(self, timeout_s: float) -> None:
        self._draining = True
        try:
            async with asyncio.timeout(timeout_s):
                await asyncio.gather(*(session.drain() for session in self._sessions))
                while self._requests_under_way:
                    await asyncio.sleep(0.01)
                for writer in tuple(self._writers):
                    writer.close()
                while self._writers:
                    await asyncio.sleep(0.01)
        except TimeoutError:
            log.warning("Stopping with %d clients still busy after %g s", len(self._writers), timeout_s)
