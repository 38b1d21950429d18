"""The little that the relay needs to know about JSON-RPC."""

import json
import re

RequestId = str | int
KEEP = b"keep "
"""Starts a line from the resident that is not for the host: pairs of a key and its value, or null."""
_ID = re.compile(rb'"id"\s*:\s*(-?\d{1,18}|"[^"\\]{0,200}")')
_PARSE_ERROR, _SERVER_ERROR = -32700, -32000


def parse(line: bytes) -> dict[str, object] | None:
    try:
        message = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


def as_id(value: object) -> RequestId | None:
    return value if isinstance(value, str | int) and not isinstance(value, bool) else None


def guess_id(head: bytes, tail: bytes = b"") -> RequestId | None:
    """For a line that cannot be parsed. Clients put the id before the parameters or after them."""
    found = _ID.findall(head.partition(b'"params"')[0]) or _ID.findall(tail)
    try:
        return as_id(json.loads(found[-1])) if found else None
    except ValueError:
        return None


def failure(request_id: RequestId | None, method: object, text: str) -> bytes:
    """A tool call fails as a result, which the model gets to read; anything else as a protocol error."""
    body: dict[str, object]
    if method == "tools/call" and request_id is not None:
        body = {
            "result": {"content": [{"type": "text", "text": text}], "isError": True, "resultType": "complete"}
        }
    else:
        body = {"error": {"code": _SERVER_ERROR if method else _PARSE_ERROR, "message": text}}
    return json.dumps({"jsonrpc": "2.0", "id": request_id, **body}).encode() + b"\n"
