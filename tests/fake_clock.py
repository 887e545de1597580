"""A clock that tests move forward, so that none of them has to wait."""

import threading
import time

from webspace import clock


class FakeClock:
    """Replaces the time behind `webspace.clock`, in this process, until the test ends.

    It runs as the real clock does, so real sockets still time out. A sleep returns at once and moves the
    clock forward, for every thread.
    """

    def __init__(self, monkeypatch):
        #: The length of each sleep so far.
        self.sleeps = []
        self._skipped = 0.0
        self._error = 0.0
        self._lock = threading.Lock()
        monkeypatch.setattr(clock, "time", self)

    def advance(self, seconds):
        """Let this much time pass."""
        with self._lock:
            self._skipped += seconds

    def skew(self, seconds):
        """Set the date wrong by this much, in either direction. Time limits do not notice."""
        self._error = seconds

    def time(self):
        return time.time() + self._skipped + self._error

    def monotonic(self):
        return time.monotonic() + self._skipped

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.advance(seconds)
        time.sleep(0)  # gives other threads a turn
