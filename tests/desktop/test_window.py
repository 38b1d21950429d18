"""The real pywebview window, on a page of the test's own with a strict CSP."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.sandbox import command
from tests.support.scratch import eventually

NOTE = "obsidian://open?path=%2Fvault%2FA%20note.md"
LINKS = ["obsidian://new?file=Note&overwrite", NOTE]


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
