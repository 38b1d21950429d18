"""The MCP hosts that we can set up, and where each keeps its user-wide servers and hooks."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hive_desktop.base.errors import NotFound
from hive_desktop.machine.folders import app_settings, from_variable


@dataclass(frozen=True)
class HookDialect:
    """Where a host keeps its hooks, and how they differ from those of the others."""

    locate: Callable[[], Path]
    switch: tuple[str, ...]
    """The setting that turns all of its hooks off."""
    off: bool = False
    """That setting's value when they are off."""
    client_name: str = ""
    """The host's whole name for itself in MCP, under which its hooks act too."""
    servers_inherit_variables: bool = True
    """Whether its MCP servers get its environment, as its hooks do."""
    compaction_event: str = "PreCompact"
    compaction_matcher: str = ""
    ticks_per_second: int = 1
    """The unit of its timeouts."""
    takes_arguments: bool = False
    """Whether it can start a hook without a shell."""
    wants_approval: bool = False
    """Whether it skips a hook until the user has approved that very command."""


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    locate: Callable[[str], Path]
    """The config file on a platform."""
    servers_key: str = "mcpServers"
    names_transport: bool = False
    """Whether an entry says `"type": "stdio"`."""
    client_names: tuple[str, ...] = ()
    """How its name for itself in MCP begins, where that is not `name`."""
    hooks: HookDialect | None = None

    @property
    def config(self) -> Path:
        return self.locate(sys.platform)

    @property
    def installed(self) -> bool:
        """A host makes its config file, or a folder of its own for it, when it first runs."""
        config = self.config
        return config.exists() or (config.parent != Path.home() and config.parent.is_dir())


def _claude_desktop(platform: str) -> Path:
    folder = app_settings(platform) / "Claude"
    if platform == "win32":
        # The MSIX build reads a private copy of AppData once it has made one.
        packages = from_variable("LOCALAPPDATA", Path.home() / "AppData" / "Local") / "Packages"
        folder = next(iter(packages.glob("Claude_*/LocalCache/Roaming/Claude")), folder)
    return folder / "claude_desktop_config.json"


def _windsurf(platform: str) -> Path:
    # Releases under the name Devin Desktop have a file of their own, in ~/.config even on macOS.
    settings = app_settings(platform) if platform == "win32" else Path.home() / ".config"
    renamed = settings / "devin" / "mcp_config.json"
    return renamed if renamed.exists() else Path.home() / ".codeium" / "windsurf" / "mcp_config.json"


def _gemini() -> Path:
    return from_variable("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"


def _codex_home() -> Path:
    return from_variable("CODEX_HOME", Path.home() / ".codex")


HOSTS = (
    Host("claude-desktop", "Claude Desktop", _claude_desktop, client_names=("claude-ai",)),
    Host(
        "claude-code",
        "Claude Code",
        lambda _: from_variable("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
        names_transport=True,
        hooks=HookDialect(
            lambda: from_variable("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json",
            switch=("disableAllHooks",),
            off=True,
            client_name="claude-code",
            takes_arguments=True,
        ),
    ),
    Host("cursor", "Cursor", lambda _: Path.home() / ".cursor" / "mcp.json", names_transport=True),
    Host(
        "vscode",
        "VS Code",
        lambda platform: app_settings(platform) / "Code" / "User" / "mcp.json",
        servers_key="servers",
        names_transport=True,
        client_names=("visual studio code",),
    ),
    Host("windsurf", "Windsurf", _windsurf),
    Host(
        "gemini",
        "Gemini CLI",
        lambda _: _gemini(),
        hooks=HookDialect(
            _gemini,
            switch=("hooksConfig", "enabled"),
            client_name="gemini-cli-mcp-client",
            compaction_event="PreCompress",
            # Its "auto" fires before every request to the model, whether or not anything is compressed.
            compaction_matcher="manual",
            ticks_per_second=1000,
        ),
    ),
    Host(
        "codex",
        "Codex",
        lambda _: _codex_home() / "config.toml",
        servers_key="mcp_servers",
        hooks=HookDialect(
            lambda: _codex_home() / "hooks.json",
            switch=("features", "hooks"),
            client_name="codex-mcp-client",
            servers_inherit_variables=False,
            wants_approval=True,
        ),
    ),
)


def find_host(name: str) -> Host:
    for host in HOSTS:
        if host.name == name:
            return host
    names = ", ".join(host.name for host in HOSTS)
    raise NotFound(f"There is no MCP host named {name!r}.", f"Choose one of {names}.")


def host_called(client_name: str) -> Host | None:
    """The host that introduces itself by this name, if we know it."""
    name = client_name.lower()
    return next((host for host in HOSTS if name.startswith((host.name, *host.client_names))), None)
