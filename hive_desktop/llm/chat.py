"""Chat completions and the list of models."""

import re
import time
from dataclasses import dataclass
from typing import Any

from hive_desktop.base import limits
from hive_desktop.base.errors import Invalid
from hive_desktop.llm.client import ModelFailed, request
from hive_desktop.llm.endpoints import Endpoint

_THINKING = re.compile(r"\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
# OpenRouter's catalogue alone is close to a megabyte.
_MODEL_LIST_BYTES = 16 * limits.MIB


@dataclass(frozen=True)
class Completion:
    text: str
    """Blank when the model said nothing usable; that is paid for too."""
    model: str
    tokens: int
    cost_usd: float
    """As OpenRouter reports it; 0 from an endpoint that reports none."""
    seconds: float
    cut_short: bool


def complete(
    endpoint: Endpoint,
    prompt: str,
    *,
    system: str = "",
    max_tokens: int,
    timeout_s: float,
    schema: dict[str, Any] | None = None,
) -> Completion:
    """`schema` asks for JSON of that shape. Not every model obeys, so the caller still checks."""
    if not endpoint.model:
        raise Invalid("No model is named for the worker.", "Set worker_model in the settings.")
    messages = [{"role": "system", "content": system}] if system else []
    payload: dict[str, Any] = {
        "model": endpoint.model,
        "messages": [*messages, {"role": "user", "content": prompt}],
        "max_tokens": max_tokens,
        "stream": False,
    }
    if schema:
        payload["temperature"] = 0.2
        payload["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": schema},
        }
    started = time.monotonic()
    reply = request(endpoint, "chat/completions", payload, timeout_s)
    choices = reply.get("choices")
    if not (isinstance(choices, list) and choices):
        raise ModelFailed(f"The model at {endpoint.origin} answered with no choices.", "Try another model.")
    finish = _member(choices[0], "finish_reason")
    content = _member(_member(choices[0], "message"), "content")
    text = content if isinstance(content, str) and finish != "error" else ""
    if thinking := _THINKING.match(text):
        text = text[thinking.end() :]
    usage = reply.get("usage")
    tokens = _amount(usage, "total_tokens") or _amount(usage, "prompt_tokens") + _amount(
        usage, "completion_tokens"
    )
    return Completion(
        text.encode(errors="replace").decode().strip(),
        endpoint.model,
        int(tokens),
        _amount(usage, "cost"),
        time.monotonic() - started,
        cut_short=finish == "length",
    )


def list_models(endpoint: Endpoint, timeout_s: float) -> list[str]:
    # Ollama sends null, not an empty list, before a model is pulled.
    listed = request(endpoint, "models", None, timeout_s, _MODEL_LIST_BYTES).get("data")
    names = (_member(model, "id") for model in listed) if isinstance(listed, list) else ()
    return sorted(name for name in names if isinstance(name, str) and name.isprintable())


def _member(container: object, key: str) -> object:
    return container.get(key) if isinstance(container, dict) else None


def _amount(usage: object, key: str) -> float:
    """A negative or absurd figure must not undo the month's spending or overflow its record."""
    value = _member(usage, key)
    return float(value) if isinstance(value, int | float) and 0 < value < 1e9 else 0.0
