"""A session's undo, among another agent's writes and the user's typing and renames."""

import itertools
import random
import re

import pytest

from hive_desktop.calls.caller import Caller
from tests.safety import checks

WORD = re.compile(r"\b[osru]\d+\b")
LINK = re.compile(r"\[\[(?:[^\]]*/)?([^\]/]+)\]\]")


class Afternoon:
    """Every word is unique, and its first letter says whose it is: original, session, rival or user."""

    def __init__(self, hive, seed):
        self.hive, self.random, self.numbers = hive, random.Random(seed), itertools.count()
        self.rival = Caller("rival", "agent")
        self.homes = {f"note{n}": f"{folder}n{n}.md" for n, folder in enumerate(["", "A/", "A/", "B/"])}
        """Where each note belongs once the session is undone, by the heading that tells it from the others."""
        self.moved = set()
        for number, (title, path) in enumerate(self.homes.items()):
            lines = "".join(self.sentence("o") for _ in range(6))
            hive.put(path, f"# {title}\n\n[[n{(number + 1) % 4}]]\n\n{lines}")
        self.kept = self.words()
        self.settle()

    def settle(self):
        self.hive.vault.indexer.refresh([""])
        assert self.hive.vault.indexer.settle(60)

    def sentence(self, who):
        return " ".join(f"{who}{next(self.numbers)}" for _ in range(3)) + ".\n"

    def notes(self):
        """The path and text of each of the original notes that is there."""
        texts = {path: data.decode() for path, data in self.hive.snapshot().items()}
        return {text[2:7]: (path, text) for path, text in sorted(texts.items()) if text.startswith("# note")}

    def words(self):
        return {title: set(WORD.findall(text)) for title, (_, text) in self.notes().items()}

    def step(self):
        hive, choose, number = self.hive, self.random.choice, next(self.numbers)
        title, (path, text) = choose(list(self.notes().items()))
        folder = path.rpartition("/")[0]
        match choose(
            ["append", "patch", "create", "move", "folder", "delete", "regret", "rival", "type", "rename"]
        ):
            case "append":
                hive.call("vault_write", path=path, content=self.sentence("s"))
            case "patch":
                old = choose(re.findall(r"\b[os]\d+ ", text))
                hive.call("vault_patch", path=path, find=old, replace=f"s{number} ")
            case "create":
                hive.call("vault_write", path=f"{choose('ABC')}/new{number}.md", content=self.sentence("s"))
            case "move":
                hive.call("vault_move", path=path, to=f"{choose(['', 'C/'])}moved{number}.md")
                self.moved.add(title)
            case "folder" if folder and folder != "C":
                self.moved |= {each for each, (at, _) in self.notes().items() if at.startswith(f"{folder}/")}
                hive.call("vault_move", path=folder, to=f"F{number}")
            case "delete" if len(self.notes()) > 2:
                hive.call("vault_delete", path=path)
            case "regret":
                written = hive.result("vault_write", path=path, content=self.sentence("s"))
                hive.call(
                    "vault_restore", choose([hive.caller, hive.owner]), change_id=written.saved.change_id
                )
            case "rival":
                hive.call("vault_write", self.rival, path=path, content=(sentence := self.sentence("r")))
                self.kept[title] |= set(WORD.findall(sentence))
            case "type":
                at = choose([found.end() for found in re.finditer(r"\.\n", text)])
                hive.put(path, text[:at] + (sentence := self.sentence("u")) + text[at:])
                self.kept[title] |= set(WORD.findall(sentence))
                self.settle()
            case "rename" if title not in self.moved:
                self.settle()
                self.homes[title] = f"Mine{number}/{path.rpartition('/')[2]}"
                (hive.root / self.homes[title]).parent.mkdir()
                (hive.root / path).rename(hive.root / self.homes[title])
                self.settle()


@pytest.mark.parametrize("seed", range(200 if checks.THOROUGH else 6))
def test_only_the_sessions_work_goes_and_a_redo_brings_it_back(plain_hive, seed):
    hive, afternoon = plain_hive, Afternoon(plain_hive, seed)
    hive.call("vault_write", path="n0.md", content=afternoon.sentence("s"))
    for _ in range(16):
        afternoon.step()
    done = hive.snapshot()
    for _ in range(2):
        undo = hive.result("vault_restore", session="current")
        notes = afternoon.notes()
        assert afternoon.words() == afternoon.kept
        assert sorted(hive.snapshot()) == sorted(path for path, _ in notes.values())
        for number in range(4):
            path, text = notes[title := f"note{number}"]
            assert LINK.findall(text) == [f"n{(number + 1) % 4}"]
            assert path == afternoon.homes[title]
        hive.call("vault_restore", change_id=undo.saved.change_id)
        assert hive.snapshot() == done
