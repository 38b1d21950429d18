"""A project's SDD history: a note for each phase change and each checkpoint, so that two machines never clash."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from hive_desktop.formats import records, related
from hive_desktop.formats.checklists import PHASES, REQUIRED, Phase
from hive_desktop.notes.frontmatter import Frontmatter

Verdict = Literal["pass", "fail", "partial", "skip"]

GATES: dict[Phase, Phase] = {"apply": "verify", "verify": "archive"}
PASS_MARK = 70

_KIND = "sdd"
_OWN_PATH = re.compile(rf"(?:^|/){records.FOLDER}/{_KIND}/", re.IGNORECASE)


@dataclass(frozen=True)
class Step:
    id: str
    project: str
    phase: Phase
    created_at: str
    number: int
    """One more than the project's step before it, so that a wrong clock cannot reorder them."""
    author: str = ""
    team: str = ""


@dataclass(frozen=True)
class Finding:
    rule: str
    status: str
    notes: str = ""


@dataclass(frozen=True)
class Checkpoint(Step):
    cycle: str = ""
    """The id of the step that began the phase being judged; blank if the project was in another phase."""
    status: str = "partial"
    score: int = 0
    findings: list[Finding] = field(default_factory=list)
    language: str = ""
    session_id: str = ""
    notes: str = ""

    def shortfall(self) -> str:
        """Why it does not pass; blank when it does."""
        failed = sorted({name for finding in self.findings for name in _failed_criteria(finding)})
        reasons = [
            f"its status is {self.status}" if self.status != "pass" else "",
            f"its score of {self.score} is under {PASS_MARK}" if self.score < PASS_MARK else "",
            f"it fails the required {', '.join(failed)}" if failed else "",
        ]
        return " and ".join(filter(None, reasons))


def is_own_path(path: str) -> bool:
    """Only notes here count, and only the SDD tools may write here."""
    return _OWN_PATH.search(path) is not None


def only_way_in(phase: Phase) -> Phase | None:
    """From `verify` on, a phase is reached only from the one before it."""
    position = PHASES.index(phase)
    return PHASES[position - 1] if position > PHASES.index("apply") else None


def path_for(folder: str, step: Step) -> str:
    what = "checkpoint" if isinstance(step, Checkpoint) else "phase"
    return records.path_for(folder, _KIND, step.created_at, f"{step.number:03} {what} {step.phase}", step.id)


def render(step: Step, links: Sequence[str] = ()) -> bytes:
    properties: dict[str, object] = {
        "id": step.id,
        "type": "sdd-phase",
        "status": "completed",
        "project": step.project,
        "phase": step.phase,
        "step": step.number,
        "created": step.created_at,
        "author": step.author,
        "team": step.team,
        related.PROPERTY: list(links),
    }
    if not isinstance(step, Checkpoint):
        return records.render(properties, f"SDD phase: {step.phase}", "")
    properties |= {
        "type": "sdd-checkpoint",
        "cycle": step.cycle,
        "result": step.status,
        "score": step.score,
        "language": step.language,
        "session": step.session_id,
        "findings": [asdict(finding) for finding in step.findings],
    }
    return records.render(properties, f"QA checkpoint: {step.phase}", step.notes)


def read(path: str, block: Frontmatter) -> Step | None:
    properties = block.properties
    phase = next((phase for phase in PHASES if phase == properties.get("phase")), None)
    kind = properties.get("type")
    if phase is None or kind not in ("sdd-phase", "sdd-checkpoint") or not is_own_path(path):
        return None
    step = Step(
        id=records.text(properties, "id"),
        project=records.project_of(path, records.text(properties, "project"))[1],
        phase=phase,
        created_at=records.read_stamp(properties.get("created")),
        number=_int_or_zero(properties.get("step")),
        author=records.text(properties, "author"),
        team=records.text(properties, "team"),
    )
    if kind == "sdd-phase":
        return step
    return Checkpoint(
        **asdict(step),
        cycle=records.text(properties, "cycle"),
        status=records.text(properties, "result"),
        score=_int_or_zero(properties.get("score")),
        findings=read_findings(properties.get("findings")),
        language=records.text(properties, "language"),
        session_id=records.text(properties, "session"),
        notes=records.untitled(block.body, path)[1],
    )


def read_findings(listed: object) -> list[Finding]:
    return [
        Finding(*(records.text(finding, key) for key in ("rule", "status", "notes")))
        for finding in (listed if isinstance(listed, list) else ())
        if isinstance(finding, dict)
    ]


def _int_or_zero(value: object) -> int:
    return value if isinstance(value, int) else 0


def _failed_criteria(finding: Finding) -> list[str]:
    """A finding may name its criterion by id or by rule, in any spelling and under any language."""
    if not finding.status.lower().startswith("fail"):
        return []
    named = _alphanumeric(finding.rule)
    return [
        each.id for each in REQUIRED if _alphanumeric(each.id) in named or _alphanumeric(each.rule) in named
    ]


def _alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
