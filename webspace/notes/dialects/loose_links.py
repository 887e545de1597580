"""Links that Markdown would not read, as ChatGPT writes them: with raw spaces, or with "|" in a table."""

from __future__ import annotations

import re
from urllib.parse import quote

from webspace.notes.dialects.dialect import Dialect, Example

_LABEL = r"(?:\\.|[^\[\]\\\n]|\[(?:\\.|[^\[\]\\\n]){0,200}+\]){0,500}+"
_LINK = re.compile(
    rf"""(?P<parenthesis>\()? (?<!\\)\[(?P<label>\[?{_LABEL})\]\(
         (?P<rest>https?://(?:(?!\(?\[\[?{_LABEL}\]\()[^\n]){{1,2000}}+)  # all up to the next link""",
    re.VERBOSE,
)
# An editor that links every address does so inside a link too: [Title]([URL](URL)).
_LINKED_TWICE = re.compile(r"\]\(\[(https?://[^\s\[\]]++)\]\(https?://(?:[^()\n]|\([^()\n]*+\)){1,2000}+\)\)")
_WELL_FORMED = re.compile(r"""(?:[^\s()]|\([^\s()]*\))++(?:\s+(?:"(?:\\.|[^"\\])*"|'[^']*'))?\s*\)""")
_NEXT_IN_PARENTHESES = re.compile(r"\)(?=\)(?!\))|[,;]? ?$)")


def _repair(text: str) -> str:
    text = _LINKED_TWICE.sub(r"](\1)", text)
    return "\n".join(_repaired_line(line) if "](http" in line else line for line in text.split("\n"))


def _repaired_line(line: str) -> str:
    def repaired(link: re.Match[str]) -> str:
        label, rest = link["label"], link["rest"]
        if line.lstrip().startswith("|"):
            label = re.sub(r"(?<!\\)\|", r"\\|", label)
        if end := _end_of_address(rest, is_in_parentheses=bool(link["parenthesis"])):
            rest = re.sub(r"[\s()|]", lambda char: quote(char[0]), rest[:end].rstrip()) + rest[end:]
        return f"{link['parenthesis'] or ''}[{label}]({rest}"

    return _LINK.sub(repaired, line)


def _end_of_address(rest: str, is_in_parentheses: bool) -> int | None:
    """None if Markdown finds it too. A text fragment quotes the page, so its parentheses need not pair up."""
    formed = _WELL_FORMED.match(rest)
    may_be_cut_short = is_in_parentheses and formed and ":~:text=" in formed[0]
    if formed and (not may_be_cut_short or rest.startswith((")", " ", ", ", "; "), formed.end())):
        return None
    if is_in_parentheses and (closing := _NEXT_IN_PARENTHESES.search(rest)):
        return closing.start()
    depth = 0
    for bracket in re.finditer(r"[()]", rest):
        depth += 1 if bracket[0] == "(" else -1
        if depth < 0:
            return bracket.start()
    return rest.find(")") if ")" in rest else None


DIALECT = Dialect(
    "Loose links",
    repair=_repair,
    examples=(
        Example(
            "Rye cost more ([Grain](https://a.example/1#:~:text=Rye (dear, all,12)). "
            "Shops closed ([[2503.1\\] Shops](https://a.example/2#:~:text=up (May) and,down)).",
            {"Rye cost more.": ["https://a.example/1"], "Shops closed.": ["https://a.example/2"]},
        ),
        Example(
            "Oats held ([Oats]([https://a.example/3](https://a.example/3))).",
            {"Oats held.": ["https://a.example/3"]},
        ),
        Example(
            "Rye rose ([A](https://a.example/1#:~:text=up%20(May,now)). "
            "Oats fell ([B](https://a.example/2#:~:text=a)%20b)).",
            {"Rye rose.": ["https://a.example/1"], "Oats fell.": ["https://a.example/2"]},
        ),
        Example(
            "| Flour | Price |\n|-|-|\n| Rye | Dear ([Grain | Mill Weekly](https://a.example/1)) |",
            {"Rye | Dear": ["https://a.example/1"]},
        ),
    ),
)
