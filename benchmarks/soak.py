"""Shows whether the resident's memory levels under steady use: python -m benchmarks.soak VAULT

On a copy of the vault, in git, four hosts read, search, patch and save memory. No query comes twice. Each host
leaves after a while and a new one takes its place, and notes are edited and renamed from outside meanwhile.
"""

import argparse
import contextlib
import itertools
import random
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from benchmarks.scratch_copy import scratch_copy, wait_until_indexed
from tests.support.mcp_host import Host
from tests.support.sandbox import Sandbox, command
from tests.support.scratch import note

HOSTS = 4
CALLS_A_CONNECTION = 120
OUTSIDE_EDIT_EVERY_S = 2
PROJECT = "soak"


class Soak:
    def __init__(self, box: Sandbox, calls_a_second: float) -> None:
        self.box = box
        self.calls = [0] * HOSTS
        self.stopping = threading.Event()
        self._pause_s = HOSTS / calls_a_second
        files = sorted(path for path in box.root.rglob("*.md") if path.is_file())
        self._notes = [path.relative_to(box.root).as_posix() for path in files]
        self._asked: set[str] = set()

    def words(self, chance: random.Random, count: int) -> str:
        """From one of the vault's own notes, so that a search has something to find. Never the same twice."""
        for attempt in itertools.count():
            text = (self.box.root / chance.choice(self._notes)).read_text("utf-8", "ignore")
            found = re.findall(r"[^\W\d_]{4,12}", text) or ["empty"]
            words = " ".join(chance.choices(found, k=count + attempt // 20))
            if words not in self._asked:
                break
        self._asked.add(words)
        return words

    def conversation(self, host: Host, number: int, chance: random.Random) -> Iterator[object]:
        """Makes one call for each item."""
        own = f"{PROJECT}/host-{number}.md"
        yield host.call("session_briefing", project=PROJECT)
        yield host.call("vault_session_start", project=PROJECT, goal=self.words(chance, 4))
        while True:
            yield host.call("vault_query", path=chance.choice(self._notes))
            yield host.call("vault_search", query=self.words(chance, 2))
            yield host.call("vault_query", path=chance.choice(self._notes))
            yield host.call("vault_search", query=self.words(chance, 3), ranked=True)
            step = int(re.findall(r"step-(\d+);", self.box.read(own))[0])
            yield host.call("vault_patch", path=own, find=f"step-{step};", replace=f"step-{step + 1};")
            if step % 4 == 0:
                title, content = self.words(chance, 5), self.words(chance, 40)
                yield host.call("vault_save", project=PROJECT, type="decision", title=title, content=content)

    def run_hosts(self, number: int) -> None:
        chance = random.Random(number)
        while not self.stopping.is_set():
            with contextlib.closing(Host([command("hive-mcp")], self.box.env, f"host-{number}")) as host:
                for _ in itertools.islice(self.conversation(host, number, chance), CALLS_A_CONNECTION):
                    self.calls[number] += 1
                    if self.stopping.wait(chance.uniform(0, 2 * self._pause_s)):
                        break

    def edit_outside(self) -> None:
        chance, draft = random.Random(HOSTS), self.box.put(f"{PROJECT}/draft-0.md", note(body="A draft.\n"))
        for edit in itertools.count(1):
            if self.stopping.wait(OUTSIDE_EDIT_EVERY_S):
                return
            with (self.box.root / chance.choice(self._notes)).open("a", encoding="utf-8") as file:
                file.write(f"\n{self.words(chance, 8)}\n")
            if edit % 5 == 0:
                draft = draft.rename(draft.with_name(f"draft-{edit}.md"))


def report(soak: Soak, minutes: int, has_failed: Callable[[float], bool]) -> None:
    resident = psutil.Process(soak.box.status()["pid"])
    print("Minute    Calls  Memory (MB)  Threads  Open files  CPU (% of a core)")
    for minute in range(minutes + 1):
        if minute and has_failed(60):
            return
        files = resident.num_handles() if sys.platform == "win32" else resident.num_fds()
        print(
            f"{minute:6}{sum(soak.calls):9,}{resident.memory_info().rss / 2**20:13.1f}"
            f"{resident.num_threads():9}{files:12}{resident.cpu_percent():19.0f}",
            flush=True,
        )


def measure(box: Sandbox, minutes: int, calls_a_second: float) -> None:
    soak = Soak(box, calls_a_second)
    for number in range(HOSTS):
        box.put(f"{PROJECT}/host-{number}.md", note(body="step-0;\n"))
    box.init_git()
    box.commit_all()
    box.connect().close()  # starts the resident as a host does
    wait_until_indexed(box)
    time.sleep(5)  # so that minute 0 is the resident at rest
    with ThreadPoolExecutor(HOSTS + 1) as pool:
        jobs = [pool.submit(soak.edit_outside), *(pool.submit(soak.run_hosts, n) for n in range(HOSTS))]
        try:
            report(soak, minutes, lambda within_s: bool(wait(jobs, within_s, FIRST_EXCEPTION).done))
        finally:
            soak.stopping.set()
    for job in jobs:
        job.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument(
        "--rate", type=float, default=12, help="calls a second, at most, of all hosts together"
    )
    options = parser.parse_args()
    if min(options.minutes, options.rate) <= 0:
        parser.error("the numbers must be above 0")
    with scratch_copy(options.vault) as box:
        measure(box, options.minutes, options.rate)


if __name__ == "__main__":
    main()
