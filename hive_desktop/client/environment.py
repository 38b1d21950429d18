"""What a process's environment says about its vault and settings."""

import os
from collections.abc import Mapping


def named_vault(variables: Mapping[str, str]) -> str:
    """As it is written. Blank when none is named."""
    return variables.get("HIVE_VAULT_PATH") or variables.get("VAULT_PATH", "")


def vault_path() -> str:
    """Absolute, since the resident has another working folder. Blank when none is named."""
    named = named_vault(os.environ)
    return os.path.abspath(os.path.expanduser(named)) if named else ""


def folder() -> str:
    """Where the host is working. Blank if that has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def hive_variables() -> dict[str, str]:
    others = ("KORVA_MCP_PROFILE", "OPENROUTER_API_KEY")
    return {name: value for name, value in os.environ.items() if name.startswith("HIVE_") or name in others}
