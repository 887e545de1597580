"""Pandoc's `[@key]`, with the space's bibliography or the file that the front matter names.

Its footnotes and `^[inline notes]` are read with the rest of Markdown.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks, with_lines_of
from webspace.notes.dialects.numbers import NUMBERS
from webspace.notes.model import Link
from webspace.notes.references.entries import Entry
from webspace.text.markdown import FRONT_MATTER

_KEY = r"@(?:\{([^{}\n]{1,100})\}|(\w(?:[\w:./+-]{0,100}\w)?))"
_MARK = re.compile(
    rf"""  # [see @a, p. 3; -@b], or a key by itself
    (?P<bracketed>\[(?:[^\[\]@\x01\x02]{{0,80}}[\ ;-])?@[\w{{][^\[\]\x01\x02]{{0,300}}\])
    | (?<![\w/]){_KEY}""",
    re.VERBOSE,
)
# Markdown would take these raised numbers for footnotes.
_RAISED_LINK = re.compile(
    rf"""(?<!\\)\[\^(?P<linked>{NUMBERS})\^\] (?:\(\#[^()\n]*\) | (?![(\[:]))  # [^2^](#ref-key)
    | \^(?P<links>(?:\[\d+\]\(\#[^()\n]*\)[,–\ -]*)+)\^                       # ^[2](#ref-a),[3](#ref-b)^
    | \^\\?\[(?P<bracketed>{NUMBERS})\\?\]\^""",
    re.VERBOSE,
)
_BETWEEN_RAISED = re.compile(r"</sup>\^([,–-]+)\^<sup>")
_ATTRIBUTES = r"\{(?:[#.][a-zA-Z_]|custom-style=)[^{}]{0,300}\}"
# What pandoc keeps of Word's bookmarks and styles, and of its own list of references.
_WRAPPING = re.compile(
    rf"""(?<!\\)\[ (?P<span>(?:\\.|[^\[\]\\]|\[[^\[\]]*+\]){{0,2000}}+) \]{_ATTRIBUTES}  # [1. ]{{.left}}
    | ^(?P<heading>\#.*)\ {_ATTRIBUTES}$                                             # ## Notes {{#notes}}
    | ^:{{3,}}\ *(?:{_ATTRIBUTES}|[\w-]*)\ *$                                        # ::: {{#refs}}""",
    re.VERBOSE | re.MULTILINE,
)
_RAISED_LABEL = re.compile(r"(?<!\\)\[\^(\d{1,3})\^\](?=\(http|\[\d)")
_BIBLIOGRAPHY = re.compile(r"^bibliography:(.*(?:\n\s*-.*)*)", re.MULTILINE)
_FILE_NAME = re.compile(r"""[^\s"'\[,-][^"',\n]*?\.(?:bib|bibtex|json|ris)\b""")


def _repair(text: str) -> str:
    def raised(match: re.Match[str]) -> str:
        numbers = re.sub(r"\([^()]*\)|[\[\]]", "", match[str(match.lastgroup)])
        return f"<sup>{numbers}</sup>"

    def unwrapped(match: re.Match[str]) -> str:
        return (
            with_lines_of(match, "")
            if match.lastgroup is None
            else _WRAPPING.sub(unwrapped, match[match.lastgroup])
        )

    text = _RAISED_LINK.sub(raised, _WRAPPING.sub(unwrapped, text))
    return _RAISED_LABEL.sub(r"[\\[\1\\]]", _BETWEEN_RAISED.sub(r"\1", text))


def _entries(draft: Draft) -> Iterator[Entry]:
    front = FRONT_MATTER.match(draft.text)
    if front and (named := _BIBLIOGRAPHY.search(front[0])):
        for name in _FILE_NAME.findall(named[1]):
            yield from draft.entries_in(name)


def _marks(draft: Draft) -> Marks:
    for block, match in draft.find(_MARK, in_footnotes=True):
        for key in (f"@{braced or bare}" for braced, bare in re.findall(_KEY, match[0])):
            is_known = draft.library.is_known(key)
            if key in draft.references and not is_known:
                yield block, Link(*match.span(), "", label=key)
            elif is_known or match["bracketed"]:  # without brackets, it may be someone's handle
                yield block, Link(*match.span(), key, label=key)


DIALECT = Dialect(
    "Pandoc",
    repair=_repair,
    entries=_entries,
    marks=_marks,
    examples=(
        Example("It is so [see @lind, p. 3; -@roe]. Write to @ann.", {"It is so.": ["@lind", "@roe"]}),
        Example(
            "Terns dive.^[Lind, *Terns*, <https://a.example/1>.]", {"Terns dive.": ["https://a.example/1"]}
        ),
        Example(
            "Thrift came back.[^1^](#ref-holt) Sheep left.^[2](#ref-amos)^\n\n## References\n\n"
            "1. Holt R. Marsh. https://a.example/1\n2. Amos T. Bank. https://a.example/2",
            {"Thrift came back.": ["https://a.example/1"], "Sheep left.": ["https://a.example/2"]},
        ),
        Example(
            'Thrift came back.[^1^](#_ENREF_1 "Holt, 2010 #3")^,^[^2^](#_ENREF_2)\n\n'
            "# References {#references .unnumbered}\n\n"
            "[]{#_ENREF_1 .anchor}1\\. Holt R. [[Marsh]{.underline}](https://a.example/1)\n\n"
            "::: {#ref-amos .csl-entry}\n"
            "[2. ]{.csl-left-margin}[Amos, T. [Bank](https://a.example/2).\n(2020).]{.csl-right-inline}\n:::",
            {"Thrift came back.": ["https://a.example/1", "https://a.example/2"]},
        ),
        Example(
            "---\nbibliography: refs.bib\n---\n\nTerns dive [@lind].",
            {"Terns dive.": ["https://a.example/1"]},
            files={"refs.bib": "@misc{lind, title={Terns}, url={https://a.example/1}}"},
        ),
    ),
)
