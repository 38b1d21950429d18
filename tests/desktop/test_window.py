"""The real pywebview window, on the app's pages and on one of the test's own with a strict CSP."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.sandbox import command
from tests.support.scratch import eventually

NOTE = "obsidian://open?path=%2Fvault%2FA%20note.md"
LINKS = ["obsidian://new?file=Note&overwrite", NOTE]
HIGHLIGHT, PRIMARY_BUTTON = (240, 235, 254), (111, 72, 224)


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
        self.end_headers()
        links = "".join(f'<a style="display: block; height: 50vh" href="{link}">Link</a>' for link in LINKS)
        self.wfile.write(f'<body style="margin: 0; background: #0a0">{links}</body>'.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def page():
    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_link_to_a_note_opens_outside_and_the_window_ends_with_its_parent(desktop, sandbox, page):
    run = [command("hive-desktop"), "window"]
    with subprocess.Popen(
        run, env=sandbox.env | desktop.environment, stdin=subprocess.PIPE, bufsize=0
    ) as window:
        window.stdin.write(f"{page}\n".encode())
        eventually(lambda: desktop.screenshot().getpixel((640, 430))[:3] == (0, 170, 0), 60)

        def click_both_links():
            for height in (200, 650):
                desktop.xdotool("mousemove", 640, height, "click", 1)
            return desktop.opened()

        assert set(eventually(click_both_links)) == {NOTE}
        assert desktop.screenshot().getpixel((640, 430))[:3] == (0, 170, 0)
    assert window.returncode == 0


def test_the_apps_pages_update_by_themselves_and_keep_what_is_typed(desktop, sandbox):
    """The window lacks some of a browser's features, such as local storage."""
    sandbox.put("Journal/day.md", "Rain.\n")
    sandbox.serve()
    host = sandbox.connect("cursor", HIVE_REVIEW_FOLDERS="Journal")

    def top_of(colour, left, right):
        """The first row of the screen in which the colour fills more than a letter's stroke."""
        strip = desktop.screenshot().convert("RGB").crop((left, 0, right, 860))
        at = strip.tobytes().find(bytes(colour) * 30)
        return at // 3 // strip.width if at >= 0 else None

    run = [command("hive-desktop"), "window"]
    with subprocess.Popen(
        run, env=sandbox.env | desktop.environment, stdin=subprocess.PIPE, bufsize=0
    ) as window:
        ticket = sandbox.http(sandbox.admin_key).post("/api/v1/tickets").json()["url"]
        window.stdin.write(f"{ticket}\n".encode())
        health = eventually(lambda: top_of(HIGHLIGHT, 0, 250), 60)
        window.stdin.write(f"{sandbox.status()['url']}/review\n".encode())
        eventually(lambda: top_of(HIGHLIGHT, 0, 250) not in (None, health))

        host.call("vault_patch", path="Journal/day.md", find="Rain", replace="Sun")
        eventually(lambda: top_of(PRIMARY_BUTTON, 900, 1280))
        desktop.xdotool("mousemove", 150, 600, "click", 1, "key", "j")
        eventually(lambda: top_of(HIGHLIGHT, 500, 800))  # the chosen proposal
        desktop.xdotool("type", "cHalf")
        eventually(lambda: not top_of(HIGHLIGHT, 500, 800))
        host.call("vault_write", path="Journal/other.md", content="More.\n", operation="create")
        eventually(lambda: top_of(HIGHLIGHT, 500, 800))  # the notice that the page has changed
        desktop.xdotool("type", " typed")
        desktop.xdotool("key", "Tab", "Return")
        eventually(lambda: '"Half typed"' in host.call("vault_list", kind="proposals"))
