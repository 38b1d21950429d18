"""Which faults and proposals to notify the user of: each once, however long it lasts."""

import math
import time
from dataclasses import dataclass

from hive_desktop.desktop.overview import Overview

# A fault that flickers, as a commit that is tried again and again does, is still one fault.
_QUIET_S = 30


@dataclass(frozen=True)
class Notice:
    title: str
    message: str


class Notices:
    def __init__(self) -> None:
        self._quiet_until: dict[str, float] = {}

    def due(self, overview: Overview) -> list[Notice]:
        standing = {
            f"{vault.id} {problem.key}": Notice(
                f"{vault.name} needs attention", f"{problem.message} {problem.fix}".strip()
            )
            for vault, problem in overview.errors
        }
        # Once until the inbox has been emptied, however many follow.
        for vault in (vault for vault in overview.vaults if vault.proposals):
            standing[f"{vault.id} review"] = Notice(
                f"A change to {vault.name} waits for you",
                "An agent has proposed it. Choose Review in the tray's menu.",
            )
        if overview.handshake and not overview.handshake.works:
            standing["mcp"] = Notice("Agents cannot connect", overview.handshake.problem)
        now = time.monotonic()
        quiet = {key: min(until, now + _QUIET_S) for key, until in self._quiet_until.items() if until > now}
        self._quiet_until = quiet | dict.fromkeys(standing, math.inf)
        return [notice for key, notice in standing.items() if key not in quiet]
