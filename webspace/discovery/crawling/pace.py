"""The pause between a crawl's requests: the site's crawl delay, or longer after it says "too fast"."""

from __future__ import annotations

from webspace import clock
from webspace.clock import Deadline

#: If a server asks for a longer wait than this, the crawl stops.
LONGEST_REST_SECONDS = 120

_FIRST_SLOWDOWN_SECONDS = 0.5
_SLOWEST_SECONDS = 30
_ANSWERS_BEFORE_SPEEDING_UP = 10


class Pace:
    def __init__(self, crawl_delay: float) -> None:
        self._floor = crawl_delay
        self._caution = 0.0
        self._calm = 0
        self._next = clock.monotonic() + crawl_delay

    @property
    def delay(self) -> float:
        """Seconds between one answer and the next request. At 0, requests go out together."""
        return max(self._floor, self._caution)

    def wait(self) -> None:
        """Returns early if the caller's time budget ends first."""
        pause = Deadline(self._next - clock.monotonic())
        while left := pause.left():
            clock.check_cancelled()
            clock.sleep(min(left, clock.POLL_SECONDS))

    def answered(self) -> None:
        self._calm += 1
        if self._caution and self._calm >= _ANSWERS_BEFORE_SPEEDING_UP:
            halved = self._caution / 2
            self._caution, self._calm = halved if halved >= _FIRST_SLOWDOWN_SECONDS / 2 else 0, 0
        self._next = max(self._next, clock.monotonic() + self.delay)

    def slow_down(self, retry_after: float | None) -> None:
        # Requests sent together are refused together, so double the pause once for them all.
        if clock.monotonic() >= self._next or not self._caution:
            self._caution = min(max(2 * self.delay, _FIRST_SLOWDOWN_SECONDS), _SLOWEST_SECONDS)
        self._calm = 0
        rest = min(retry_after or 0, LONGEST_REST_SECONDS)
        self._next = max(self._next, clock.monotonic() + max(self.delay, rest))
