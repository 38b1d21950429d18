"""How a resident is to run."""

import contextlib
import ipaddress
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hive_desktop.base.errors import Invalid

Kind = Literal["launcher", "serve", "tray", "shared"]
"""Who started it. Each takes over from those before it in this list."""

DEFAULT_PORT = 7437
_IDLE_EXIT_S = 300
_IDLE_CLOSE_S = 300


@dataclass(frozen=True)
class Options:
    kind: Kind
    vault: Path | None = None
    remember: bool = False
    """Whether `vault` becomes the app's default."""
    host: str = "127.0.0.1"
    port: int | None = None
    """None is HIVE_PORT or 7437, and any free port when that is taken."""
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    behind_proxy: bool = False
    public_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.tls_certificate) != bool(self.tls_key):
            raise Invalid("TLS needs both --tls-cert and --tls-key.")
        if not (is_loopback(self.host) or self.tls_certificate or self.behind_proxy):
            raise Invalid(
                f"Serving on {self.host} without TLS would send tokens and notes in the clear.",
                "Give --tls-cert and --tls-key, or --behind-proxy if a proxy in front of it does TLS.",
            )

    @property
    def wanted_port(self) -> int:
        given = os.environ.get("HIVE_PORT", "").strip() if self.port is None else str(self.port)
        if given and not (given.isdecimal() and int(given) < 65_536):
            raise Invalid(
                f"The port '{given}' is not a number from 0 to 65535.", "Correct HIVE_PORT or --port."
            )
        return int(given or DEFAULT_PORT)

    @property
    def idle_exit_s(self) -> float:
        return _seconds("HIVE_IDLE_EXIT_S", _IDLE_EXIT_S)

    @property
    def idle_close_s(self) -> float:
        return _seconds("HIVE_IDLE_CLOSE_S", _IDLE_CLOSE_S)


def _seconds(variable: str, default: float) -> float:
    given = os.environ.get(variable, "").strip()
    with contextlib.suppress(ValueError):
        if (seconds := float(given or default)) > 0:
            return seconds
    raise Invalid(f"{variable} is '{given}', which is not a number of seconds above 0.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
