"""Commit messages that a reviewer can read."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from webspace.results import counted
from webspace.terminal import one_line

_VERBS = {
    "added": "add",
    "updated": "update",
    "extracted": "re-extract",
    "removed": "remove",
    "aliased": "alias",
    "unaliased": "drop an alias of",
    "annotated": "annotate",
    "described": "describe",
    "shared": "share",
    "gone": "mark as gone",
    "returned": "mark as back",
}
_MAX_LISTED = 50
_MAX_TITLE = 60


@dataclass(frozen=True, slots=True)
class Change:
    event: str
    title: str
    url: str
    host: str


def describe(changes: list[Change]) -> str:
    groups: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        groups[_VERBS.get(change.event, "record")].append(change)
    # An alias is a detail of the capture that it came with.
    headline = {verb: group for verb, group in groups.items() if verb != "alias"} or groups
    subject = ", ".join(
        f"{verb} {_what(group, alone=len(headline) == 1)}" for verb, group in headline.items()
    )
    hosts = {change.host for group in headline.values() for change in group}
    if len(hosts) > 1:
        subject += f" from {len(hosts)} sites"
    elif any(hosts):
        subject += f" from {hosts.pop()}"
    lines = [f"{change.event}: {one_line(change.url, 2000)}" for change in changes[:_MAX_LISTED]]
    if len(changes) > _MAX_LISTED:
        lines.append(f"and {len(changes) - _MAX_LISTED:,} more")
    return f"{subject[:1].upper()}{subject[1:]}\n\n" + "\n".join(lines)


def _what(group: list[Change], alone: bool) -> str:
    if len(group) > 1 or not alone:
        return counted(len(group), "source")
    title = " ".join("".join(c if c.isprintable() else " " for c in group[0].title).split())
    return f'"{title[: _MAX_TITLE - 1]}…"' if len(title) > _MAX_TITLE else f'"{title}"'
