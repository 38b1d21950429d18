"""Times the hooks as whole processes, with the app running.

    python -m benchmarks.hooks VAULT

A copy of the vault, in git, gets a project with 500 observations, 100 lessons and 100 tasks. Between the two hooks
an agent connects, saves a decision and leaves, so that every end writes a handover.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.observations import FOLDER, fill, words
from benchmarks.scratch_copy import scratch_copy, wait_until_indexed
from tests.support.sandbox import command

ROUNDS = 30


def measure(vault: Path) -> None:
    with scratch_copy(vault) as box:
        box.init_git()
        box.put(f"{FOLDER}/00-context.md", "\n".join(words(15) for _ in range(50)))
        box.put(f"{FOLDER}/11-tasks.md", "".join(f"- [ ] {words(8)}\n" for _ in range(100)))
        box.put(
            f"{FOLDER}/90-lessons.md",
            "".join(f"### [2026-01-01] {words(5)}\n{words(40)}\n" for _ in range(100)),
        )
        fill(box, 500)
        (code := box.root.with_name("alpha")).mkdir()
        box.serve(box.root)
        wait_until_indexed(box)
        box.manage("hosts", "add", "codex", "--vault", box.root)
        times: dict[str, list[float]] = {}

        def run(label: str, event: str, folder: Path) -> bytes:
            arguments = [command("hive-mcp"), "hook", event, "--host", "codex"]
            sent, started = json.dumps({"cwd": str(folder)}).encode(), time.perf_counter()
            output = subprocess.run(
                arguments, input=sent, env=box.env, stdout=subprocess.PIPE, check=True
            ).stdout
            times.setdefault(label, []).append(1000 * (time.perf_counter() - started))
            return output

        for _ in range(ROUNDS):
            assert b"Current Decisions" in run("Start, in a project", "session-start", code)
            assert b"Vault Projects" in run("Start, elsewhere", "session-start", code.parent)
            host = box.connect("codex-mcp-client", code)
            host.call("vault_save", type="decision", title=words(6), content=words(60))
            host.close()
            run("End, writing a handover", "session-end", code)
        assert len(list((box.root / FOLDER).glob("memory/sessions/*/*.md"))) == ROUNDS
        print(f"Median, 95th percentile and first of {ROUNDS} runs")
        for label, each in times.items():
            figures = (statistics.median(each), statistics.quantiles(each, n=20)[-1], each[0])
            print(f"  {label:26}" + "".join(f"{figure:7.0f} ms" for figure in figures))


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
