"""The people that a vault is served to. Only a hash of each token is stored."""

import hashlib
import json
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hive_desktop.base.errors import Conflict, NotFound
from hive_desktop.base.profiles import Profile
from hive_desktop.base.signals import Signal
from hive_desktop.state.database import Database

TOKEN_PREFIX = "hive_"


@dataclass(frozen=True)
class Member:
    name: str
    team: str
    profile: Profile
    folders: tuple[str, ...] | None
    """The project folders that the member is limited to; None is the whole vault."""
    created_at: float
    expires_at: float | None
    revoked_at: float | None

    @property
    def active(self) -> bool:
        return self.revoked_at is None and (self.expires_at is None or time.time() < self.expires_at)


def _hash(token: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _new_token() -> str:
    return TOKEN_PREFIX + secrets.token_urlsafe(32)


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.added = Signal()

    def add(
        self, name: str, team: str, profile: Profile, folders: Sequence[str] | None, expires_at: float | None
    ) -> str:
        """Returns the token. A revoked or expired member's name can be used again."""
        token = _new_token()
        limited_to = None if folders is None else json.dumps(list(folders))
        with self._database.transaction(durable=True) as connection:
            if any(member.active for member in self._select("name = ?", name)):
                raise Conflict(
                    f"'{name}' is already a member.",
                    "Rotate their token, or revoke them first.",
                    for_people=f"{name} is already a member. Give them a new token, or revoke them first.",
                )
            connection.execute(
                "INSERT OR REPLACE INTO members VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
                (name, team, profile, limited_to, _hash(token), time.time(), expires_at),
            )
            self._remember(token, name)
        self.added.send()
        self._database.back_up()
        return token

    def rotate(self, name: str) -> str:
        if not self.named(name).active:
            raise Conflict(f"'{name}' is revoked or expired.", "Add them again.")
        token = _new_token()
        self._remember(token, name)
        self._update(name, "token_hash = ?", _hash(token))
        return token

    def revoke(self, name: str) -> None:
        self._update(self.named(name).name, "token_hash = NULL, revoked_at = ?", time.time())

    def move_folders(self, moves: Mapping[str, str]) -> None:
        """Takes the old and new path of each project that was renamed."""
        for member in self.limited():
            folders = json.dumps([moves.get(folder, folder) for folder in member.folders or ()])
            self._database.rows("UPDATE members SET folders = ? WHERE name = ?", (folders, member.name))

    def _remember(self, token: str, name: str) -> None:
        self._database.rows("INSERT INTO issued_tokens VALUES (?, ?)", (_hash(token), name))

    def _update(self, name: str, assignment: str, value: object) -> None:
        with self._database.transaction(durable=True) as connection:
            connection.execute(f"UPDATE members SET {assignment} WHERE name = ?", (value, name))
        # Restoring an older backup must not bring a withdrawn token back.
        self._database.back_up()

    def named(self, name: str) -> Member:
        for member in self._select("name = ?", name):
            return member
        raise NotFound(
            f"There is no member called '{name}'.",
            "`hive-desktop team list` lists them.",
            for_people=f"There is no member called {name}.",
        )

    def holding(self, token: str) -> Member | None:
        return next(
            (member for member in self._select("token_hash = ?", _hash(token)) if member.active), None
        )

    def issued_to(self, token: str) -> Member | None:
        """Whose token this is or was, even if it no longer works."""
        condition = "name = (SELECT member FROM issued_tokens WHERE token_hash = ?)"
        return next(iter(self._select(condition, _hash(token))), None)

    def limited(self) -> list[Member]:
        """Those who are limited to projects, and not revoked."""
        return self._select("folders NOTNULL AND revoked_at ISNULL")

    def all(self) -> list[Member]:
        return self._select("1")

    def _select(self, condition: str, *parameters: object) -> list[Member]:
        rows = self._database.rows(
            f"""SELECT name, team, profile, folders, created_at, expires_at, revoked_at
                FROM members WHERE {condition} ORDER BY team, name""",
            parameters,
        )
        return [
            Member(name, team, profile, None if folders is None else tuple(json.loads(folders)), *times)
            for name, team, profile, folders, *times in rows
        ]
