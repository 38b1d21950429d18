"""Disks that fill up, turn read-only and go away. They are real, so most of this needs the right to mount."""

import contextlib
import os
import shutil
import subprocess
import sys

import pytest

from tests.safety import checks
from tests.support.in_process import InProcessHive
from tests.support.sandbox import Sandbox
from tests.support.scratch import eventually


class Disk:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        can_try = sys.platform == "linux" and shutil.which("mount")
        if not can_try or self._mount("-t", "tmpfs", "-o", "size=16m", "tmpfs").returncode:
            pytest.skip("a tmpfs cannot be mounted here")

    def _mount(self, *options):
        return subprocess.run(["mount", *options, self.folder], capture_output=True)

    def remount(self, option):
        self._mount("-o", f"remount,{option}").check_returncode()

    def unmount(self):
        subprocess.run(["umount", "--lazy", self.folder], capture_output=True)

    @contextlib.contextmanager
    def full(self, but_for=0):
        filler = self.folder / ".filler"
        with open(filler, "wb", buffering=0) as file:
            with contextlib.suppress(OSError):
                while True:
                    file.write(bytes(4096))
            file.truncate(file.tell() - but_for)
        yield
        filler.unlink()


@pytest.fixture
def disk(tmp_path):
    mounted = Disk(tmp_path.resolve() / "disk")
    yield mounted
    mounted.unmount()


@pytest.fixture
def hive(disk):
    """Only the vault is on the disk."""
    with contextlib.closing(InProcessHive(disk.folder / "vault")) as opened:
        opened.init_git()
        opened.put("a.md", "a\n")
        opened.put("long.md", "[[a]]\n" + "text\n" * 20_000)
        checks.start_users_work(opened)
        yield opened


def recovers(hive):
    """With no write to prompt it. A resident does this housekeeping every two seconds."""
    hive.vault.housekeeping()
    hive.configure(commit_tick_s=0.05)
    checks.assert_settles(hive)
    checks.assert_all_clear(hive)
    hive.call("vault_write", path="a.md", content="again\n", idempotency_key="key")
    assert hive.read("a.md").count("again") == 1


def test_a_full_disk_refuses_writes_whole_keeps_the_queue_and_serves_reads(hive, disk):
    hive.call("vault_write", path="a.md", content="queued\n")
    with disk.full(but_for=8192):
        assert "disk is full" in hive.refused("vault_move", path="a.md", to="new/b.md")
        assert not (hive.root / "new").exists()
    with disk.full():
        assert hive.vault.reconciler.commit_now(None).state == "failed"
        assert "disk is full" in hive.refused(
            "vault_write", path="a.md", content="again\n", idempotency_key="key"
        )
        assert "a.md" in hive.call("vault_search", query="queued")
        hive.vault.housekeeping()
        checks.assert_reported(hive, "The disk is full")
    recovers(hive)
    assert hive.git("show", "HEAD:a.md").startswith("a\nqueued\n")


def test_a_commit_that_runs_out_of_disk_at_any_point_harms_nothing(hive, disk):
    outcomes = set()
    for pages in range(14):
        hive.call("vault_write", path="a.md", content=f"{pages}\n")
        with disk.full(but_for=4096 * pages):
            outcomes.add(hive.vault.reconciler.commit_now(None).state)
        assert checks.leftovers(hive) == []
    assert outcomes == {"failed", "committed"}
    recovers(hive)
    checks.assert_history_is_clean(hive)


def test_a_disk_that_turns_read_only_is_reported_until_it_turns_back(hive, disk):
    hive.call("vault_list")
    disk.remount("ro")
    assert "Read-only file system" in hive.refused("vault_delete", path="a.md")
    checks.assert_reported(hive, "Read-only file system")
    disk.remount("rw")
    recovers(hive)


@pytest.mark.parametrize("locked", ["a.md", ""], ids=["file", "folder"])
def test_a_read_only_file_or_folder_is_respected_even_by_root(tmp_path, locked):
    if sys.platform == "win32" and not locked:
        pytest.skip("Windows has no read-only folders")
    with contextlib.closing(InProcessHive(tmp_path.resolve() / "vault")) as hive:
        hive.init_git()
        hive.put("a.md", "a\n")
        checks.start_users_work(hive)
        mode = (hive.root / locked).stat().st_mode
        (hive.root / locked).chmod(mode & 0o555)
        assert "read-only" in hive.refused("vault_patch", path="a.md", find="a", replace="b")
        assert "read-only" in hive.refused("vault_move", path="a.md", to="sub/b.md")
        assert "read-only" in hive.refused("vault_delete", path="a.md")
        checks.assert_reported(hive, "read-only")
        (hive.root / locked).chmod(mode)
        recovers(hive)


def test_an_empty_mount_point_is_an_offline_vault_and_gets_no_notes(disk, tmp_path):
    with contextlib.closing(InProcessHive(disk.folder)) as hive:
        hive.init_git()
        hive.put("a.md", "a\n")
        checks.start_users_work(hive)
        hive.call("vault_write", path="a.md", content="queued\n")
        shutil.copytree(disk.folder, tmp_path / "drive")
        disk.unmount()
        assert "offline" in hive.refused("vault_write", path="a.md", content="lost under the mount\n")
        checks.assert_reported(hive, "offline")
        assert os.listdir(disk.folder) == []
        subprocess.run(["mount", "--bind", tmp_path / "drive", disk.folder], check=True)
        recovers(hive)
        assert hive.read("a.md") == "a\nqueued\nagain\n"


def test_with_our_own_files_on_the_full_disk_too_every_answer_is_true(disk, nursery_variables):
    with Sandbox(disk.folder) as box:
        box.env |= nursery_variables
        box.init_git()
        box.put("a.md", "a\n")
        checks.start_users_work(box)
        host, written = box.connect(HIVE_COMMIT_TICK_S="0.1"), ["a"]
        for pages in range(0, 60, 3):
            with disk.full(but_for=4096 * pages):
                was_refused, text = host.attempt("vault_write", path="a.md", content=f"{pages}\n")
                assert not was_refused or "disk is full" in text
                written += [] if was_refused else [str(pages)]
                assert host.call("vault_query", path="a.md").split() == written
                if not pages:
                    checks.assert_reported(host, "disk is full")
        assert 1 < len(written) < 20

        with disk.full():
            box.kill_resident()
            eventually(lambda: box.status() is None)
            was_refused, text = host.attempt("vault_write", path="b.md", content="x" * 200_000)
            assert was_refused
            assert "disk" in text
        host.call("vault_write", path="a.md", content="last\n")
        assert box.read("a.md").split() == [*written, "last"]
        checks.assert_settles(box)
        checks.assert_all_clear(host)
