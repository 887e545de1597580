"""What is asked of the browser, and what it saw."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from webspace.errors import require

MAX_ACTIONS = 50

_COMPANIONS = {"click": None, "fill": "value", "select": "value", "press": "on", "wait_for": None}
_SHAPES = (
    'An action is {"click": TARGET}, {"fill": TARGET, "value": TEXT}, {"select": TARGET, "value": OPTION}, '
    '{"press": KEY} or {"wait_for": TARGET}.'
)


@dataclass(frozen=True)
class Action:
    kind: str
    #: A selector, or an element's visible text or label. Empty for a key pressed wherever the focus is.
    target: str
    #: The text, option or key.
    value: str = field(default="", repr=False)


def parse_actions(given: Iterable[Mapping[str, Any]] | Mapping[str, Any]) -> tuple[Action, ...]:
    entries = [given] if isinstance(given, Mapping) else list(given)
    require(len(entries) <= MAX_ACTIONS, f"A call takes at most {MAX_ACTIONS} actions.", "Split them.")
    return tuple(_action(number, entry) for number, entry in enumerate(entries, 1))


def _action(number: int, entry: Any) -> Action:
    # The entry is never quoted: it may hold a password.
    wrong = f"Action {number} is not valid."
    kinds = [key for key in entry if key in _COMPANIONS] if isinstance(entry, Mapping) else []
    require(len(kinds) == 1 and set(entry) <= {kinds[0], _COMPANIONS[kinds[0]]}, wrong, _SHAPES)
    kind, subject = kinds[0], entry[kinds[0]]
    require(isinstance(subject, str) and subject.strip(), wrong, _SHAPES)
    if kind == "press":
        return Action(kind, str(entry.get("on") or "").strip(), subject.strip())
    require(_COMPANIONS[kind] is None or type(entry.get("value")) in (str, int, float), wrong, _SHAPES)
    return Action(kind, subject.strip(), str(entry.get("value", "")))


@dataclass(frozen=True)
class Snapshot:
    url: str = field(repr=False)
    status: int
    #: The page as it stands, with open shadow DOM in place and no typed values.
    html: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    #: The bytes as served, for what is not HTML. Only the signature, for a PDF or other binary file.
    body: bytes | None = field(default=None, repr=False)
    #: Whether `html` stops at the size limit.
    cut: bool = False
    screenshot: bytes | None = field(default=None, repr=False)
    signed_in: bool = False
    #: Each link, button and field as `kind`, `label`, `target` and, where it has one, `url` or `options`.
    elements: tuple[dict[str, Any], ...] = ()
    #: Whether any action has touched this page, in this call or an earlier one.
    acted: bool = False
    #: A digest of the actions that this page needs beyond opening `url`. None if it needs none.
    state: str | None = None
    #: What has been typed into this page, and which of that is confidential.
    typed: tuple[str, ...] = field(default=(), repr=False)
    confidential: tuple[str, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Visit:
    #: None means the page that an earlier visit kept open.
    url: str | None = field(repr=False)
    scroll: int = 0
    actions: tuple[Action, ...] = ()
    visible: bool = False
    screenshot: bool = False
    elements: bool = False
    keep_open: bool = False
    #: Use a browser that has none of the user's cookies or site storage, and keeps none.
    anonymous: bool = False
    #: Seconds for the server to deliver the page itself.
    patience: float = 30
    #: Says whether a short page is a bot check. If so, it gets `challenge_seconds` to clear by itself.
    is_challenge: Callable[[Snapshot], bool] | None = None
    challenge_seconds: float = 6
    #: Given a value and the page's address, what to type in its place.
    fill_in: Callable[[str, str], str] | None = None
    #: If given, the answer is not shown: its body goes to this function, piece by piece.
    save: Callable[[bytes], None] | None = None
