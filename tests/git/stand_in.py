"""A stand-in for obsidian-git 2.39 that runs its git commands in a loop while four agents write.

For a longer run than the test's: python -m tests.git.stand_in SECONDS
"""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from hive_desktop.calls.caller import Caller
from tests.git.helpers import append, dirty, install_plugin, seed
from tests.support.in_process import InProcessHive
from tests.support.sandbox import scratch_environment
from tests.support.scratch import ScratchVault

_NOTES = ("log", "tasks", "ideas")


@dataclass
class Plugin:
    root: Path
    runs: int = 0
    met_a_lock: int = 0
    other_failures: list[str] = field(default_factory=list)

    def git(self, *arguments):
        """None on a failure, which the plugin neither waits out nor retries."""
        command = ["git", "-c", "core.quotepath=off", *arguments]
        env = os.environ | {"OBSIDIAN_GIT": "1"}
        done = subprocess.run(command, cwd=self.root, env=env, capture_output=True, text=True)
        said = done.stdout + done.stderr
        if not done.returncode or "nothing to commit" in said or "no changes added" in said:
            return done.stdout
        if any(words in said for words in (".lock", "cannot lock ref", "nable to write index")):
            self.met_a_lock += 1
        else:
            self.other_failures.append(f"{arguments[0]}: {said}")
        return None

    def commit_and_sync(self):
        self.runs += 1
        status = self.git("status", "--porcelain", "-b", "-u").splitlines()[1:]
        assert not any("U" in line[:2] for line in status)
        if status and (self.git("add", "-A") is None or self.git("commit", "-m", "vault backup") is None):
            return
        self.git("fetch")
        if self.git("rev-parse", "HEAD") != self.git("rev-parse", "origin/main"):
            self.git("merge", "origin/main")
        if self.git("diff", "--name-only", "HEAD", "origin/main"):
            self.git("push")


def connect(vault, remote):
    vault.git("remote", "add", "origin", str(remote))
    vault.git("fetch", "-q")
    vault.git("config", "branch.main.remote", "origin")
    vault.git("config", "branch.main.merge", "refs/heads/main")


def bare_remote(folder):
    ScratchVault(folder).git("init", "-q", "--bare", "-b", "main")
    return folder


def _agent(hive, name, stop):
    chance, written = random.Random(name), []
    while not stop.wait(chance.uniform(0.01, 0.08)):
        written.append(f"{name}-{len(written)}")
        append(hive, f"{chance.choice(_NOTES)}.md", f"{written[-1]}\n", Caller(name, "agent"))
    return written


def _stage_as_the_user(hive, name):
    hive.put(name, "staged\n")
    while f"A  {name}" not in dirty(hive):
        hive.git("add", name, check=False)


def run_beside_plugin(hive, folder, *, hand_off, seconds, tick_s):
    """Checks that nothing was lost, and returns the plugin and the numbers of lines and of our commits."""
    install_plugin(hive, autoSaveInterval=1)
    seed(hive, **dict.fromkeys(_NOTES, "start\n"))
    connect(hive, remote := bare_remote(folder / "remote.git"))
    hive.git("push", "-q")
    phone = ScratchVault(folder / "phone")
    phone.init_git()
    connect(phone, remote)
    hive.configure(commit_tick_s=tick_s, auto_defer_to_external_committer=hand_off)
    assert hive.vault.reconciler.status().obsidian_git_present

    plugin, stop, chance = Plugin(hive.root), threading.Event(), random.Random(0)
    with ThreadPoolExecutor(4) as pool:
        agents = [pool.submit(_agent, hive, name, stop) for name in "abcd"]
        try:
            end = time.monotonic() + seconds
            while time.monotonic() < end or plugin.runs < 3:
                _stage_as_the_user(hive, staged := f"user-{plugin.runs}.md")
                if plugin.runs % 3 == 0:
                    phone.git("pull", "-q", "--no-rebase")
                    seed(phone, **{f"phone-{plugin.runs}": "from another device\n"})
                    phone.git("push", "-q")
                stop.wait(chance.uniform(0, 0.2))
                assert f"A  {staged}" in dirty(hive)
                plugin.commit_and_sync()
        finally:
            stop.set()
    written = sorted(line for agent in agents for line in agent.result())
    ours = len(hive.git("log", "--grep=^vault: ", "--format=%H").split())
    hive.close()
    plugin.commit_and_sync()

    pushed = ScratchVault(remote)
    lines = [line for name in _NOTES for line in pushed.git("show", f"main:{name}.md").split()[1:]]
    assert sorted(lines) == written
    history = pushed.git("log", "-p", "--format=")
    assert "<<<<<<<" not in history
    assert not [line for line in history.splitlines() if line[:1] == "-" and line[1:2] in tuple("abcd")]
    assert ".hive-" not in history
    ours_touched = set(pushed.git("log", "--grep=^vault: ", "--name-only", "--format=").split())
    assert ours_touched <= {f"{name}.md" for name in _NOTES}
    assert dirty(hive) == []
    assert len(list(hive.root.glob("phone-*.md"))) == len(list(phone.root.glob("phone-*.md")))
    return plugin, len(written), ours


def _report(seconds):
    for hand_off, tick_s in ((True, 5), (False, 5), (True, 0.2), (False, 0.2)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            with mock.patch.dict(os.environ, scratch_environment(folder), clear=True):
                hive = InProcessHive(folder / "vault")
                hive.init_git()
                plugin, lines, ours = run_beside_plugin(
                    hive, folder, hand_off=hand_off, seconds=seconds, tick_s=tick_s
                )
        print(
            f"hand-off {'on' if hand_off else 'off'}, tick {tick_s} s: {lines} lines, {ours} commits of ours; "
            f"in {plugin.runs} runs the plugin met a lock {plugin.met_a_lock} times",
            *plugin.other_failures,
            sep="\n  ",
        )


if __name__ == "__main__":
    _report(float(sys.argv[1]))
