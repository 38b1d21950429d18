import json
import subprocess
import sys
from pathlib import Path


def test_the_answers_benchmark_scores_a_copy_and_leaves_the_vault_alone(plain_hive, tmp_path):
    plain_hive.put("a b.md", "The disks are in the attic.")
    questions = tmp_path / "questions.json"
    questions.write_text(
        json.dumps([{"question": text, "relevant": ["a b.md"]} for text in ("disk?", "cat?")])
    )
    before = plain_hive.snapshot()
    command = [sys.executable, "-m", "benchmarks.answers", plain_hive.root, questions]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert printed.strip() == "2 questions: recall@5 0.500, MRR 0.500"
    assert plain_hive.snapshot() == before
