"""Who an HTTP request is from: the API token, the owner's key, a member's token or the window's cookie."""

import json
import logging
import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hive_desktop.base import atomic, locations
from hive_desktop.base.errors import Forbidden, NotFound, Unauthenticated
from hive_desktop.base.profiles import Profile, Role
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.vaults import Vaults
from hive_desktop.state.members import TOKEN_PREFIX, Member

log = logging.getLogger(__name__)

_TICKET_LIFE_S = 120
_CACHE_ENTRIES = 1000
_CALLERS_WITH_COPIES = 32
_SHORTEST_SECRET = 32


@dataclass(frozen=True)
class Identity:
    secret: str
    role: Role
    member: Member | None = None
    vault: OpenVault | None = None
    """The one vault that a member may reach."""

    def __repr__(self) -> str:
        return f"Identity({self.role})"


class NoCredential(Unauthenticated):
    def __init__(self) -> None:
        super().__init__(
            "No credential was sent.",
            "Run `hive-desktop open` for the dashboard, or send `Authorization: Bearer TOKEN`.",
        )


class WithdrawnToken(Unauthenticated):
    """A token that was once a member's. Whoever holds it is told why it no longer works."""

    def __init__(self, member: Member, vault: OpenVault) -> None:
        if member.active:
            cause, hint = "This token was replaced by a newer one.", "Use that, or ask an admin for it."
        else:
            cause = f"Access to this vault {'was revoked' if member.revoked_at else 'has expired'}."
            hint = "Ask its owner or an admin if you still need it."
        super().__init__(cause, hint, for_people=f"{cause} {hint}")
        self.member = member.name
        self.vault = vault


def _equal_in_constant_time(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode())


def _load_or_create_token(path: Path) -> str:
    """Kept between runs, since hosts that use HTTP have it in their config. Delete the file to rotate it."""
    if not path.exists() or len(path.read_text().strip()) < _SHORTEST_SECRET:
        # With a member token's prefix, so that the privacy filter redacts it.
        atomic.write_file(path, (TOKEN_PREFIX + secrets.token_urlsafe(32)).encode(), 0o600)
    return path.read_text().strip()


def _load_or_create_admin_key(path: Path) -> str:
    """In Korva's format, so that its scripts can read it."""
    try:
        if len(key := str(json.loads(path.read_bytes())["key"])) >= _SHORTEST_SECRET:
            return key
    except FileNotFoundError:
        pass
    except (OSError, ValueError, LookupError, TypeError) as error:
        log.warning("%s cannot be read (%s), so a new key replaces it", path.name, type(error).__name__)
    key = secrets.token_hex(32)
    record = {
        "key": key,
        "owner": "owner",
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": 1,
    }
    atomic.write_file(path, json.dumps(record).encode(), 0o600)
    return key


class Credentials:
    def __init__(self, vaults: Vaults, token_profile: Profile) -> None:
        self.token_file = Path(locations.in_home("token"))
        self._token = _load_or_create_token(self.token_file)
        self._admin_key = _load_or_create_admin_key(Path(locations.in_home("admin.key")))
        self._token_profile = token_profile
        self._vaults = vaults
        self._tickets: OrderedDict[str, tuple[str, float]] = OrderedDict()
        self._cookies: OrderedDict[str, str] = OrderedDict()
        self._callers: OrderedDict[tuple[str, str, str], Caller] = OrderedDict()

    def identify(self, secret: str) -> Identity:
        """Not cached, so that revoking a token takes effect at once."""
        if _equal_in_constant_time(secret, self._admin_key):
            return Identity(secret, "owner")
        if _equal_in_constant_time(secret, self._token):
            return Identity(secret, self._token_profile)
        with self._vaults.pool.inspecting_open() as vaults:  # one that has members is never closed
            for vault in vaults if secret.startswith(TOKEN_PREFIX) else ():
                if member := vault.state.members.holding(secret):
                    return Identity(secret, member.profile, member, vault)
                if member := vault.state.members.issued_to(secret):
                    raise WithdrawnToken(member, vault)
        raise Unauthenticated("The token is wrong, expired or revoked.")

    def identify_admin_key(self, key: str) -> Identity:
        if not _equal_in_constant_time(key, self._admin_key):
            raise Forbidden("The admin key is wrong.")
        return self.identify(key)

    def identify_cookie(self, cookie: str) -> Identity:
        if cookie not in self._cookies:
            raise Unauthenticated(
                "This window's session has ended.", "Open the dashboard again from Hive Desktop, or sign in."
            )
        return self.identify(self._cookies[cookie])

    def issue_ticket(self, identity: Identity | None = None) -> str:
        """For one browser sign-in, as this identity or else as the owner."""
        ticket = secrets.token_urlsafe(32)
        self._tickets[ticket] = (
            identity.secret if identity else self._admin_key,
            time.monotonic() + _TICKET_LIFE_S,
        )
        _evict_oldest(self._tickets)
        return ticket

    def redeem(self, ticket: str) -> Identity:
        """Whom a ticket was issued to. It works once."""
        secret, expiry = self._tickets.pop(ticket, ("", 0.0))
        if time.monotonic() > expiry:
            raise Unauthenticated(
                "This link has been used or has expired.",
                "Open the dashboard again, or run `hive-desktop open`.",
            )
        return self.identify(secret)

    def start_session(self, identity: Identity) -> str:
        """Returns the browser's cookie."""
        cookie = secrets.token_urlsafe(32)
        self._cookies[cookie] = identity.secret
        _evict_oldest(self._cookies)
        return cookie

    def vault_for(self, identity: Identity, reference: str) -> OpenVault:
        if identity.vault is None:
            return self._vaults.named(reference)
        if reference not in ("", identity.vault.id):
            raise NotFound("No such vault is open to you.")
        return identity.vault

    def caller_for(self, identity: Identity, interface: str, conversation: str = "") -> Caller:
        """Cached, since a Caller holds the versions of the notes that it has read."""
        key = (identity.secret, interface, conversation)
        # Pages take a bare "window" for the owner.
        is_token_in_browser = interface == "window" and identity.role != "owner" and not identity.member
        name = "API token (window)" if is_token_in_browser else interface
        caller = self._callers.pop(key, None) or Caller(name, identity.role, identity.member)
        caller.is_person, caller.is_shared = interface == "window", interface != "mcp"
        self._callers[key] = caller
        _evict_oldest(self._callers)
        # Over HTTP, we are not told when a conversation ends.
        if len(callers := list(self._callers.values())) > _CALLERS_WITH_COPIES:
            callers[-1 - _CALLERS_WITH_COPIES].reads.drop_copies()
        return caller


def _evict_oldest(cache: OrderedDict[Any, Any]) -> None:
    if len(cache) > _CACHE_ENTRIES:
        cache.popitem(last=False)
