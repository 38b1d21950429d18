"""Locks on paths, so that changes to different files overlap and all others take turns.

A plan runs with no lock, and then claims every path that it looked at. If another change has held one of them
since the plan began, the plan runs again, this time with the claim held. Nobody waits while holding a claim, so
there is no deadlock, and claims that overlap are granted in the order asked, so none starves.
"""

import contextlib
import threading
from collections.abc import Iterable, Iterator

from hive_desktop.vault.paths import holders, name_key

WHOLE_VAULT = ""
_NARROW_CLAIMS = 3
"""After so many claims that fell short, a change takes the whole vault."""


class _Claim:
    """Paths in any spelling. A folder stands for all that is in it."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.keys = set(map(name_key, paths))
        self.with_folders = {each for key in self.keys for each in holders(key)}

    def overlaps(self, other: "_Claim") -> bool:
        return not (self.keys.isdisjoint(other.with_folders) and other.keys.isdisjoint(self.with_folders))

    def covers(self, path: str) -> bool:
        return not self.keys.isdisjoint(holders(name_key(path)))


class _Queue:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._claims: list[_Claim] = []
        """Oldest first. A claim is held once none before it overlaps it."""
        self._released: dict[Turn, list[_Claim]] = {}
        """What others have let go of since each turn's plan began."""

    def watch(self, turn: "Turn") -> None:
        with self._changed:
            self._released[turn] = []

    def unwatch(self, turn: "Turn") -> None:
        with self._changed:
            self._released.pop(turn, None)

    def acquire(self, turn: "Turn", claim: _Claim) -> bool:
        """Returns whether nobody else has held any of it since `watch`."""
        with self._changed:
            self._claims.append(claim)
            self._changed.wait_for(lambda: self._is_held(claim))
            return not any(map(claim.overlaps, self._released.get(turn, ())))

    def release(self, turn: "Turn", claim: _Claim) -> None:
        with self._changed:
            self._claims.remove(claim)
            for other, released in self._released.items():
                if other is not turn:
                    released.append(claim)
            self._changed.notify_all()

    def wait_for_earlier(self, wanted: _Claim) -> None:
        with self._changed:
            earlier = set(filter(wanted.overlaps, self._claims))
            self._changed.wait_for(lambda: earlier.isdisjoint(self._claims))

    def _is_held(self, claim: _Claim) -> bool:
        return not any(map(claim.overlaps, self._claims[: self._claims.index(claim)]))


class Turn:
    """One change's claim, over all the runs of its plan."""

    def __init__(self, queue: _Queue) -> None:
        self._queue = queue
        self._held: _Claim | None = None
        self._times_claimed = 0

    def begin_plan(self) -> None:
        self._queue.watch(self)

    def claim(self, paths: Iterable[str]) -> bool:
        """Waits for these paths, and holds them. False if the plan may have seen them as they no longer are."""
        paths = set(paths)
        if self._held:
            if all(map(self._held.covers, paths)):
                return True
            paths |= self._held.keys
            self.release()
        self._times_claimed += 1
        self._held = _Claim(paths if self._times_claimed <= _NARROW_CLAIMS else [WHOLE_VAULT])
        return self._queue.acquire(self, self._held)

    def release(self) -> None:
        if self._held:
            self._queue.release(self, self._held)
            self._held = None


class Claims:
    def __init__(self) -> None:
        self._queue = _Queue()
        self._exclusive_thread: int | None = None

    @contextlib.contextmanager
    def turn(self) -> Iterator[Turn]:
        turn = Turn(self._queue)
        try:
            yield turn
        finally:
            turn.release()
            self._queue.unwatch(turn)

    def wait_for_earlier(self, path: str) -> None:
        """Until the present claims on it are let go. It claims nothing, so it holds nobody up."""
        self._queue.wait_for_earlier(_Claim([path]))

    @contextlib.contextmanager
    def holding(self, path: str) -> Iterator[None]:
        with self.turn() as turn:
            turn.claim([path])
            yield

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Holds the whole vault. It can be nested in itself, but no other claim can be made inside it."""
        if self._exclusive_thread == threading.get_ident():
            yield
            return
        with self.holding(WHOLE_VAULT):
            self._exclusive_thread = threading.get_ident()
            try:
                yield
            finally:
                self._exclusive_thread = None
