"""Which vault a folder is, and where our own files about it are."""

import re
from pathlib import Path

from hive_desktop.base import locations
from hive_desktop.vault.files import digest


def vault_id(root: Path) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", root.name.lower()).strip("-")[:32] or "vault"
    return f"{name}-{digest(bytes(root))[:12]}"


def data_folder(root: Path) -> Path:
    """It is made if it is missing."""
    folder = Path(locations.ensure_home(), "vaults", vault_id(root))
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
