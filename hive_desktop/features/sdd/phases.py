"""Spec-driven development: each project's phase, and the gates that only a passing checkpoint opens."""

from dataclasses import dataclass, field, replace

from pydantic import Field
from typing_extensions import TypedDict

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import Short, Text, Title, redacted
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.memory import store
from hive_desktop.features.memory.store import Home, ProjectInput
from hive_desktop.features.sdd.guard import only_sdd_tools_write_steps
from hive_desktop.formats import checklists, records, sdd
from hive_desktop.formats.checklists import PHASES, Criterion, Phase
from hive_desktop.formats.sdd import GATES, Checkpoint, Finding, Step, Verdict
from hive_desktop.index.projections.observations import Observations, Selection
from hive_desktop.notes import frontmatter
from hive_desktop.text.nearest import did_you_mean, nearest

_LANGUAGES = ("python", "go", "typescript", "react")


@dataclass(frozen=True)
class PhaseState:
    phase: Phase
    entered: Step | None
    """None until the project first moves."""
    checkpoint: Checkpoint | None
    """The newest made since then, for this phase."""
    next_number: int

    @property
    def obstacle(self) -> str:
        """Why the gate out of this phase is shut; blank when it is open."""
        if self.checkpoint is None:
            return f"no checkpoint has been recorded since the project entered {self.phase}"
        shortfall = self.checkpoint.shortfall()
        return shortfall and f"the newest checkpoint does not pass, because {shortfall}"


def phase_state(known: Observations, folder: str) -> PhaseState:
    steps = known.sdd_steps(Selection(folder=folder))
    entered = next((step for step in reversed(steps) if not isinstance(step, Checkpoint)), None)
    checkpoints = [
        step
        for step in steps
        if isinstance(step, Checkpoint)
        and entered
        and (step.cycle, step.phase) == (entered.id, entered.phase)
    ]
    phase = entered.phase if entered else PHASES[0]
    return PhaseState(
        phase, entered, checkpoints[-1] if checkpoints else None, steps[-1].number + 1 if steps else 1
    )


class PhaseInput(ProjectInput):
    phase: Phase | None = None
    """Omit to read"""


@dataclass(frozen=True)
class ProjectPhase:
    project: str
    phase: Phase
    updated_at: str
    gate: str
    """`open`, or why it is shut; blank in a phase that has no gate."""
    all_phases: tuple[Phase, ...] = PHASES
    gated_phases: tuple[Phase, ...] = tuple(GATES)
    notices: list[str] = field(default_factory=list)


@operation(writes=True)
def vault_sdd_phase(call: Call, args: PhaseInput) -> ProjectPhase:
    """Read or set a project's SDD phase. Going on from apply or verify needs a passing vault_qa_checkpoint."""
    home = _named_home(call, redacted(call, args).project)
    notices = store.missing_project(call, args.project)
    if args.phase is not None:
        with store.locked(call) as known:
            now = phase_state(known, home.folder)
            if args.phase != now.phase:
                _require_way_to(args.phase, now)
                step = Step(
                    records.new_id(),
                    home.name,
                    args.phase,
                    records.now(),
                    now.next_number,
                    *call.caller.signature(),
                )
                notices = store.near_miss(call, args.project)
                _record(call, home, step, f"vault: sdd {home.name} {now.phase} → {args.phase}")
    return replace(_described(call, home), notices=notices)


class SetPhaseInput(ProjectInput):
    phase: Phase


@operation("admin", writes=True, tool=False)
def set_sdd_phase(call: Call, args: SetPhaseInput) -> ProjectPhase:
    """Set a project's SDD phase. The gates hold for an admin too."""
    return vault_sdd_phase(call, PhaseInput(project=args.project, phase=args.phase))


@operation("readonly", tool=False)
def get_sdd_phase(call: Call, args: ProjectInput) -> ProjectPhase:
    """A project's SDD phase and gate."""
    return vault_sdd_phase(call, PhaseInput(project=args.project))


@dataclass(frozen=True)
class PhaseList:
    projects: list[ProjectPhase]


@operation("readonly", tool=False)
def list_sdd_phases(call: Call, args: Input) -> PhaseList:
    """The phase and gate of every project that uses SDD."""
    folders = call.index().observations.sdd_folders(Selection())
    return PhaseList([_described(call, Home(folder, call.projects.at(folder).label)) for folder in folders])


class ChecklistInput(Input):
    phase: Phase
    language: Short = ""
    """python, go, typescript or react"""


@dataclass(frozen=True)
class Checklist:
    phase: Phase
    language: str
    gate_phase: str
    description: str
    e2e_required: bool
    criteria: list[Criterion]


@dataclass(frozen=True)
class ChecklistResult:
    checklist: Checklist
    phase_gates: dict[Phase, Phase]
    notices: list[str]


@operation()
def vault_qa_checklist(call: Call, args: ChecklistInput) -> ChecklistResult:
    """The quality criteria of an SDD phase."""
    phase, language = args.phase, args.language.strip().lower()
    criteria = checklists.criteria(phase, language)
    checklist = Checklist(
        phase, language, GATES.get(phase, ""), checklists.PURPOSES[phase], phase == "verify", criteria
    )
    return ChecklistResult(checklist, GATES, _unknown_language(language))


def _unknown_language(language: str) -> list[str]:
    if language in ("", *_LANGUAGES):
        return []
    hint = did_you_mean(nearest(language, _LANGUAGES)) or f"There are more for {', '.join(_LANGUAGES)}."
    return [f"These are only the general criteria, since '{language}' has none of its own. {hint}"]


class FindingInput(Input):
    rule: Short
    """Criterion id"""
    status: Verdict
    notes: Title = ""


class CheckpointInput(ProjectInput):
    phase: Phase
    status: Verdict
    score: int = Field(ge=0, le=100)
    findings: list[FindingInput] = Field(default=[], max_length=100)
    gate_passed: bool = False
    """Ignored"""
    language: Short = ""
    notes: Text = ""
    session_id: Short = ""


class CheckpointResult(TypedDict, total=False):
    id: str
    status: Verdict
    gate_passed: bool
    score: int
    phase: Phase
    gate_unlocked: str
    gate_note: str
    notices: list[str]


@operation(writes=True)
def vault_qa_checkpoint(call: Call, args: CheckpointInput) -> CheckpointResult:
    """Record a QA result for the current phase. It passes with status pass, a score of 70 or more and no
    required criterion failed."""
    args = redacted(call, args)
    home = _named_home(call, args.project)
    notices = [*store.missing_session(call, args.session_id), *store.near_miss(call, args.project)]
    with store.locked(call) as known:
        now = phase_state(known, home.folder)
        checkpoint = Checkpoint(
            *(
                records.new_id(),
                home.name,
                args.phase,
                records.now(),
                now.next_number,
                *call.caller.signature(),
            ),
            cycle=now.entered.id if now.entered and now.phase == args.phase else "",
            findings=[Finding(each.rule, each.status, each.notes) for each in args.findings],
            session_id=args.session_id or call.caller.session_id,
            **args.model_dump(include={"status", "score", "language", "notes"}),
        )
        _record(call, home, checkpoint, f"vault: checkpoint {home.name} {args.phase} {args.status}")
    shortfall = checkpoint.shortfall()
    if now.phase != args.phase and args.phase in GATES:
        shortfall = f"the project is in {now.phase}, not {args.phase}"
    result = CheckpointResult(
        id=checkpoint.id, status=args.status, gate_passed=not shortfall, score=args.score, phase=args.phase
    )
    if notices:
        result["notices"] = notices
    if shortfall:
        result["gate_note"] = f"This checkpoint opens no gate: {shortfall}."
    elif args.phase in GATES:
        result["gate_unlocked"] = f"{args.phase} → {GATES[args.phase]}"
    else:
        result["gate_note"] = f"{args.phase} has no gate."
    return result


def _named_home(call: Call, project: str) -> Home:
    if not project.strip():
        raise Invalid("project is blank, and SDD phases belong to a project.")
    return store.home(call, project)


def _described(call: Call, home: Home) -> ProjectPhase:
    now = phase_state(call.index().observations, home.folder)
    gate = (now.obstacle or "open") if now.phase in GATES else ""
    return ProjectPhase(home.name, now.phase, now.entered.created_at if now.entered else "", gate)


def _require_way_to(phase: Phase, now: PhaseState) -> None:
    needed = sdd.only_way_in(phase)
    if needed and needed != now.phase:
        raise Conflict(
            f"The project is in {now.phase}, and a jump to {phase} would go round a quality gate.",
            f"{phase} is reached only from {needed}.",
        )
    if needed in GATES and now.obstacle:
        raise Conflict(
            f"The quality gate from {now.phase} to {phase} is shut: {now.obstacle}.",
            f"Work through vault_qa_checklist(phase='{now.phase}'), then record a vault_qa_checkpoint.",
        )


def _record(call: Call, home: Home, step: Step, subject: str) -> None:
    path = store.spelled(call, sdd.path_for(home.folder, step))
    note = sdd.render(step, store.links_from(call, path, home.folder))
    # A note with oversized properties is not indexed, so the checkpoint before it would still decide the gate.
    if problem := frontmatter.parse(note.decode()).problem:
        raise Invalid(
            f"The findings do not fit in a note's properties: {problem}.", "Put the details in notes."
        )
    store.create(call, {path: note}, subject, bypass=only_sdd_tools_write_steps)
