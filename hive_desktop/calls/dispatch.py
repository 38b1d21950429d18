"""The one way in to every operation: permission, idempotency, audit and usage."""

import json
import logging
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from hive_desktop.base.errors import Conflict, Forbidden, HiveError, Invalid, Unavailable
from hive_desktop.base.failures import logged_failure
from hive_desktop.base.profiles import allows
from hive_desktop.calls import replies
from hive_desktop.calls.call import Call
from hive_desktop.calls.caller import Caller
from hive_desktop.calls.locks import named_lock
from hive_desktop.calls.operation import AnyOperation, Input, Operation, Result
from hive_desktop.calls.record import CallRecord
from hive_desktop.calls.registry import Registry
from hive_desktop.calls.writing import AlreadyApplied, AwaitingReview, Proposed, Saved
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.privacy.redaction import redact
from hive_desktop.state.audit import Outcome
from hive_desktop.state.call_keys import RELAY_PREFIX, CallKey, EarlierCall
from hive_desktop.state.usage import Use
from hive_desktop.vault.files import digest

log = logging.getLogger(__name__)

Presented = TypeVar("Presented")

_RECORDED_CHARS = 300
_ANSWERED_WHILE_CLOSED = ("vault_health", "vault_problems")


class Dispatcher:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def run(
        self, vault: OpenVault, caller: Caller, found: Operation[Any, Result], /, **arguments: object
    ) -> Result:
        """The typed result of an operation. A write that is held for review has none, and raises."""
        result: Result = self.dispatch(vault, caller, found, arguments, lambda result: result)
        if isinstance(result, Proposed):
            raise AwaitingReview(result)
        return result

    def dispatch(
        self,
        vault: OpenVault,
        caller: Caller,
        found: AnyOperation,
        arguments: Mapping[str, object],
        present: Callable[[Any], Presented],
        retry_key: str = "",
        chosen_key: str = "",
        cancelled: threading.Event | None = None,
        notify: Callable[[list[str]], object] | None = None,
    ) -> Presented:
        """Runs an operation and presents its result. Raises only HiveError.

        `retry_key` is the same for each time that a launcher sends one request. `chosen_key` stands in for
        an `idempotency_key` argument, for operations that have none too. Once `cancelled` is set, a
        write that has not begun is dropped. `notify` is told what an agent should know of its proposals,
        whether or not the call is refused.
        """
        record, call = CallRecord(), None
        try:
            if not allows(caller.role, found.profile):
                raise Forbidden(
                    f"{found.name} needs the {found.profile} profile, and this connection has {caller.role}.",
                    for_people=f"This needs the {found.profile} profile, and you are signed in with {caller.role}.",
                )
            _require_unicode(arguments)
            args = found.parse(arguments)
            key = _key(found, caller, args, retry_key, chosen_key)
            call = Call(vault, caller, self._registry, found.name, record, key, cancelled)
            if found.name not in _ANSWERED_WHILE_CLOSED:
                call.require_entry()
            presented = present(_run_once(vault, found, call, args, key) if key else _run(found, call, args))
        except Exception as error:
            refusal = _as_refusal(found.name, error)
            _store(vault, caller, found, record, refusal=refusal)
            raise refusal from None
        finally:
            if notify and call:
                with logged_failure(log, "An agent was not told of its proposals"):
                    reminders = [] if record.proposal_id else call.reminders()
                    notify([*replies.verdicts(call.proposals.take_untold()), *reminders])
        _store(
            vault,
            caller,
            found,
            record,
            reply_lines=presented.count("\n") + 1 if isinstance(presented, str) else 0,
        )
        return presented


def _require_unicode(arguments: Mapping[str, object]) -> None:
    try:
        json.dumps(arguments, ensure_ascii=False, default=str).encode()
    except (UnicodeError, RecursionError):
        raise Invalid("An argument is not valid Unicode text, or is nested too deeply.") from None


def _as_refusal(name: str, error: Exception) -> HiveError:
    if isinstance(error, HiveError):
        return error
    if isinstance(error, OverflowError):
        return Invalid(
            "A number or date among the arguments is out of range.",
            for_people="A number or date is out of range.",
        )
    log.error("%s failed", name, exc_info=error)
    return Unavailable(
        f"{name} met a fault in Hive Desktop ({type(error).__name__}).",
        "The details are in its log. vault_history shows whether anything was written.",
        for_people="Hive Desktop met a fault. The details are in its log, and the Activity page shows whether "
        "anything was written.",
    )


def _key(found: AnyOperation, caller: Caller, args: Input, retry_key: str, chosen_key: str) -> CallKey | None:
    chosen = getattr(args, "idempotency_key", "") or chosen_key
    # An admin route's result is not kept for replay, since it can hold a member's token.
    is_admin_route = allows(found.profile, "admin") and not found.tool
    if not found.writes or is_admin_route or not (chosen or retry_key):
        return None
    owner = caller.member.name if caller.member else ""
    key = digest(json.dumps([owner, chosen]).encode()) if chosen else RELAY_PREFIX + retry_key
    # Without defaults, so that a fingerprint still matches after a release adds a parameter.
    payload = args.model_dump(mode="json", exclude_defaults=True, exclude={"idempotency_key"})
    return CallKey(key, digest(json.dumps([found.name, payload], sort_keys=True).encode()))


def _run(found: AnyOperation, call: Call, args: Input) -> object:
    try:
        result = found(call, args)
    finally:
        if not found.writes:  # A write is checked just before it is applied.
            call.require_same_access()
    if not call.record.proposal_id:
        return result
    saved = getattr(result, "saved", None)
    warnings = saved.warnings if isinstance(saved, Saved) else call.record.warnings
    return _proposed(call, call.record.proposal_id, warnings)


def _proposed(call: Call, proposal_id: int, warnings: list[str]) -> Proposed:
    found = call.proposals.get(proposal_id)
    plan = found.plan
    return Proposed(
        found.id, found.state, list(plan.paths), plan.is_move, found.first_id != found.id, warnings
    )


def _run_once(vault: OpenVault, found: AnyOperation, call: Call, args: Input, key: CallKey) -> object:
    with named_lock("idempotency key", key.key):
        vault.writer.recover()
        if earlier := vault.state.call_keys.find(key.key):
            return _replay(vault, found, call, key, earlier)
        result = _run(found, call, args)
        if isinstance(result, Proposed):
            return result  # Its key was spent together with the proposal.
        if call.record.last_change or not key.key.startswith(RELAY_PREFIX):
            # The write stands, and the journal has already marked the key as used.
            with logged_failure(log, f"The result of {found.name} was not kept for a retry"):
                vault.state.call_keys.record(key, found.results.dump_json(result).decode())
        return result


def _replay(vault: OpenVault, found: AnyOperation, call: Call, key: CallKey, earlier: EarlierCall) -> object:
    if earlier.fingerprint != key.fingerprint:
        raise Conflict("This idempotency_key was already used for a different call.", "Use a new key.")
    if earlier.proposal_id:
        return _proposed(call, earlier.proposal_id, [])
    change = vault.state.journal.change(earlier.change_id or 0)
    if change and not earlier.unsure:
        call.caller.reads.wrote(change.edits)
    if earlier.result is not None:
        return found.results.validate_json(earlier.result)
    if earlier.unsure or change is None:
        raise Conflict(
            "A restart cut this call short, and the note has been edited since, so it may or may not have applied.",
            "Read the note before you send it again.",
        )
    written = [edit.path for edit in change.edits]
    status = call.git.commit_queued(written, change.subject)
    return AlreadyApplied(change.subject, Saved(change.id, written, status))


def _store(
    vault: OpenVault,
    caller: Caller,
    found: AnyOperation,
    record: CallRecord,
    *,
    reply_lines: int = 0,
    refusal: HiveError | None = None,
) -> None:
    """Adds the call to the usage table and the audit log, where it belongs in them."""
    settings, change = vault.settings(), record.last_change

    def scrubbed(text: str) -> str:
        return redact(text[: 8 * _RECORDED_CHARS], settings.private_patterns)[:_RECORDED_CHARS]

    def audit(outcome: Outcome, detail: str, *, names_paths: bool) -> None:
        hidden = caller.access(vault).hidden_folders if names_paths else None
        vault.state.audit.record(
            caller.actor, found.name, outcome, target, detail=scrubbed(detail), hidden_from_actor=hidden
        )

    target = record.target.path if change and not refusal else scrubbed(record.target.path)
    if found.tool and caller.role != "owner" and not caller.is_person:
        use = Use(
            at=time.time(),
            tool=found.name,
            actor=caller.actor,
            project=record.target.project.folder,
            path=target or (change.edits[0].path if change else ""),
            refused=refusal is not None,
            reply_lines=reply_lines,
            saved_lines=record.saved_lines,
            change_id=change.id if change else None,
            proposal_id=record.proposal_id,
        )
        vault.state.usage.record(use)
        vault.used.send()
    is_admin = allows(found.profile, "admin")
    if refusal is not None:
        audit("refused", (caller.is_person and refusal.for_people) or refusal.cause, names_paths=True)
    elif record.audit_detail or (is_admin and found.writes):
        audit("admin" if is_admin else "changed", record.audit_detail, names_paths=record.detail_names_paths)
