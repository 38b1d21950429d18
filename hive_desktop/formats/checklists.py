"""The phases of spec-driven development, and the quality criteria of each."""

from dataclasses import dataclass
from typing import Literal, get_args

Phase = Literal["explore", "propose", "spec", "design", "tasks", "apply", "verify", "archive", "onboard"]
PHASES: tuple[Phase, ...] = get_args(Phase)


@dataclass(frozen=True)
class Criterion:
    id: str
    category: str
    rule: str
    guidance: str
    severity: Literal["error", "warning"]
    required: bool


def _must(name: str, category: str, rule: str, guidance: str) -> Criterion:
    return Criterion(name, category, rule, guidance, "error", required=True)


def _should(name: str, category: str, rule: str, guidance: str) -> Criterion:
    return Criterion(name, category, rule, guidance, "warning", required=False)


PURPOSES: dict[Phase, str] = {
    "explore": "Learn what exists before proposing a change.",
    "propose": "Say what should change, and why.",
    "spec": "Fix the behaviour in terms that can be tested.",
    "design": "Decide the interfaces and how they fail.",
    "tasks": "Cut the work into steps that can each be checked.",
    "apply": "Write the code and its tests.",
    "verify": "Show that the whole works as specified.",
    "archive": "Record what was decided and learnt.",
    "onboard": "Leave what the next person needs.",
}

_GENERAL: dict[Phase, list[Criterion]] = {
    "explore": [_should("EXP-001", "context", "Earlier work was read", "Search the vault and the code.")],
    "propose": [
        _must("PRO-001", "scope", "Success is defined", "Name the problem and how to tell it is gone.")
    ],
    "spec": [_must("SPEC-001", "testing", "Each requirement can be tested", "Give an input and its result.")],
    "design": [
        _must("DES-001", "design", "Interfaces are written down", "Give their inputs, results and owners."),
        _must("DES-002", "design", "Failures are designed for", "Say what each fault does to the user."),
    ],
    "tasks": [_must("TSK-001", "testing", "Each task has a check", "Name the test that shows it done.")],
    "apply": [
        _must("APP-001", "testing", "New behaviour has unit tests", "Each fails without the change."),
        _must("APP-002", "testing", "Error paths are tested", "Cover bad input and failing dependencies."),
        _must("APP-003", "style", "No debug output is left", "Remove prints and breakpoints."),
        _must("APP-004", "errors", "No error is swallowed", "Handle it, or pass it on with its cause."),
        _should("APP-005", "style", "Names say what things are", "Use the words of the domain."),
        _should("APP-006", "style", "No code is dead or repeated", "Delete it, or share it."),
        _must("APP-007", "security", "No secret is in the code", "Read secrets from the environment."),
    ],
    "verify": [
        _must("VER-001", "testing", "All tests pass", "Run the whole suite on the final code."),
        _must("VER-002", "testing", "Nothing that worked is broken", "No test was weakened or skipped."),
        _must("VER-003", "testing", "End-to-end tests cover the change", "Drive it as a user does."),
    ],
    "archive": [_must("ARC-001", "docs", "Decisions are recorded", "Save each with its reason.")],
    "onboard": [_must("ONB-001", "docs", "A newcomer can run it", "Follow the README on a clean machine.")],
}

_TYPESCRIPT = [
    _must("TS-001", "types", "It compiles in strict mode", "Run tsc --noEmit; do not escape through any."),
    _should("TS-002", "errors", "Every promise is awaited or handled", "Lint for floating promises."),
]
_WHEN_APPLYING: dict[str, list[Criterion]] = {
    "python": [
        _must("PY-001", "errors", "No bare or silent except", "Catch named errors; chain with raise from."),
        _must(
            "PY-002", "security", "Input never reaches eval, a shell or SQL text", "Pass it as a parameter."
        ),
        _should("PY-003", "types", "Public functions are typed", "Run mypy or pyright."),
        _should("PY-004", "style", "Files and locks are held by with", "No default argument is mutable."),
    ],
    "go": [
        _must("GO-001", "errors", "Every returned error is checked", "Wrap it with %w and some context."),
        _should("GO-002", "design", "Every goroutine can be stopped", "Pass it a context."),
    ],
    "typescript": _TYPESCRIPT,
    "react": [
        *_TYPESCRIPT,
        _must("REACT-001", "design", "Hooks list their dependencies", "Run the rules-of-hooks lint."),
        _should("REACT-002", "design", "Controls work from the keyboard", "Give each a role and a label."),
    ],
}
_WHEN_VERIFYING: dict[str, list[Criterion]] = {
    "python": [_should("PY-101", "testing", "pytest and ruff are clean", "Run pytest with -W error.")],
    "go": [_should("GO-101", "testing", "No race is found", "Run go test -race and go vet.")],
}

REQUIRED = {
    criterion
    for table in (_GENERAL, _WHEN_APPLYING, _WHEN_VERIFYING)
    for listed in table.values()
    for criterion in listed
    if criterion.required
}


def criteria(phase: Phase, language: str) -> list[Criterion]:
    by_language = {"apply": _WHEN_APPLYING, "verify": _WHEN_VERIFYING}.get(phase, {})
    return [*_GENERAL[phase], *by_language.get(language, [])]
