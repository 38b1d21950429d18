"""The real icon and menu, on a virtual desktop."""

import os
import re
import signal
from pathlib import Path
from urllib.parse import quote

from tests.support.scratch import eventually

CLEAN, UNCOMMITTED, ATTENTION, GREY = (244, 241, 234), (255, 194, 51), (255, 143, 128), (201, 212, 227)
REVIEW = (201, 184, 255)


def write(host, path):
    return host.call("vault_write", project="p", operation="create", path=path, content="Text\n")


def test_the_icon_follows_a_write_and_the_menu_commits_pauses_and_quits(desktop, sandbox, launch):
    desktop.start_panel()
    host = sandbox.connect("test-agent")  # its headless resident is taken over
    app = launch("--background", **desktop.environment)
    eventually(lambda: desktop.icons_of(CLEAN) == 1)

    write(host, "first_note.md")
    sandbox.put("Mine.md", "typed in Obsidian")
    eventually(lambda: desktop.icons_of(UNCOMMITTED) == 1)
    eventually(lambda: "2 uncommitted, oldest under a minute" in desktop.menu_text())
    eventually(lambda: "MCP works, 1 agent connected\ntest-agent (agent)" in desktop.menu_text())
    assert "Hive Desktop commits agents' writes at " in desktop.menu_text()

    desktop.choose("Commit now")
    eventually(lambda: desktop.icons_of(CLEAN) == 1)
    committed = sandbox.git("show", "--name-only", "--format=").split()
    assert committed == ["10_projects/p/first_note.md", "Mine.md"]

    desktop.choose("Recent agent writes", "p/first_note, by test-agent")
    note = quote(str(sandbox.root / committed[0]), safe="")
    assert eventually(desktop.opened) == [f"obsidian://open?path={note}"]

    desktop.choose("Pause agent writes")
    eventually(lambda: desktop.icons_of(GREY) == 1)
    assert "paused" in host.refused("vault_write", project="p", section="context", content="More")
    desktop.choose("Pause agent writes")
    eventually(lambda: desktop.icons_of(CLEAN) == 1)

    desktop.choose("Start at login")
    eventually(Path(sandbox.env["HOME"], ".config/autostart/hive-desktop.desktop").exists)
    eventually(lambda: [entry.label for entry in desktop.menu() if entry.checked] == ["Start at login"])

    write(host, "last.md")
    eventually(lambda: "1 uncommitted" in desktop.menu_text() and "p/last" in desktop.menu_text())
    desktop.choose("Quit")
    assert app.wait(30) == 0, app.output()
    assert sandbox.git("status", "--porcelain") == ""
    assert "quit" in host.refused("vault_list")
    assert "Traceback" not in app.output()


def test_a_stuck_backlog_and_proposals_are_each_notified_once_and_the_server_outlives_the_display(
    desktop, sandbox, launch
):
    desktop.start_panel()
    desktop.start_notifier()
    app = launch("--background", HIVE_COMMIT_TICK_S="0.1", **desktop.environment)
    host = sandbox.connect()
    lock = sandbox.put(".git/index.lock", "")
    os.utime(lock, (lock.stat().st_mtime - 600,) * 2)

    for count in (1, 2, 3):
        write(host, f"{count}.md")
        eventually(lambda count=count: f"{count} uncommitted" in desktop.menu_text())
    eventually(lambda: desktop.icons_of(ATTENTION) == 1)
    assert re.search(r"index.lock.*10\s+min", desktop.menu_text(), re.DOTALL)
    eventually(desktop.notifications)

    lock.unlink()
    eventually(lambda: desktop.icons_of(CLEAN) == 1)
    assert desktop.notifications() == 1

    asking = sandbox.connect("careful", HIVE_REVIEW_FOLDERS="10_projects")
    for count in (1, 2):
        write(asking, f"proposed-{count}.md")
        eventually(lambda count=count: f"Review {count} proposed change" in desktop.menu_text())
    eventually(lambda: (desktop.icons_of(REVIEW), desktop.notifications()) == (1, 2))

    for program in ("dbus-daemon", "Xvfb"):
        desktop.end(program)
    eventually(lambda: "display has gone" in (sandbox.home / "hive.log").read_text())
    write(host, "after.md")
    assert sandbox.status()["pid"] == app.pid
    app.send_signal(signal.SIGINT)
    assert app.wait(30) == 0
    assert sandbox.git("status", "--porcelain") == ""


def test_added_vaults_stay_in_the_menu_and_a_pause_covers_one_that_was_closed(
    desktop, sandbox, launch, tmp_path
):
    desktop.start_panel()
    launch("--background", HIVE_IDLE_CLOSE_S="0.1", **desktop.environment)
    for name in ("Added", "Visited"):
        (tmp_path / name).mkdir()
    sandbox.manage("vaults", "add", tmp_path / "Added")
    sandbox.connect(HIVE_VAULT_PATH=str(tmp_path / "Visited")).close()
    eventually(lambda: [vault["open"] for vault in sandbox.status()["vaults"]] == [True, True, False])
    eventually(lambda: "Added" in (text := desktop.menu_text()) and "Visited" not in text)

    desktop.choose("Pause agent writes")
    eventually(lambda: all(vault["paused"] for vault in sandbox.status()["vaults"]))
    host = sandbox.connect(HIVE_VAULT_PATH=str(tmp_path / "Visited"))
    assert "paused" in host.refused("vault_write", path="a.md", content="More")
