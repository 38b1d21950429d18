"""Which vault a folder is, and where our own files about it are."""

import re
from pathlib import Path

from hive_desktop.base import vault_records
from hive_desktop.vault.files import digest


def id_from_path(root: Path) -> str:
    """The id that a vault gets where it is first opened."""
    name = re.sub(r"[^a-z0-9]+", "-", root.name.lower()).strip("-")[:32] or "vault"
    return f"{name}-{digest(bytes(root))[:12]}"


def vault_id(root: Path) -> str:
    record = vault_records.at(root)
    return record.id if record else id_from_path(root)


def data_folder(root: Path) -> Path:
    """It is made if it is missing."""
    return vault_records.ensure_data_folder(vault_id(root))
