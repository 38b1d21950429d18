"""How time and memory grow with a note's size, and what the largest requests cost other agents. Linux only.

python -m benchmarks.limits [growth] [largest] [move]
"""

import contextlib
import os
import random
import resource
import statistics
import sys
import tempfile
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hive_desktop.base import limits
from tests.support.in_process import InProcessHive
from tests.support.sandbox import Sandbox, scratch_environment

LONG_NOTE_BYTES = 100_000
BACKLINKS = 5000
MEMORY_CAP = 2048 * limits.MIB


def prose(size, seed=0, line_end="\n"):
    chance, lines, length = random.Random(seed), [], 0
    words = [f"{chance.getrandbits(24):x}" for _ in range(2000)] + ["café", "[[other]]", "#tag", "`code`"] * 5
    while length < size - 200:
        text = " ".join(chance.choices(words, k=12))
        lines.append(f"## Part {len(lines)}" if len(lines) % 20 == 0 else f"{text} ({len(lines)})")
        length += len(lines[-1].encode()) + len(line_end)
    return line_end.join([*lines, ""])


def shuffled_rows(size, seed):
    """Few distinct lines, which is a diff's worst case."""
    return "".join(
        f"| row {number:03} |\n" for number in random.Random(seed).choices(range(150), k=size // 12)
    )


def patches(count):
    return [{"find": f"({20 * n + 1})", "replace": f"[{n}]"} for n in range(count)]


def growth_cases(hive, size):
    """Each is a name and the call to measure, yielded once its notes are in place."""

    def tool(name, **arguments):
        return lambda: (hive.call(name, **arguments), hive.vault.indexer.settle(600))

    text = prose(size)
    yield "create and index", tool("vault_write", path="a.md", content=text, operation="create")
    yield "read", tool("vault_query", path="a.md")
    yield "append under a heading", tool("vault_write", path="a.md", content="more", heading="Part 20")
    yield "40 patches", tool("vault_patch", path="a.md", patches=patches(40))
    yield "search", tool("vault_search", query="café", ranked=True)
    hive.put("other.md", "other\n")
    yield "move, rewriting its links", tool("vault_move", path="other.md", to="moved.md", commit=False)
    hive.put("rows.md", shuffled_rows(size, 1))
    rewrite = hive.result("vault_write", path="rows.md", content=shuffled_rows(size, 2), operation="replace")
    yield "diff of a rewrite", tool("vault_history", change_id=rewrite.saved.change_id)
    yield "undo", tool("vault_restore", path="rows.md")
    for number, unit in enumerate(("[", "[[a]] ", "> - ", "*a `", "<a ", "- a\n", "token: ", "e\u0301")):
        content = unit * (size // len(unit.encode()))
        yield f"create and index {unit!r} repeated", tool("vault_write", path=f"{number}.md", content=content)


def measure_growth(folder, size, traced):
    figures = {}
    with contextlib.closing(InProcessHive(folder / f"{size}-{traced}")) as hive:
        for name, call in growth_cases(hive, size):
            hive.vault.indexer.settle(600)
            if traced:
                tracemalloc.start()
            started = time.process_time()
            call()
            figures[name] = tracemalloc.get_traced_memory()[1] if traced else time.process_time() - started
            tracemalloc.stop()
    return figures


def growth(folder):
    measure_growth(folder, LONG_NOTE_BYTES // 2 + 20_000, False)  # imports and caches
    sizes = (LONG_NOTE_BYTES, 10 * LONG_NOTE_BYTES)
    cpu = [measure_growth(folder, size, False) for size in sizes]
    heap = [measure_growth(folder, size, True) for size in sizes]
    print("| Call | CPU, 100 KB | CPU, 1 MB | Peak heap, 100 KB | Peak heap, 1 MB |\n|---|--:|--:|--:|--:|")
    for name in cpu[0]:
        cells = [f"{run[name] * 1000:.0f} ms" for run in cpu] + [f"{run[name] / 1e6:.1f} MB" for run in heap]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def largest_cases(box, host):
    def tool(name, **arguments):
        return lambda: "refused" if host.attempt(name, **arguments)[0] else "done"

    def burst():
        def send(_):
            return client.post("/api/v1/ops/vault_write", content=body).status_code

        with ThreadPoolExecutor(64) as pool:
            return "refused" if set(pool.map(send, range(64))) <= {413, 429} else "failed"

    size = limits.NOTE_BYTES - 10_000
    yield "nothing", lambda: time.sleep(3) or "done"
    yield "create a 16 MiB note", tool("vault_write", path="big.md", content=prose(size))
    yield "1 patch to it", tool("vault_patch", path="big.md", find="(2)", replace="two")
    yield "500 patches to it", tool("vault_patch", path="big.md", patches=patches(500))
    box.put("crlf.md", prose(limits.MIB, line_end="\r\n"))
    yield "500 patches to a 1 MiB note with CRLF", tool("vault_patch", path="crlf.md", patches=patches(500))
    box.put("rows.txt", shuffled_rows(size, 1))
    host.call("vault_write", path="rows.txt", content=shuffled_rows(size, 2), operation="replace")
    client = box.http()
    newest = client.post("/api/v1/ops/vault_history", json={"path": "rows.txt"}).json()["changes"][0]["id"]
    yield "diff of a 16 MiB rewrite", tool("vault_history", change_id=newest)
    yield "create 16 MiB of links", tool("vault_write", path="links.md", content="[[a]] " * (size // 6))
    body = b'{"path": "a.md", "content": "%b"}' % (b"x" * (limits.REQUEST_BYTES - 100))
    yield "64 requests of 32 MiB at once", burst


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def largest(folder):
    print("| Request | Outcome | Seconds | Resident's CPU | Slowest patch | Slowest search | Peak memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with Sandbox(folder) as box:
        box.init_git()
        box.put("small.md", "count 0\n")
        host, bystander = box.connect(), Bystander(box)
        pid = box.status()["pid"]
        resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        for name, request in largest_cases(box, host):
            host.attempt("vault_search", query="let the index catch up")
            Path(f"/proc/{pid}/clear_refs").write_text("5")
            cpu_s = cpu_seconds(pid)
            with bystander.timing(bystander.patch, bystander.search) as timings:
                started = time.monotonic()
                outcome, seconds = request(), time.monotonic() - started
                host.attempt("vault_search", query="let the index catch up")
            peak = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
            cpu_s = cpu_seconds(pid) - cpu_s
            waits = " | ".join(f"{max(each, default=0):.2f} s" for each in timings)
            print(
                f"| {name} | {outcome} | {seconds:.1f} | {cpu_s:.1f} s | {waits} | {peak:.0f} MiB |",
                flush=True,
            )


def move(folder):
    """Another agent patches an unrelated note, until the move is committed and indexed."""
    print("| During | Seconds | Patches | Median | 95th percentile | Slowest |\n|---|--:|--:|--:|--:|--:|")
    (folder := folder / "move").mkdir()
    with Sandbox(folder) as box:
        box.init_git()
        box.put("small.md", "count 0\n")
        box.put("hub-0.md", "The hub.\n")
        text = prose(1200)
        for number in range(BACKLINKS):
            box.put(f"notes/{number % 50}/{number}.md", f"# {number}\n\nSee [[hub-0]].\n\n{text}")
        box.commit_all()
        host, bystander = box.connect(), Bystander(box)
        host.call("vault_search", query="let the index catch up")
        for number in range(4):
            with bystander.timing(bystander.patch) as timings:
                started = time.monotonic()
                if number:
                    host.call("vault_move", path=f"hub-{number - 1}.md", to=f"hub-{number}.md")
                else:
                    time.sleep(3)
                seconds = time.monotonic() - started
                host.call("vault_search", query="let the index catch up")
            waits = sorted(timings[0])
            figures = statistics.median(waits), waits[len(waits) * 95 // 100], waits[-1]
            name = f"a move with {BACKLINKS:,} backlinks" if number else "nothing"
            cells = " | ".join(f"{each * 1000:.0f} ms" for each in figures)
            print(f"| {name} | {seconds:.1f} | {len(waits)} | {cells} |", flush=True)


class Bystander:
    """Two other agents: one patches a small note, and one searches."""

    def __init__(self, box):
        self._hosts = box.connect(), box.connect()
        self._count = 0

    def patch(self):
        old, self._count = self._count, self._count + 1
        self._hosts[0].call("vault_patch", path="small.md", find=f"count {old}", replace=f"count {old + 1}")

    def search(self):
        self._hosts[1].attempt("vault_search", query="count")

    @contextlib.contextmanager
    def timing(self, *calls):
        """Yields a list, which ends up with the seconds that each repeat of each call took."""
        stop, timings = threading.Event(), []

        def repeat(call):
            seconds = []
            while not stop.wait(0.05):
                started = time.monotonic()
                call()
                seconds.append(time.monotonic() - started)
            return seconds

        with ThreadPoolExecutor() as pool:
            results = pool.map(repeat, calls)
            try:
                yield timings
            finally:
                stop.set()
            timings += results


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        environment = scratch_environment(Path(scratch))
        os.environ.clear()
        os.environ.update(environment)
        for part in sys.argv[1:] or ["growth", "largest", "move"]:
            {"growth": growth, "largest": largest, "move": move}[part](Path(scratch).resolve())
