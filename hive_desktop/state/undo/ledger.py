"""Which changes stand, given every undo, undo of an undo, and so on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence


class Ledger:
    """An original is a change that undoes nothing. Each undo, in the end, takes originals back or redoes them."""

    def __init__(self, undos: Mapping[int, Sequence[int]]) -> None:
        """What each undo took back, lowest ids first."""
        self._effects: dict[int, dict[int, bool]] = {}
        self._latest: dict[int, tuple[bool, int]] = {}
        """Whether each original stands, and the last undo that had a say."""
        self._undoers = defaultdict[int, list[int]](list)
        for undo, targets in undos.items():
            effect: dict[int, bool] = {}
            for target in reversed(targets):
                self._undoers[target].append(undo)
                for original, stands in self.effect(target).items():
                    if effect.get(original) == stands:
                        del effect[original]  # Redone and taken back again in one go.
                    else:
                        effect[original] = not stands
            self._effects[undo] = effect
            self._latest |= {original: (stands, undo) for original, stands in effect.items()}
        self._undone_directly: dict[int, int] = {}
        for target in sorted(self._undoers, reverse=True):
            if standing := [undo for undo in self._undoers[target] if undo not in self._undone_directly]:
                self._undone_directly[target] = standing[-1]

    def effect(self, change_id: int) -> Mapping[int, bool]:
        """The originals that a change had a say in, and whether it left each standing."""
        return self._effects.get(change_id, {change_id: True})

    def undone_by(self, change_id: int) -> int | None:
        if change_id in self._effects and (undo := self._undone_directly.get(change_id)):
            return undo
        # Undoing an original again takes back its redo as well.
        undos = []
        for original, stands in self.effect(change_id).items():
            stands_now, undo = self._latest.get(original, (True, 0))
            if stands_now == stands:
                return None
            undos.append(undo)
        return max(undos, default=None)
