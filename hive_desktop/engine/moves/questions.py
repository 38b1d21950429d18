"""What the owner is asked about a folder that may be a moved or copied vault."""

from dataclasses import dataclass
from pathlib import Path

from hive_desktop.base import vault_records
from hive_desktop.base.errors import Invalid
from hive_desktop.base.problems import Problem
from hive_desktop.base.vault_records import VaultRecord
from hive_desktop.engine.moves.handover import Answer, can_have_moved

OUTCOMES: dict[Answer, str] = {
    "moved": "is the same vault, moved, and has its settings and history",
    "copy": "is a copy, and protects the same folders as the original",
    "separate": "is a separate vault, with settings of its own",
}
"""Each follows the vault's name."""


@dataclass(frozen=True)
class Question:
    root: Path
    other: Path | None
    """Where the vault that it resembles is or was, if we know."""
    may_have_moved: bool
    keeps_agents_out: bool
    """If not, no protection depends on the answer, which only brings that vault's history and settings."""

    @property
    def answers(self) -> list[Answer]:
        is_offered = {"moved": self.may_have_moved, "copy": self.keeps_agents_out}
        return [answer for answer in OUTCOMES if is_offered.get(answer, True)]

    @property
    def text(self) -> str:
        if self.other is None:
            return f"{self.root.name} looks like a vault that Hive Desktop knew in another place."
        if self.may_have_moved:
            return f"{self.root.name} looks like the vault that was at {self.other}."
        return f"{self.root.name} looks like a copy of {self.other}, which has protected folders."


def about(record: VaultRecord) -> Question | None:
    if not (record.resembles and record.root) or record.removed:
        return None
    other = vault_records.with_id(record.resembles)
    may_have_moved = bool(other and can_have_moved(other))
    if not (may_have_moved or record.is_closed):
        return None
    return Question(record.root, other.root if other else None, may_have_moved, record.is_closed)


def problem_of(record: VaultRecord) -> Problem | None:
    if not record.is_closed or (question := about(record)) is None:
        return None
    return Problem(
        "vault-undecided",
        "error",
        f"{question.text} Agents are kept out of it until you say what it is.",
        "Answer under Vaults in Settings, or run `hive-desktop vaults list` in a terminal.",
        local=True,
    )


def as_answer(word: str) -> Answer:
    for answer in OUTCOMES:
        if answer == word:
            return answer
    raise Invalid(f"'{word[:80]}' is not an answer.", f"Choose one of {', '.join(OUTCOMES)}.")
