"""What a resident that runs for weeks does not hold on to."""

import platform
import subprocess
import sys

import pytest

from hive_desktop.server.http.credentials import Credentials
from hive_desktop.server.mcp.connection import Connection

_MEASURES_FREED_MEMORY = """
import threading, psutil
from hive_desktop.base import garbage

def megabytes():
    return psutil.Process().memory_info().rss / 2**20

def work():
    with turn:
        blocks = [b"x" * 10_000 for _ in range(3000)]
        kept.append(blocks[-1])  # above the rest, which `free` can then not give back
        del blocks
    all_done.wait()

garbage.share_one_arena()
before, kept, turn, all_done = megabytes(), [], threading.Lock(), threading.Barrier(4)
for thread in (threads := [threading.Thread(target=work) for _ in range(4)]):
    thread.start()
for thread in threads:
    thread.join()
held = megabytes() - before
garbage.release_free_memory()
print(held, megabytes() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is about glibc's allocator")
def test_threads_reuse_each_others_free_memory_and_it_is_given_back():
    held, left = map(float, subprocess.check_output([sys.executable, "-c", _MEASURES_FREED_MEMORY]).split())
    assert held < 60  # four threads took 30 MB each, in turn
    assert left < 10


def has_copy(caller):
    return caller.reads.copy_of(caller.reads.get("a.md")) is not None


def test_a_launcher_that_has_left_holds_no_copies_of_notes(plain_hive):
    plain_hive.put("a.md", "Zebras.")
    hello = {"launcher": "one", "vault": str(plain_hive.vault.root), "environment": {}}
    connection = Connection(plain_hive.vaults, hello)
    plain_hive.call("vault_query", connection.caller, path="a.md")
    assert has_copy(connection.caller)
    connection.close()
    assert not has_copy(connection.caller)


def test_only_the_latest_conversations_over_http_hold_copies_and_all_know_what_they_read(plain_hive):
    plain_hive.put("a.md", "Zebras.")
    plain_hive.call("vault_list")
    credentials, callers = Credentials(plain_hive.vaults, "agent"), []
    identity = credentials.identify(credentials.token_file.read_text())
    for conversation in range(100):
        callers.append(credentials.caller_for(identity, "mcp", str(conversation)))
        plain_hive.call("vault_query", callers[-1], path="a.md")
    assert [has_copy(caller) for caller in callers] == [False] * 68 + [True] * 32
    plain_hive.put("a.md", "Okapis.")
    replace = {"path": "a.md", "operation": "replace", "content": "Lions."}
    assert "changed since you read it" in plain_hive.refused("vault_write", callers[0], **replace)
