"""Past a limit: a quick, clear refusal, with the resident's memory capped. benchmarks/limits.py has the times."""

import contextlib
import difflib
import os
import random
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hive_desktop.base import limits
from hive_desktop.base.errors import TooBusy
from hive_desktop.client.link import Link
from hive_desktop.server.http.admission import RateLimit
from hive_desktop.text import diffing
from tests.support.scratch import eventually

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(28))
YAML = {
    "aliases.md": ALIASES,
    "deep.md": f"a: {'[' * 100_000}\n",
    "long.md": f"a: {'x' * limits.FRONTMATTER_BYTES}\n",
}


@pytest.fixture
def capped(box):
    """An agent, whose resident may allocate 1 GiB and must not be replaced."""
    resource = pytest.importorskip("resource")
    box.put("a.md", "a\n")
    host = box.connect(MALLOC_ARENA_MAX="2")
    pid = box.status()["pid"]
    resource.prlimit(pid, resource.RLIMIT_DATA, (1024 * limits.MIB,) * 2)
    yield host
    host.call("vault_patch", path="a.md", find="a", replace="b")
    assert box.status()["pid"] == pid
    assert "Traceback" not in (box.home / "hive.log").read_text()


def test_oversized_calls_are_refused_in_plain_words(box, capped):
    with open(box.put("huge.md", ""), "wb") as sparse:
        sparse.truncate(4096 * limits.MIB)
    box.put("large.txt", "text\n" * (limits.NOTE_BYTES // 5))
    patch = {"find": "a", "replace": "a"}
    for words, tool, arguments in [
        ("limit of 16 MiB", "vault_write", {"path": "b.md", "content": "x" * (limits.NOTE_BYTES + 1)}),
        ("limit of 32 MiB", "vault_write", {"path": "b.md", "content": "x" * limits.REQUEST_BYTES}),
        ("limit of 16 MiB", "vault_write", {"path": "large.txt", "content": "one line too many"}),
        ("limit of 16 MiB", "vault_query", {"path": "huge.md"}),
        ("limit of 16 MiB", "vault_delete", {"path": "huge.md"}),
        ("at most 500", "vault_patch", {"path": "a.md", "patches": [patch] * 501}),
        ("several calls", "vault_patch", {"path": "large.txt", "patches": [patch] * 500}),
        ("1024 characters", "vault_query", {"path": "a/" * 100_000}),
        ("200", "vault_search", {"query": "a" * 201, "use_regex": True}),
    ]:
        refusal = capped.refused(tool, **arguments)
        assert words in refusal
        assert len(refusal) < 400


def test_yaml_past_its_limits_is_refused_from_agents_and_named_in_health(box, capped):
    for path, block in YAML.items():
        text = f"---\n{block}---\nneedle\n"
        assert "frontmatter is not valid" in capped.refused("vault_write", path=path, content=text)
        box.put(f"10_projects/p/{path}", text)
    capped.call("vault_move", path="a.md", to="c.md")  # which looks at the whole vault first
    capped.call("vault_move", path="c.md", to="a.md")
    found, health = (
        capped.call("vault_search", query="needle"),
        capped.call("vault_health", checks=["frontmatter"]),
    )
    assert all(path in found and path in health for path in YAML)


def test_a_note_of_nothing_but_markup_is_searched_as_text_and_named_in_health(box, capped):
    capped.call(
        "vault_write", path="10_projects/p/dense.md", content="[[a]] " * 2_500_000 + "\n# End\nneedle\n"
    )
    assert "dense.md" in capped.call("vault_search", query="needle")
    assert "Markdown marks" in capped.refused("vault_query", path="10_projects/p/dense.md", heading="End")
    assert "Markdown marks" in capped.call("vault_health", checks=["frontmatter"])


def test_a_burst_of_the_largest_requests_is_refused_one_by_one(box, capped):
    client = box.http()
    body = b'{"path": "a.md", "content": "%b"}' % (b"x" * (limits.REQUEST_BYTES - 100))
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: client.post("/api/v1/ops/vault_write", content=body), range(12)))
    assert {reply.status_code for reply in replies} <= {413, 429}


def test_too_many_connections_are_turned_away_until_some_close(box, capped):
    client = box.http()
    hello = {"version": "0", "vault": str(box.root), "environment": {}}
    with contextlib.ExitStack() as opened:
        with pytest.raises(TooBusy, match="256 hosts are connected"):
            for number in range(limits.CONNECTIONS + 1):
                link = opened.enter_context(contextlib.closing(Link(str(box.home))))
                link.ask("mcp", launcher=str(number), **hello)
        for _ in range(limits.CONNECTIONS):
            opened.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port)))
        assert client.get("/healthz").status_code == 503
        capped.call("vault_list")
    eventually(lambda: client.get("/healthz").status_code == 200)


def test_a_flood_of_wrong_tokens_is_slowed_and_the_right_one_still_works(box):
    box.connect()
    stranger = box.http("wrong")
    replies = (stranger.post("/api/v1/ops/vault_list") for _ in range(5000))
    assert next(reply for reply in replies if reply.status_code == 429).headers["retry-after"] == "1"
    assert box.http().post("/api/v1/ops/vault_list").status_code == 200


def test_one_credential_may_burst_to_twice_the_rate_and_holds_up_no_other():
    rate, admitted = RateLimit(limits.HTTP_REQUESTS_PER_SECOND), 0
    with pytest.raises(TooBusy, match="500 requests a second"):
        for admitted in range(100_000):  # noqa: B007
            rate.admit("one")
    assert admitted >= 2 * limits.HTTP_REQUESTS_PER_SECOND
    rate.admit("another")


def test_usage_rows_and_keys_are_bounded_and_the_newest_stay(hive, monkeypatch):
    monkeypatch.setattr(limits, "IDEMPOTENCY_KEYS", 3)
    for number in (*range(6), 5):
        hive.call("vault_write", path="a.txt", content=f"{number}\n", idempotency_key=str(number))
        hive.vault.state.tidy()
    assert hive.read("a.txt").split() == list("012345")
    hive.vault.state.usage.prune(keep=2)
    counts = "SELECT (SELECT count(*) FROM call_keys), (SELECT count(*) FROM usage)"
    assert hive.vault.state.database.rows(counts) == [(3, 2)]


def test_the_log_is_bounded(tmp_path):
    script = """
import logging
from hive_desktop.base import limits, locations
from hive_desktop.resident.logs import start_logging
limits.LOG_BYTES = 10_000
locations.ensure_home()
start_logging("INFO")
for number in range(2000):
    logging.getLogger("hive_desktop").info("line %d", number)
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"HIVE_HOME": str(tmp_path)}, check=True)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 30_000
    assert (tmp_path / "hive.log").read_text().endswith("line 1999\n")


LINES = st.lists(st.sampled_from("abcdefgh"), max_size=30)


@given(LINES, LINES)
def test_a_diff_turns_the_old_text_into_the_new(old, new):
    assert patched(old, diffing.unified(old, new, "a", "b")) == new


def patched(old, diff):
    new, position = [], 0
    for line in list(diff)[2:]:
        if header := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(header[1]) - (not header[2])
            new, position = new + old[position:start], start
        else:
            assert line[0] == "+" or old[position] == line[1:]
            position += line[0] != "+"
            new += [line[1:]] * (line[0] != "-")
    return new + old[position:]


def test_a_huge_diff_comes_back_coarse_and_a_small_one_in_a_huge_note_exact():
    old, new = ([str(n) for n in random.Random(seed).choices(range(150), k=100_000)] for seed in (1, 2))
    assert patched(old, diffing.unified(old, new, "a", "b")) == new
    edited = [*old[:50_000], "new", *old[50_001:]]
    diff = list(diffing.unified(old, edited, "a", "b"))
    nearby = difflib.unified_diff(old[49_990:50_010], edited[49_990:50_010])
    assert diff[2:] == ["@@ -49998,7 +49998,7 @@", *list(nearby)[3:]]


def test_the_page_lists_every_limit_at_its_value():
    page = (Path(__file__).parents[2] / "docs/safety.md").read_text(encoding="utf-8")
    listed = {
        name: int(number.replace(",", "")) * {"MiB": limits.MIB, "KiB": 1024, "": 1}[unit]
        for name, number, unit in re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) ?([KM]iB|)", page, re.MULTILINE)
    }
    assert listed == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MIB"}
