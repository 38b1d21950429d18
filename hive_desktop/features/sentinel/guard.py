"""Sentinel's rules, applied to what agents write. The user's own lines are never held against them."""

import contextlib

from hive_desktop.base.errors import Forbidden, Invalid
from hive_desktop.calls.call import Call, write_guard
from hive_desktop.engine.sentinel import Sentinel
from hive_desktop.formats.rule_findings import Finding, TooSlow, is_binary, lines_of, only_in, rules_for, scan
from hive_desktop.vault import paths
from hive_desktop.vault.replacing import Edit

_NAMED = 5


@write_guard
def _obey_the_rules(call: Call, edit: Edit) -> list[str]:
    if call.caller.role == "owner" or call.tool == "save_rules":
        return []
    sentinel = Sentinel(call.vault.files, call.settings)
    if _is_rules_file(call, sentinel.path, edit.path):
        raise Forbidden(
            f"'{edit.path}' holds Sentinel's rules, which agents cannot change, move or delete.",
            "Ask the vault's owner.",
        )
    findings = _new_findings(call, sentinel, edit)
    # An undo brings back what the vault already held.
    errors = [found for found in findings if found.severity == "error" and call.tool != "vault_restore"]
    if errors:
        raise Invalid(
            f"Sentinel refused this write. {_described(errors)}", "Change the text, and write again."
        )
    warnings = [f"Sentinel: {_described(findings)}"] if findings else []
    if sentinel.bad_rules:
        said = sentinel.problems()[0].message
        warnings.append(said if call.access.may_hear(said) else "Sentinel has rules that it cannot apply.")
    return warnings


def _is_rules_file(call: Call, rules_path: str, path: str) -> bool:
    places = [rules_path]
    with contextlib.suppress(Forbidden):  # a symlink that leads where no agent can go
        places.append(call.vault.files.follow(rules_path))
    return any(place and paths.is_within(paths.name_key(path), paths.name_key(place)) for place in places)


def _new_findings(call: Call, sentinel: Sentinel, edit: Edit) -> list[Finding]:
    if edit.after is None or not (applying := rules_for(edit.path, sentinel.rules)):
        return []
    old_path, old_data = edit.path, edit.before
    if old_data is None and call.tool == "vault_move":
        old_path, old_data = call.target.path, call.vault.files.read(call.target.path)
    if edit.after == old_data and is_binary(edit.after) and not paths.is_note(edit.path):
        return []
    old, new = lines_of(old_data), lines_of(edit.after)
    added, replaced = only_in(new, old), only_in(old, new)
    applied_before = rules_for(old_path, applying)
    findings = []
    for rule in applying:
        try:
            # A note that is moved into a rule's paths is new to that rule.
            findings += scan(rule, edit.path, *((added, replaced) if rule in applied_before else (new, ())))
        except TooSlow:
            message = "The rule took too long on this text, so it cannot be said to pass"
            findings.append(Finding(edit.path, 0, rule.id, rule.severity, message))
    return sorted(findings, key=lambda found: found.line)


def _described(findings: list[Finding]) -> str:
    named = [f"{f.path}:{f.line or 1}: {f.message.rstrip('.')} [{f.rule}]." for f in findings[:_NAMED]]
    return " ".join(named) + (f" And {len(findings) - _NAMED} more." if len(findings) > _NAMED else "")
