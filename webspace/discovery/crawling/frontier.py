"""What a crawl has still to visit, and what it has passed over."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass

from webspace.capture import llms_txt
from webspace.discovery.crawling.scope import Scope
from webspace.discovery.crawling.traps import Repeats, looks_endless


@dataclass
class Entry:
    url: str
    depth: int
    #: Whether only near-copies of other pages link to it, so that it may be part of a link trap.
    suspect: bool = False
    #: The address was worked out from a Markdown copy's, and no link has confirmed it.
    guessed: bool = False
    tries: int = 0


class Frontier:
    """A breadth-first queue. A page enters it once, however many spellings its address has."""

    def __init__(self, scope: Scope, max_depth: int | None, copies: dict[str, str]) -> None:
        self.repeats = Repeats()
        self._scope = scope
        self._max_depth = max_depth
        self._copies = copies
        self._listed_copies = set(copies.values())
        self._queue: deque[Entry] = deque()
        self._entries: dict[str, Entry] = {}
        self._reached: set[str] = set()
        self._passed_over: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._queue)

    def add(self, addresses: Iterable[str], depth: int, suspect: bool = False) -> None:
        """`addresses` are normalised."""
        for address in addresses:
            guessed = address in self._listed_copies
            url = self._scope.local(llms_txt.page_of(address) if guessed else address)
            if url is None:
                continue
            key = address if guessed else llms_txt.copy_of(url, self._copies) or url
            known = self._entries.get(key)
            if known and self._passed_over.get(key) != "trap":
                known.suspect &= suspect
                if known.guessed and not guessed and not self._scope.objection(url):
                    known.url, known.guessed = url, False
            elif reason := self._objection(url, depth, suspect):
                self._passed_over[key] = reason
            else:
                self._passed_over.pop(key, None)
                self._entries[key] = Entry(url, depth, suspect, guessed)
                self._queue.append(self._entries[key])

    def take(self, most: int) -> list[Entry]:
        taken: dict[str, Entry] = {}
        # Take few suspects at a time: only reading some shows whether they are a trap.
        suspects = max(1, self.repeats.patience // 5)
        while self._queue and len(taken) < most and suspects and self._page(self._queue[0].url) not in taken:
            entry = self._queue.popleft()
            if entry.suspect and self.repeats.patience <= 0:
                self.pass_over(entry, "trap")
            elif self._page(entry.url) not in self._reached:
                taken[self._page(entry.url)] = entry
                suspects -= entry.suspect
        return list(taken.values())

    def put_back(self, entries: list[Entry]) -> None:
        self._queue.extendleft(reversed(entries))

    def try_later(self, entry: Entry) -> None:
        self._queue.append(entry)

    def reached(self, *addresses: str) -> None:
        self._reached.update(map(self._page, addresses))

    def pass_over(self, entry: Entry, reason: str) -> None:
        self._passed_over[llms_txt.copy_of(entry.url, self._copies) or entry.url] = reason

    def skipped(self) -> dict[str, int]:
        reasons = (why for url, why in self._passed_over.items() if self._page(url) not in self._reached)
        return dict(Counter(reasons))

    def remaining(self) -> int:
        return len({self._page(entry.url) for entry in self._queue} - self._reached)

    def _objection(self, url: str, depth: int, suspect: bool) -> str | None:
        if reason := self._scope.objection(url):
            return reason
        if looks_endless(url) or (suspect and self.repeats.patience <= 0):
            return "trap"
        return "too_deep" if self._max_depth is not None and depth > self._max_depth else None

    def _page(self, url: str) -> str:
        return llms_txt.copy_of(url, self._copies) or re.sub(r"(?<=/)index\.html?$", "", url)
