from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageStat

from hive_desktop.base.problems import Problem
from hive_desktop.desktop import wording
from hive_desktop.desktop.icons import Badge, draw_badge
from hive_desktop.desktop.menu import Commit, Pause, build_menu
from hive_desktop.desktop.notices import Notices
from hive_desktop.desktop.overview import Overview, VaultOverview
from hive_desktop.engine.commits.status import NextCommit
from hive_desktop.machine.handshake import Handshake

CLEAN = VaultOverview("a", "Notes", Path("/home/Notes"), uncommitted=0)
WAITING = VaultOverview("b", "Notes", Path("/office/Notes"), uncommitted=3, oldest_age_s=3700)
UNKNOWN = replace(CLEAN, uncommitted=None)
CONFLICT = replace(CLEAN, problems=(Problem("git-conflict", "error", "a.md has a conflict.", "Choose."),))


def labels(*vaults):
    return [item.label for item in build_menu(Overview(vaults))]


@pytest.mark.parametrize(
    ("vaults", "badge"),
    [
        ((CLEAN,), Badge("clean")),
        ((WAITING, WAITING, CLEAN), Badge("uncommitted", 6)),
        ((UNKNOWN, CLEAN), Badge("unknown")),
        ((), Badge("unknown")),
        ((WAITING, replace(CLEAN, proposals=2)), Badge("review", 2)),
        ((WAITING, CONFLICT), Badge("attention")),
        ((replace(CLEAN, paused=True),), Badge("paused")),
    ],
)
def test_the_icon_shows_what_matters_most(vaults, badge):
    assert Overview(vaults).badge == badge


def test_an_unknown_backlog_is_never_shown_as_none():
    assert "Uncommitted changes unknown" in labels(UNKNOWN)
    assert "Not tracked by git" in labels(replace(UNKNOWN, git_repo=False))


def test_vaults_of_one_name_are_told_apart_and_only_those_that_wait_are_committed():
    assert labels(CLEAN, WAITING)[:2] == [
        "home/Notes: everything is committed",
        "office/Notes: 3 uncommitted, oldest 1 h",
    ]
    assert Commit((WAITING.root,)) in [item.action for item in build_menu(Overview((CLEAN, WAITING)))]


def test_a_pause_covers_the_vaults_that_were_closed_for_being_idle():
    actions = [item.action for item in build_menu(Overview((CLEAN,), closed=(WAITING.root,)))]
    assert Pause((CLEAN.root, WAITING.root), paused=True) in actions


@pytest.mark.parametrize(
    ("coming", "words"),
    [
        (NextCommit("hive-desktop", 4, ""), "Hive Desktop commits agents' writes at "),
        (NextCommit("hive-desktop", None, ""), "Your own edits wait for Commit now"),
        (NextCommit("obsidian-git", 600, ""), "obsidian-git commits next, or else Hive Desktop at "),
        (
            NextCommit("obsidian-git", None, "obsidian-git commits every 10 min."),
            "obsidian-git commits every",
        ),
        (NextCommit("nobody", None, "Commits are waiting. Git is locked."), "Commits are waiting"),
    ],
)
def test_the_menu_says_who_commits_next(coming, words):
    assert labels(replace(WAITING, next_commit=coming))[2].startswith(words)


def test_an_idle_tray_wakes_only_when_an_age_in_it_changes():
    assert wording.true_for_s(Overview((CLEAN,))) is None
    assert wording.true_for_s(Overview((CLEAN, WAITING))) == 3500


def test_each_fault_is_notified_once_even_if_it_flickers():
    notices = Notices()
    moments = [
        (CLEAN,),
        (CONFLICT,),
        (CONFLICT,),
        (CLEAN,),
        (CONFLICT,),
        (CONFLICT, replace(CONFLICT, id="b")),
    ]
    assert [len(notices.due(Overview(vaults))) for vaults in moments] == [0, 1, 0, 0, 0, 1]


def test_a_failed_handshake_needs_attention():
    overview = Overview((CLEAN,), handshake=Handshake(False, problem="The launcher is gone."))
    assert overview.badge == Badge("attention") and wording.mcp(overview) == "MCP does not work"
    assert [notice.message for notice in Notices().due(overview)] == ["The launcher is gone."]


@pytest.mark.parametrize("panel", ["white", "black"])
def test_icons_differ_at_16_pixels_in_black_and_white(panel):
    badges = [Badge(state) for state in ("clean", "attention", "paused", "unknown")]
    badges += [Badge("uncommitted", count) for count in (1, 2, 12, 300, 2000)]
    badges += [Badge("review", count) for count in (1, 2)]
    seen = [Image.new("1", (16, 16), panel)]
    for badge in badges:
        shown = Image.alpha_composite(Image.new("RGBA", (16, 16), panel), draw_badge(badge).resize((16, 16)))
        shown = shown.convert("1", dither=Image.Dither.NONE)
        assert all(ImageStat.Stat(ImageChops.logical_xor(shown, other)).sum[0] >= 10 * 255 for other in seen)
        seen.append(shown)
