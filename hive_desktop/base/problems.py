"""A standing fault that health, the tray and the window all report in the same words."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Problem:
    key: str
    """Stable while the fault lasts, so that the user is notified of it once."""
    severity: Severity
    message: str
    fix: str = ""
