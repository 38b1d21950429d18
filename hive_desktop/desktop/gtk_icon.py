"""pystray's icon on Linux, made to outlive a desktop that lacks a session bus, a notifier or its display."""

import contextlib
import ctypes
import html
import logging
from collections.abc import Callable

import pystray
from gi.repository import Gio, GLib

from hive_desktop.base.locations import bundled

log = logging.getLogger(__name__)

_NOTIFIER = "org.freedesktop.Notifications"


class GtkIcon(pystray.Icon):  # type: ignore[misc]
    def _initialize(self) -> None:
        # pystray's own also makes Ctrl-C kill the process unflushed, and raises with no session bus.
        self._mark_ready()

    def _finalize(self) -> None:
        self._remove_fs_icon()

    def notify(self, message: str, title: str) -> None:
        """Never waits, and never replaces the notice of another problem."""
        body = html.escape(message, quote=False)
        notice: tuple[object, ...] = (
            "Hive Desktop",
            0,
            bundled("assets", "icon.png"),
            title,
            body,
            [],
            {},
            -1,
        )
        try:
            Gio.bus_get_sync(Gio.BusType.SESSION).call(
                _NOTIFIER,
                "/org/freedesktop/Notifications",
                _NOTIFIER,
                "Notify",
                GLib.Variant("(susssasa{sv}i)", notice),
                None,
                Gio.DBusCallFlags.NONE,
                -1,
            )
        except GLib.Error as error:
            log.info("No notification was shown: %s", error.message)

    def outlive_the_session(self, carry_on: Callable[[], None]) -> None:
        """Xlib ends the process as soon as its error handler returns, so `carry_on` must not."""
        with contextlib.suppress(GLib.Error):
            # Kept, since the setting lasts only as long as this shared connection does.
            self._bus = Gio.bus_get_sync(Gio.BusType.SESSION)
            self._bus.set_exit_on_close(False)
        with contextlib.suppress(OSError):
            self._on_display_lost = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: carry_on())
            ctypes.CDLL("libX11.so.6").XSetIOErrorHandler(self._on_display_lost)
