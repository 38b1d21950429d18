"""watchdog's observer for this system, kept from competing with our own writes on Linux."""

import os
import sys
import time

from hive_desktop.base import atomic

__all__ = ["Observer"]

if sys.platform != "linux":
    from watchdog.observers import Observer
else:
    from watchdog.observers.api import BaseObserver
    from watchdog.observers.inotify import InotifyEmitter
    from watchdog.observers.inotify_c import InotifyEvent, InotifyFD
    from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

    # By default a file moved out of the vault holds up every event for half a second, in the hope
    # of pairing it with its arrival. We look at both ends of a move anyway.
    InotifyMoveEventGrouper.delay = 0.02

    _REST_S = 0.02

    def _is_ours(event: InotifyEvent) -> bool:
        return atomic.is_temp_name(os.fsdecode(event.name))

    class _Reader(InotifyFD):
        """A write makes eight events, and each would wake four threads that then take the GIL from it."""

        def run(self) -> None:
            while self.should_keep_running():
                events = self.read_events()
                for event in events:
                    # An arrival is kept, or the note that left for that name would wait to be paired.
                    if event.is_moved_to or not _is_ours(event):
                        self.handle_event(event)
                if any(map(_is_ours, events)):
                    time.sleep(_REST_S)  # the kernel queues what comes meanwhile

    class Observer(BaseObserver):
        def __init__(self) -> None:
            self._reader = _Reader()
            self._reader.start()
            super().__init__(InotifyEmitter, inotify_fd=self._reader)

        def is_alive(self) -> bool:
            return super().is_alive() and self._reader.is_alive()

        def on_thread_stop(self) -> None:
            super().on_thread_stop()
            self._reader.stop()
            self._reader.join()
