"""Writing as an agent, and looking at git as the user."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.scratch import eventually

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or file names")


def create(hive, path, content="text\n", **more):
    return hive.call("vault_write", path=path, content=content, operation="create", **more)


def append(hive, path, content, caller=None, **more):
    return hive.call("vault_write", caller, path=path, content=content, **more)


def seed(vault, **notes):
    for name, text in notes.items():
        vault.put(f"{name}.md", text)
    vault.commit_all()


def flush(hive):
    """What a tick does, without the wait."""
    return hive.vault.reconciler.commit_now(None)


def drained(hive):
    return eventually(lambda: hive.vault.state.journal.queue_depth() == 0)


def dirty(vault):
    return sorted(filter(None, vault.git("status", "--porcelain", "-z", "-uall", "--no-renames").split("\0")))


def committed_paths(vault, revision="HEAD"):
    listed = vault.git("show", "--name-only", "--no-renames", "--format=", "-z", revision)
    return sorted(filter(None, listed.split("\0")))


def problem(hive, key):
    return next((found for found in hive.vault.problems() if found.key == key), None)


def backlog(hive):
    found = hive.vault.reconciler.backlog()
    return None if found is None else {entry.path: entry.status for entry in found.entries}


def leftovers(vault):
    git_dir = vault.root / ".git"
    return [*git_dir.glob("hive-desktop-*"), *git_dir.rglob("*.lock")]


def script(file, body):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n", newline="\n")
    file.chmod(0o755)
    return file


def wrap_git(folder, before=":", after=":"):
    """A PATH on which `git` is the real one between two shell commands."""
    real = shlex.quote(shutil.which("git"))
    script(folder / "git", f'REAL={real}\n{before}\n$REAL "$@"\ncode=$?\n{after}\nexit $code')
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def run_until_killed(hive, statement, path):
    """Opens the vault in another process, which the `git` on this PATH is to kill."""
    code = f"""
import pathlib, sys
from tests.git.helpers import append
from tests.support.in_process import InProcessHive
hive = InProcessHive(pathlib.Path(sys.argv[1]))
{statement}
"""
    command = [sys.executable, "-c", code, str(hive.root)]
    assert (
        subprocess.run(command, env=os.environ | {"PATH": path}, cwd=Path(__file__).parents[2]).returncode
        == -9
    )


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid.strip()], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def install_plugin(vault, enabled=True, folder=".obsidian", **settings):
    vault.put(f"{folder}/plugins/obsidian-git/data.json", json.dumps(settings))
    vault.put(f"{folder}/community-plugins.json", json.dumps(["obsidian-git"] if enabled else []))


def make_conflict(vault, command="merge", path="a"):
    seed(vault, b="b\n", **{path: "base\n"})
    vault.git("switch", "-qc", "other")
    seed(vault, **{path: "theirs\n"})
    vault.git("switch", "-q", "main")
    seed(vault, **{path: "ours\n"})
    vault.git(command, "other", check=False)
