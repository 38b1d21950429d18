"""The parts of a health reply that describe the server rather than the notes."""

import contextlib
import platform
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from hive_desktop import __version__
from hive_desktop.calls.call import Call
from hive_desktop.engine.commits.status import NextCommit
from hive_desktop.llm.endpoints import worker_endpoint
from hive_desktop.state.spend import MonthSpend
from hive_desktop.state.usage import TOKENS_PER_LINE, UsageTotal

_DAY_S = 86_400


@dataclass(frozen=True)
class Server:
    version: str
    python: str
    vault_path: str
    """Only its name for a team member, who is on another machine."""
    backends: dict[str, bool]
    """Which are configured. None is contacted, and no key is ever shown."""
    started_at: str


@dataclass(frozen=True)
class Commits:
    git_repo: bool
    next_commit: NextCommit
    obsidian_git_present: bool
    obsidian_git_interval_min: float


@dataclass(frozen=True)
class Usage:
    days: int
    calls: int
    reply_lines: int
    tokens_served: int
    tokens_saved: int
    by_tool: list[UsageTotal]
    by_project: list[UsageTotal]


@dataclass(frozen=True)
class Runtime:
    uptime_s: float
    tools: list[str]
    wal_size_bytes: int
    queue_depth: int
    last_flush_age_s: float | None
    tick_s: float
    uncommitted: int | None
    """None when git could not answer, which is not the same as 0."""
    oldest_uncommitted_age_s: float | None
    spend: MonthSpend
    spend_cap_usd: float


def server(call: Call) -> Server:
    worker = worker_endpoint(call.settings)
    backends = {
        "worker": worker is not None,
        "ollama": bool(call.settings.ollama_endpoint or call.settings.ollama_model),
        "openrouter": worker is not None and worker.is_openrouter,
    }
    started_at = datetime.fromtimestamp(call.info.opened_at, UTC).isoformat(timespec="seconds")
    vault_path = call.info.name if call.caller.member else str(call.info.root)
    return Server(__version__, platform.python_version(), vault_path, backends, started_at)


def commits(call: Call) -> Commits:
    status = call.git.status()
    return Commits(
        status.git_repo, status.next_commit, status.obsidian_git_present, status.obsidian_git_interval_min
    )


def usage(call: Call, days: int) -> Usage:
    since = time.time() - days * _DAY_S
    by_project, by_tool = call.usage.totals("project", since), call.usage.totals("tool", since)
    lines = sum(total.reply_lines for total in by_tool)
    saved = sum(total.saved_lines for total in by_tool)
    calls = sum(total.calls for total in by_tool)
    return Usage(days, calls, lines, lines * TOKENS_PER_LINE, saved * TOKENS_PER_LINE, by_tool, by_project)


def runtime(call: Call) -> Runtime:
    waiting, status, now = call.git.uncommitted_since(), call.git.status(), time.time()
    wal_size = 0
    for log in call.info.data_folder.glob("*.db-wal"):
        with contextlib.suppress(OSError):  # SQLite removes it when it closes the database
            wal_size += log.stat().st_size
    return Runtime(
        uptime_s=max(0.0, now - call.info.opened_at),
        tools=call.tool_names(),
        wal_size_bytes=wal_size,
        queue_depth=status.depth,
        last_flush_age_s=status.last_flush_age_s,
        tick_s=status.tick_s,
        uncommitted=None if waiting is None else len(waiting),
        oldest_uncommitted_age_s=max(0.0, now - min(waiting)) if waiting else None,
        spend=call.spend.month(),
        spend_cap_usd=call.settings.worker_budget_usd,
    )
