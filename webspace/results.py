"""What every operation's result has in common."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeAlias, TypeVar, cast

from webspace.errors import WebspaceError
from webspace.hints import Hint, Wording

T = TypeVar("T")

#: Called with the work done, the total if known, and a label for the latest step.
Progress: TypeAlias = Callable[[int, int | None, str], None]


@dataclass(frozen=True, kw_only=True)
class Result:
    """`to_dict()` is what `--json` prints; `str()` is what the command prints without it."""

    #: The last lines of a cut view, which say how to get the rest and hold no page text.
    _way_on: str = field(default="", repr=False)

    @property
    def failed(self) -> bool:
        """Whether this result makes the command exit with 1."""
        return False

    def to_dict(self) -> dict[str, Any]:
        public = (part.name for part in fields(self) if not part.name.startswith("_"))
        return {name: _plain(getattr(self, name)) for name in public}


@dataclass(frozen=True, kw_only=True)
class Failure(Result):
    """One item of a batch that did not work. A single call raises `error` instead."""

    url: str
    error: WebspaceError

    @property
    def failed(self) -> bool:
        return True

    def __str__(self) -> str:
        return f"{self.url}: {self.error}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Listing(list[T]):
    """A list of results, with remarks on the list as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []


def worded(value: T, wording: Wording) -> T:
    """A result, a list of them or an error, with every hint in it put into one front's words."""
    return cast(T, _worded(value, wording))


def _worded(value: Any, wording: Wording) -> Any:
    if isinstance(value, Hint):
        return wording.word(value)
    if isinstance(value, WebspaceError):
        value.message, value.hint = wording.word(value.message), wording.word(value.hint)
    elif isinstance(value, Result):
        return replace(value, **{f.name: _worded(getattr(value, f.name), wording) for f in fields(value)})
    elif isinstance(value, Listing):
        listing = copy.copy(value)
        listing[:], listing.notes = _worded(list(value), wording), _worded(value.notes, wording)
        return listing
    return [_worded(item, wording) for item in value] if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    if isinstance(value, Result | WebspaceError):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value
