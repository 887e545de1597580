"""The pieces of Markdown's syntax that more than one reader needs."""

from __future__ import annotations

import re

#: YAML between two rules, at the very top.
FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.+\n)+?---(?:\n|$)")


def without_front_matter(markdown: str) -> str:
    """Blank lines take its place, so that line numbers hold."""
    front = FRONT_MATTER.match(markdown)
    return "\n" * front[0].count("\n") + markdown[front.end() :] if front else markdown
