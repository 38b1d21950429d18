"""The two sockets that the resident listens on."""

import contextlib
import os
import socket
import sys

from hive_desktop.base import limits, locations
from hive_desktop.base.errors import Unavailable
from hive_desktop.resident.options import Options


def listen_for_http(options: Options) -> socket.socket:
    """Moves to a free port when ours is taken, unless the port was given or the server is shared."""
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    may_move = options.kind != "shared" and options.port is None
    for port in (options.wanted_port, 0) if may_move else (options.wanted_port,):
        try:
            listener = socket.create_server((options.host, port), family=family, backlog=limits.CONNECTIONS)
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        else:
            # Inherited by each connection. asyncio sets it only on listeners that it made itself.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise Unavailable(f"Cannot listen on {options.host} port {options.wanted_port}: {reason}.")


def listen_for_clients() -> tuple[socket.socket, str | int]:
    """A Unix socket and its path. On Windows, or where HIVE_HOME is too long for one, a loopback port."""
    if sys.platform != "win32":
        path = locations.in_home("resident.sock")
        with contextlib.suppress(OSError), contextlib.ExitStack() as on_failure:
            listener = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            if os.path.lexists(path):
                os.unlink(path)
            listener.bind(path)
            os.chmod(path, 0o600)
            listener.listen(limits.CONNECTIONS)
            on_failure.pop_all()
            return listener, path
    listener = socket.create_server(("127.0.0.1", 0), backlog=limits.CONNECTIONS)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, listener.getsockname()[1]
