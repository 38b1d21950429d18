"""Replies of vault_ask."""

from hive_desktop.operations.asking import Answer, Source
from hive_desktop.server.replies.text import render


@render.register
def _answer(answer: Answer) -> str:
    question = " ".join(answer.question.split())[:300]
    if not answer.sources:
        return "\n\n".join([f"Nothing in the vault matches '{question}'.", *answer.notices])
    written = [f"## Answer (model: {answer.model})", answer.text] if answer.text else []
    sources = [_source(number, source) for number, source in enumerate(answer.sources, 1)]
    return "\n\n".join([f"# Ask: '{question}'", *written, "## Sources", *sources, *answer.notices])


def _source(number: int, source: Source) -> str:
    heading = f", under '{source.heading}'" if source.heading else ""
    place = f"line {source.line}{heading}" if source.line else "properties"
    return f"### [{number}] {source.path} ({place})\n> {source.text}"
