"""Memory across three runs of the real Codex, whose model is a script. CONTRIBUTING.md says how to run it."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

pytestmark = pytest.mark.skipif(
    not shutil.which("codex") or [name for _, name in socket.if_nameindex()] != ["lo"],
    reason="needs codex on the PATH, and a network namespace with only loopback",
)


@contextlib.contextmanager
def scripted_model(calls):
    """Makes one of `calls` for each request, and then stops. Gives its address and the requests' texts."""
    requests, waiting = [], list(calls)

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["content-length"])).decode())
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": "Done"}],
            }
            if waiting:
                name, arguments = waiting.pop(0)
                item = {"type": "function_call", "call_id": f"c{len(requests)}", "namespace": "mcp__hive"}
                item |= {"name": name, "arguments": json.dumps(arguments)}
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in (
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": "r"}},
            ):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


def run_codex(box, folder, *calls):
    with scripted_model(calls) as (address, requests):
        settings = (
            "model_provider=mock",
            f'model_providers.mock={{name="mock",base_url="{address}",wire_api="responses"}}',
            'mcp_servers.hive.default_tools_approval_mode="approve"',
        )
        # Nobody is there to trust the hooks, which Codex otherwise skips.
        command = ["codex", "exec", "--dangerously-bypass-hook-trust", "-m", "mock"]
        command += [part for setting in settings for part in ("-c", setting)]
        environment = {"HOME": box.env["HOME"], "PATH": os.environ["PATH"]}
        subprocess.run([*command, "Go on"], cwd=folder, env=environment, input=b"", check=True, timeout=120)
    return requests


def test_the_third_run_starts_with_the_reversed_decision_and_the_handover(sandbox, tmp_path):
    sandbox.put("10_projects/shop/00-context.md", "An online shop for tea.\n")
    subprocess.run(["git", "init", "-q", folder := tmp_path / "shop"], check=True)
    sandbox.serve(sandbox.root)
    assert sandbox.manage("hosts", "add", "codex", "--hooks").returncode == 0
    decision = {"type": "decision", "title": "Use PostgreSQL for orders", "content": "Many writers."}
    run_codex(sandbox, folder, ("vault_save", decision))
    (note,) = sandbox.root.glob("10_projects/shop/memory/observations/*/*.md")
    first_id = note.read_text().partition("id: ")[2].partition("\n")[0].strip('"')

    reversal = {"type": "decision", "title": "Use SQLite for orders", "content": "One writer is enough."}
    second = run_codex(sandbox, folder, ("vault_save", reversal | {"supersedes": first_id}))
    assert f"Many writers. (id {first_id})" in second[0]

    (third,) = run_codex(sandbox, folder)
    assert "One writer is enough." in third and "An online shop for tea." in third
    assert json.dumps('- Saved the decision "Use SQLite for orders"')[1:-1] in third
    assert "postgres" not in third.lower()
