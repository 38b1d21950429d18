"""Scores ranked search on a copy of any vault: python -m benchmarks.answers VAULT [QUESTIONS.json]

QUESTIONS.json is a list of {"question": "...", "relevant": ["folder/note.md"]}. Without it, each question
is a few words of one line of a note, shuffled, which only shows that what is written can be found.
"""

import argparse
import json
import random
import re
import statistics
from pathlib import Path
from typing import Any

from benchmarks.scratch_copy import scratch_copy, wait_until_indexed

_QUESTIONS, _WORDS = 300, 4


def remembered_words(root: Path) -> list[dict[str, Any]]:
    chance, questions = random.Random(0), []
    notes = sorted(path for path in root.rglob("*.md") if path.is_file())
    for path in chance.sample(notes, min(len(notes), _QUESTIONS)):
        lines = path.read_text("utf-8", "ignore").split("\n---\n", 1)[-1].splitlines()
        if long_lines := [words for line in lines if len(words := line.split()) >= 2 * _WORDS]:
            question = " ".join(chance.sample(chance.choice(long_lines), _WORDS))
            questions.append({"question": question, "relevant": [path.relative_to(root).as_posix()]})
    return questions


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("vault", type=Path)
    parser.add_argument("questions", type=Path, nargs="?")
    parser.add_argument(
        "--model", default="", help="another embedding model, as for the setting semantic_model"
    )
    options = parser.parse_args()
    recalls, reciprocal_ranks = [], []
    with scratch_copy(options.vault) as box:
        given = options.questions
        if not (questions := json.loads(given.read_bytes()) if given else remembered_words(box.root)):
            raise SystemExit("There are no questions to ask.")
        host = box.connect(HIVE_SEMANTIC_MODEL=options.model)
        wait_until_indexed(box)
        for item in questions:
            reply = host.call("vault_search", query=item["question"], ranked=True)
            found, relevant = re.findall(r"(?m)^### (.+?) \(score: ", reply), set(item["relevant"])
            recalls.append(len(relevant.intersection(found[:5])) / len(relevant))
            reciprocal_ranks.append(next((1 / n for n, path in enumerate(found, 1) if path in relevant), 0))
    recall, reciprocal_rank = statistics.mean(recalls), statistics.mean(reciprocal_ranks)
    print(f"{len(recalls)} questions: recall@5 {recall:.3f}, MRR {reciprocal_rank:.3f}")


if __name__ == "__main__":
    main()
