"""The one way in to every operation: permission, idempotency, audit and usage."""

import contextlib
import json
import logging
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from hive_desktop.base.errors import Conflict, Forbidden, HiveError, Invalid, NotFound, Unavailable
from hive_desktop.base.profiles import allows
from hive_desktop.calls.call import Call, Saved
from hive_desktop.calls.caller import Caller
from hive_desktop.calls.operation import Input, Operation, operations
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.privacy.redaction import redact
from hive_desktop.state.call_keys import RELAY_PREFIX, CallKey, EarlierCall
from hive_desktop.state.usage import Use
from hive_desktop.vault.files import digest

log = logging.getLogger(__name__)
Presented = TypeVar("Presented")

_RECORDED_CHARS = 300
_key_locks: "weakref.WeakValueDictionary[str, threading.Lock]" = weakref.WeakValueDictionary()
_key_locks_guard = threading.Lock()


@dataclass(frozen=True)
class AlreadyApplied:
    """The answer to a retry whose first attempt was written, but died before it had a result."""

    subject: str
    saved: Saved


def tools_for(caller: Caller) -> list[Operation]:
    return [found for found in operations().values() if found.tool and allows(caller.role, found.profile)]


def run(vault: OpenVault, caller: Caller, name: str, /, **arguments: object) -> Any:
    """The typed result of an operation."""
    return dispatch(vault, caller, name, arguments, lambda result: result)


def dispatch(
    vault: OpenVault,
    caller: Caller,
    name: str,
    arguments: Mapping[str, object],
    present: Callable[[Any], Presented],
    retry_key: str = "",
    chosen_key: str = "",
) -> Presented:
    """Runs an operation and presents its result. Raises only HiveError.

    `retry_key` is the same for each time that a launcher sends one request. `chosen_key` stands in for
    an `idempotency_key` argument, for operations that have none too.
    """
    if name not in operations():
        raise NotFound(f"There is no tool called '{name[:80]}'.")
    found = operations()[name]
    call = Call(vault, caller, name)
    try:
        if not allows(caller.role, found.profile):
            raise Forbidden(
                f"{name} needs the {found.profile} profile, and this connection has {caller.role}."
            )
        _require_unicode(arguments)
        args = found.parse(arguments)
        call.key = _key(found, caller, args, retry_key, chosen_key)
        presented = present(_run_once(found, call, args))
    except Exception as error:
        refusal = _as_refusal(name, error)
        _record(found, call, refusal=refusal)
        raise refusal from None
    _record(found, call, reply_lines=presented.count("\n") + 1 if isinstance(presented, str) else 0)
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
        return Invalid("A number or date among the arguments is out of range.")
    log.error("%s failed", name, exc_info=error)
    return Unavailable(
        f"{name} met a fault in Hive Desktop ({type(error).__name__}).",
        "The details are in its log. vault_history shows whether anything was written.",
    )


def _key(found: Operation, caller: Caller, args: Input, retry_key: str, chosen_key: str) -> CallKey | None:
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


def _run_once(found: Operation, call: Call, args: Input) -> object:
    key, keys = call.key, call.vault.state.call_keys
    if key is None:
        return found.run(call, args)
    with _key_locks_guard:
        lock = _key_locks.setdefault(key.key, threading.Lock())
    with lock:
        call.vault.writer.recover()
        if earlier := keys.find(key.key):
            return _replay(found, call, key, earlier)
        result = found.run(call, args)
        if call.changes or not key.key.startswith(RELAY_PREFIX):
            with contextlib.suppress(Unavailable):  # the write stands, and the journal has spent the key
                keys.record(key, found.results.dump_json(result).decode())
        return result


def _replay(found: Operation, call: Call, key: CallKey, earlier: EarlierCall) -> object:
    if earlier.fingerprint != key.fingerprint:
        raise Conflict("This idempotency_key was already used for a different call.", "Use a new key.")
    change = call.vault.state.journal.change(earlier.change_id or 0)
    if change and not earlier.unsure:
        call.caller.remember_own(change)
    if earlier.result is not None:
        return found.results.validate_json(earlier.result)
    if earlier.unsure or change is None:
        raise Conflict(
            "A restart cut this call short, and the note has been edited since, so it may or may not have applied.",
            "Read the note before you send it again.",
        )
    written = [edit.path for edit in change.edits]
    status = call.vault.reconciler.commit_now(written, change.subject)
    return AlreadyApplied(change.subject, Saved(change.id, written, status))


def _record(found: Operation, call: Call, *, reply_lines: int = 0, refusal: HiveError | None = None) -> None:
    state, actor = call.vault.state, call.caller.actor

    def scrubbed(text: str) -> str:
        return redact(text[: 8 * _RECORDED_CHARS], call.settings.private_patterns)[:_RECORDED_CHARS]

    target = call.target.path if call.changes and not refusal else scrubbed(call.target.path)
    if found.tool and call.caller.role != "owner" and not call.caller.is_person:
        change = call.changes[-1] if call.changes else None
        use = Use(
            at=time.time(),
            tool=found.name,
            actor=actor,
            project=call.target.project.folder,
            path=target or (change.edits[0].path if change else ""),
            refused=refusal is not None,
            reply_lines=reply_lines,
            saved_lines=call.saved_lines,
            change_id=change.id if change else None,
        )
        state.usage.record(use)
        call.vault.used.send()
    # A full disk must not turn the answer into a second failure.
    with contextlib.suppress(Unavailable):
        if refusal is not None:
            state.audit.record(actor, found.name, "refused", target, detail=scrubbed(refusal.cause))
        elif allows(found.profile, "admin") and (found.writes or call.audit_detail):
            state.audit.record(actor, found.name, "admin", target, detail=scrubbed(call.audit_detail))
        elif call.audit_detail:
            state.audit.record(actor, found.name, "changed", target, detail=scrubbed(call.audit_detail))
