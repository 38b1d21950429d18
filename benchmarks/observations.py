"""Times saving and recalling observations over MCP stdio, at 500 and at 50,000 in one project.

    python -m benchmarks.observations [COUNT ...]

The text is random, drawn from a Zipf-distributed vocabulary, and the dates are spread over two years.
"""

import itertools
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hive_desktop.formats import observations, records
from tests.support.sandbox import Sandbox
from tests.support.scratch import eventually

FOLDER = "10_projects/alpha"
ROUNDS = 200

chance = random.Random(1)
WORDS = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(20_000)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))


def fill(box: Sandbox, count: int) -> None:
    for number in range(count):
        created = records.stamp(datetime.now(UTC) - timedelta(days=730 * number / count))
        record_id, title, kind = records.new_id(), words(6), chance.choice(observations.TYPES)
        path = records.path_for(FOLDER, "observations", created, title, record_id)
        new = observations.Observation(
            record_id, "alpha", kind, title, words(60), created, path, words(2).split()
        )
        box.put(path, observations.render(new))
    box.commit_all()


def measure(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, Sandbox(Path(scratch).resolve()) as box:
        box.init_git()
        fill(box, count)
        fullest = max(Counter(path.parent for path in (box.root / FOLDER).rglob("*.md")).values())
        host = box.connect()
        host.call("vault_list", project="alpha")
        eventually(lambda: not box.status()["vaults"][0]["indexing"], 900)
        tools = {
            "vault_save": lambda: {
                "project": "alpha",
                "type": "decision",
                "title": words(6),
                "content": words(60),
            },
            "vault_context": lambda: {"project": "alpha"},
            "vault_search plain": lambda: {"query": words(1)},
            "vault_search ranked": lambda: {"query": words(3), "ranked": True},
            "vault_search ranked, by type": lambda: {"query": words(3), "ranked": True, "type": "bugfix"},
            "vault_timeline": lambda: {"project": "alpha"},
        }
        print(
            f"{count:,} observations, at most {fullest:,} in a folder; median and 95th percentile of {ROUNDS} calls"
        )
        for label, arguments in tools.items():
            times = []
            for given in [arguments() for _ in range(ROUNDS)]:
                started = time.perf_counter()
                host.call(label.split()[0], **given)
                times.append(1000 * (time.perf_counter() - started))
            print(
                f"  {label:30}{statistics.median(times):7.1f} ms{statistics.quantiles(times, n=20)[-1]:7.1f} ms"
            )


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (500, 50_000)):
        measure(size)
