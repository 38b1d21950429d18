"""A virtual Linux desktop: Xvfb, a window manager, a tray, a session bus and a notifier, all its own."""

import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import ImageGrab

from tests.support.scratch import eventually

PROGRAMS = ("Xvfb", "openbox", "trayer", "xdotool", "dbus-daemon", "dunst", "dunstctl")
WINDOW_TITLE = "Hive Desktop"

# No service folders, so the bus starts nothing that would outlive the test.
_BUS_CONFIG = """<busconfig><type>session</type><listen>unix:dir={folder}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""
# Each look at the desktop is costly, so polling loops are slowed to leave the CPU to the app.
_LOOK_S = 0.15
_MENU_PATH = "/org/ayatana/NotificationItem/hive_desktop/Menu"


@dataclass
class MenuEntry:
    label: str
    enabled: bool
    checked: bool
    children: list


class Desktop:
    def __init__(self):
        if (
            sys.platform != "linux"
            or not importlib.util.find_spec("gi")
            or not all(map(shutil.which, PROGRAMS))
        ):
            pytest.skip("needs the Linux desktop that `packaging/bootstrap.py test` installs")
        self._processes = {}
        # Not pytest's folder, whose path can be too long for a socket.
        self._folder = Path(tempfile.mkdtemp(prefix="desktop-"))
        opener = self._folder / "open"
        opener.write_text(f'#!/bin/sh\necho "$1" >> {self._folder}/opened\n')
        opener.chmod(0o755)
        self.environment = {
            "XDG_RUNTIME_DIR": str(self._folder),
            "BROWSER": str(opener),
            "GDK_BACKEND": "x11",
            "NO_AT_BRIDGE": "1",
            "LANG": "C.UTF-8",
        }

    def __enter__(self):
        try:
            screen = self._start(
                "Xvfb", "-displayfd", "1", "-screen", "0", "1280x860x24", "-nolisten", "tcp", "-noreset"
            )
            self.environment["DISPLAY"] = f":{int(screen.stdout.readline())}"
            (self._folder / "bus.conf").write_text(_BUS_CONFIG.format(folder=self._folder))
            bus = self._start("dbus-daemon", "--print-address", f"--config-file={self._folder}/bus.conf")
            self.environment["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
            self._start("openbox")
            # Until it obeys a request, the window manager can lose a window that appears.
            eventually(lambda: self.xdotool("set_num_desktops", 1, "get_num_desktops") == "1")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for program in reversed(list(self._processes)):
            self.end(program)
        shutil.rmtree(self._folder, ignore_errors=True)

    def start_panel(self):
        self._start("trayer", "--edge", "top", "--align", "left", "--height", "32")
        eventually(lambda: self._run("xdotool", "search", "--onlyvisible", "--class", "trayer"))

    def start_notifier(self):
        self._start("dunst")
        eventually(lambda: self._run("dunstctl", "count", "displayed").strip() == "0")

    def end(self, program):
        process = self._processes.pop(program)
        process.terminate()
        process.communicate()

    def screenshot(self):
        time.sleep(_LOOK_S)
        return ImageGrab.grab(xdisplay=self.environment["DISPLAY"])

    def icons_of(self, colour):
        """How many of the tray's slots show this colour."""
        panel = self.screenshot().convert("RGB")
        slots = (panel.crop((left + 8, 0, left + 24, 32)) for left in range(0, 160, 32))
        return sum(any(found == colour for _, found in slot.getcolors(512)) for slot in slots)

    def menu(self):
        """The menu as the app has published it to the panel."""
        from jeepney import DBusAddress, MessageType, message_bus, new_method_call
        from jeepney.io.blocking import open_dbus_connection

        time.sleep(_LOOK_S)
        with open_dbus_connection(self.environment["DBUS_SESSION_BUS_ADDRESS"]) as bus:
            for name in bus.send_and_get_reply(message_bus.ListNames()).body[0]:
                if name.startswith(":") and name != bus.unique_name:
                    menu = DBusAddress(_MENU_PATH, name, "com.canonical.dbusmenu")
                    with contextlib.suppress(TimeoutError):
                        request = new_method_call(menu, "GetLayout", "iias", (0, -1, []))
                        reply = bus.send_and_get_reply(request, timeout=2)
                        if reply.header.message_type == MessageType.method_return:
                            return _entries(reply.body[1])
        return []

    def menu_text(self):
        return "\n".join(entry.label for entry in _flattened(self.menu()))

    def choose(self, *labels):
        """Clicks the icon, then walks to an item with the keyboard, through submenus if need be."""
        keys = eventually(lambda: _keys_to(self.menu(), labels))
        self.open_menu()
        self._run("xdotool", "key", "--delay", "40", *keys)

    def open_menu(self):
        def is_open():
            return self._run("xdotool", "search", "--onlyvisible", "--maxdepth", "1", "--class", "hive")

        def click():
            self._run("xdotool", "mousemove", "16", "16", "click", "1")
            return eventually(is_open, 3)

        # The menu is published a moment before the icon docks, and a click until then hits the panel.
        eventually(lambda: is_open() or click())

    def windows(self):
        time.sleep(_LOOK_S)
        return self._run("xdotool", "search", "--onlyvisible", "--name", f"^{WINDOW_TITLE}$").split()

    def xdotool(self, *arguments):
        return self._run("xdotool", *map(str, arguments)).strip()

    def notifications(self):
        kinds = ("waiting", "displayed", "history")
        return sum(int(self._run("dunstctl", "count", kind)) for kind in kinds)

    def opened(self):
        """The addresses handed to the desktop's browser, which only notes them down."""
        log = self._folder / "opened"
        return log.read_text().splitlines() if log.exists() else []

    def _start(self, *command):
        self._processes[command[0]] = subprocess.Popen(
            command, env=self._own_environment(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        return self._processes[command[0]]

    def _run(self, *command):
        return subprocess.run(command, env=self._own_environment(), capture_output=True, text=True).stdout

    def _own_environment(self):
        return {"PATH": os.environ["PATH"], "HOME": str(self._folder), **self.environment}


def _entries(layout):
    entries = []
    for _, child in layout[2]:
        properties = {key: value for key, (_, value) in child[1].items()}
        if properties.get("type") != "separator":
            label = properties.get("label", "").replace("__", "_")
            checked = properties.get("toggle-state") == 1
            entries.append(MenuEntry(label, properties.get("enabled", True), checked, _entries(child)))
    return entries


def _flattened(entries):
    for entry in entries:
        yield entry
        yield from _flattened(entry.children)


def _keys_to(entries, labels):
    keys = []
    for label in labels:
        enabled = [entry for entry in entries if entry.enabled]
        position = next((index for index, entry in enumerate(enabled) if label in entry.label), None)
        if position is None:
            return None
        keys += ["Right" if keys else "Home", *["Down"] * position]
        entries = enabled[position].children
    return [*keys, "Return"]
