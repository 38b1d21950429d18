"""Passing a host's messages to the resident, and carrying on when the resident is replaced.

Each line goes out as `NUMBER MESSAGE`. The resident keys a write by the launcher and that number,
so a request that is sent again after a crash is never applied twice. We also keep what the resident
has learnt of this connection, such as the notes it has read, and hand that to its successor.
"""

import contextlib
import itertools
import json
import os
import threading
import time
from collections.abc import Callable

from hive_desktop import __version__
from hive_desktop.base import locations
from hive_desktop.base.errors import HiveError, Unavailable
from hive_desktop.client import environment
from hive_desktop.client.link import QUIT_MARKER, Link, NotRunning
from hive_desktop.client.starting import connect_or_start
from hive_desktop.launcher import messages

_SENDS_PER_REQUEST = 10  # a request that itself brings the resident down must not do so for ever
_REJOIN_WINDOW_S = 20
_REPLAY_ID = "hive-mcp-replay"


class _Request:
    def __init__(self, frame: bytes, message: dict[str, object]) -> None:
        self.frame = frame
        self.message = message
        self.sends = 0


class Relay:
    def __init__(self, to_host: Callable[[bytes], None]) -> None:
        self._to_host = to_host
        self._identity = os.urandom(12).hex()
        self._numbers = itertools.count(1)
        self._link: Link | None = None
        self._was_attached = False
        self._handshake: dict[str, object] | None = None
        self._kept: dict[str, str] = {}
        self._pending: dict[messages.RequestId, _Request] = {}
        # Two locks, since a sender can be blocked until the reader has taken a reply off the socket.
        self._sending = threading.Lock()
        self._answering = threading.RLock()

    def start(self) -> None:
        """Raises when the resident refuses this launcher's settings. Other faults wait for the first request."""
        with self._sending, contextlib.suppress(Unavailable):
            self._attach(connect_or_start())

    def from_host(self, line: bytes) -> None:
        if (message := messages.parse(line)) is None:
            if line.strip():
                request_id = messages.guess_id(line[:1000], line[-200:])
                self.refuse(request_id, None, "The message is not a JSON object in UTF-8.")
            return None
        frame = b"%d %b\n" % (next(self._numbers), line.strip())
        request_id, parameters = messages.as_id(message.get("id")), message.get("params")
        with self._sending:
            if request_id is not None and "method" in message:
                self._pending[request_id] = _Request(frame, message)
                if self._link is None:
                    return self._resume()
            elif message.get("method") == "notifications/cancelled" and isinstance(parameters, dict):
                self._pop_pending(parameters.get("requestId"))
            if self._link is not None:
                with contextlib.suppress(OSError):  # the reader notices, and resends
                    self._link.send(frame)
        return None

    def refuse(self, request_id: messages.RequestId | None, method: object, text: str) -> None:
        with self._answering:
            self._to_host(messages.failure(request_id, method, text))

    def finish(self, timeout_s: float) -> None:
        """Gives the calls still under way time to be answered."""
        deadline = time.monotonic() + timeout_s
        while self._pending and time.monotonic() < deadline:
            time.sleep(0.01)
        self._answering.acquire(timeout=timeout_s)  # the last reply may be half written

    def _pop_pending(self, given_id: object) -> _Request | None:
        request_id = messages.as_id(given_id)
        return None if request_id is None else self._pending.pop(request_id, None)

    def _attach(self, link: Link) -> None:
        try:
            link.ask(
                "mcp",
                launcher=self._identity,
                version=__version__,
                vault=environment.vault_path(),
                environment=environment.hive_variables(),
                kept=self._kept,
                folder=environment.folder(),
                pid=os.getpid(),
            )
            if self._handshake is not None:
                link.send(b"0 %b\n" % json.dumps({**self._handshake, "id": _REPLAY_ID}).encode())
                if not self._receive(link):
                    raise NotRunning
                link.send(b'0 {"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        except (HiveError, OSError) as error:
            link.close()
            raise error if isinstance(error, HiveError) else NotRunning() from None
        self._link, self._was_attached = link, True
        threading.Thread(target=self._read, args=(link,), daemon=True).start()

    def _read(self, link: Link) -> None:
        while line := self._receive(link):
            reply = messages.parse(line) or {}
            with self._answering:
                request = None if "method" in reply else self._pop_pending(reply.get("id"))
                if request and request.message["method"] == "initialize" and "result" in reply:
                    self._handshake = request.message
                self._to_host(line)
        with self._sending:
            link.close()
            self._link = None
            if self._pending:
                return self._resume()
        return self._attach_to_next_resident()

    def _receive(self, link: Link) -> bytes:
        """The next MCP message; empty once the resident has gone."""
        while (line := link.receive()).startswith(messages.KEEP):
            for key, value in json.loads(line.removeprefix(messages.KEEP)):
                self._kept.pop(key, None)
                if value is not None:
                    self._kept[key] = value
        return line

    def _resume(self) -> None:
        """Gets a resident back and sends it every unanswered request, or tells the host why not."""
        try:
            self._reconnect()
        except HiveError as error:
            for request_id in list(self._pending):
                self._fail(request_id, str(error))
            return
        for request_id, request in list(self._pending.items()):
            request.sends += 1
            if request.sends > _SENDS_PER_REQUEST:
                self._fail(
                    request_id, "Hive Desktop stopped each time it was sent this. Check the note first."
                )
            elif self._link is not None:
                with contextlib.suppress(OSError):
                    self._link.send(request.frame)

    def _reconnect(self) -> None:
        for _ in range(_SENDS_PER_REQUEST):
            # A quit from before this launcher first connected does not stop it from starting a resident.
            user_quit = self._was_attached and os.path.exists(locations.in_home(QUIT_MARKER))
            try:
                return self._attach(Link() if user_quit else connect_or_start())
            except NotRunning:
                if user_quit:
                    raise Unavailable(
                        "The user has quit Hive Desktop, so the vault is closed.",
                        "Ask them to start it again, or to restart this MCP server.",
                    ) from None
        raise NotRunning

    def _fail(self, request_id: messages.RequestId, text: str) -> None:
        with self._answering:
            if request := self._pop_pending(request_id):
                self.refuse(request_id, request.message["method"], text)

    def _attach_to_next_resident(self) -> None:
        """An idle launcher starts no resident, but connects to a new one so that its host is listed there."""
        deadline = time.monotonic() + _REJOIN_WINDOW_S
        while time.monotonic() < deadline:
            time.sleep(0.2)
            with self._sending, contextlib.suppress(HiveError):
                if self._link is None:
                    self._attach(Link())
                return
