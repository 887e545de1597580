"""A Markdown note as paragraphs and table rows of plain text, with the places of their links."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

#: Around the text of each link in `NoteBlock.text`.
LINK, LINK_END = "\x01", "\x02"

# The parser has no footnotes. A definition is handed to it as a list item, which nests the same way, and
# both ends are tagged with noncharacters.
_DEFINITION = re.compile(r"^ {0,3}\[\^([^\[\]\s]++)\]:[ \t]*", re.MULTILINE)
_REFERENCE = re.compile(r"(?<!\\)\[\^([^\[\]\s]++)\]")
# The entries of a numbered list of sources, and the [1] that points at one from the end of a quote.
_SOURCES_HEADING = re.compile(
    r"^[#*_ ]*+(?:references|sources|citations|bibliography|quellen|参考\w{0,2}|來源|来源|出典)[*_:： ]*+$",
    re.I | re.M,
)
_BRACKETED_ENTRY = re.compile(r"^(?:[-*+] )?\[(\d{1,3})\]\.?[ \t]++(?=.*https?://)", re.MULTILINE)
_NUMBERED_ENTRY = re.compile(r"^(\d{1,3})[.)][ \t]++(?=.*https?://)", re.MULTILINE)
_NUMBER_AFTER_QUOTE = re.compile(
    r"([\"”“»」』’][*_.,。 ]{0,4}+|^ {0,3}>.*(?<!\\)(?=\[\d+\] *$))\[(\d{1,3})\](?![(:])", re.MULTILINE
)
_TAGGED_DEFINITION = re.compile("\ufdd0([0-9a-f]*)\ufdd1")
_IN_TEXT = re.compile(
    "\ufdd2(?P<label>[0-9a-f]*)\ufdd1"
    r"|(?P<url>https?://(?:[^\s<>()\"“”「」『』（）。，、\ufdd2]|\([^\s()]*+\))++)"
)
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.+\n)+?---(?:\n|$)")
_KEPT_TAG = re.compile(r"</?su[pb]>")
_ANCHOR = re.compile(r"<a\s[^<>]*?href=[\"']([^\"']+)")


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    url: str
    title: str = ""
    #: For a footnote, `url` is its label until the definition has been found.
    is_footnote: bool = False


@dataclass
class NoteBlock:
    line: int
    #: The same for all paragraphs of one block quote; None outside block quotes.
    quote_id: int | None
    is_footnote: bool = False
    text: str = ""
    links: list[Link] = field(default_factory=list)
    code: list[tuple[int, int]] = field(default_factory=list)


def read_blocks(note: str) -> list[NoteBlock]:
    """The note's text outside code blocks, with footnotes resolved to the first link they hold."""
    from markdown_it import MarkdownIt

    note = re.sub("[\x01\x02\ufdd0-\ufdd2]", "", re.sub(r"\r\n?", "\n", note.removeprefix("\ufeff")))
    if front := _FRONT_MATTER.match(note):
        note = "\n" * front[0].count("\n") + note[front.end() :]
    note = _numbered_as_footnotes(note)
    note = _DEFINITION.sub(lambda match: f"- \ufdd0{_tag(match[1])}\ufdd1", note)
    note = _REFERENCE.sub(lambda match: f"\ufdd2{_tag(match[1])}\ufdd1", note)
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # Addresses are compared with the ledger's, never rendered, so they stay as written.
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    parser.validateLink = lambda url: True  # type: ignore[method-assign]

    blocks: list[NoteBlock] = []
    footnotes: dict[str, Link] = {}
    quotes: list[int] = []
    label, in_row = None, False
    for index, token in enumerate(parser.parse(note)):
        if token.type == "blockquote_open":
            quotes.append(index)
        elif token.type == "blockquote_close":
            quotes.pop()
        elif token.type == "list_item_close":
            label = None
        elif token.type == "tr_close":
            in_row = False
        elif token.type == "tr_open" or (token.type == "inline" and not in_row):
            in_row = token.type == "tr_open"
            blocks.append(NoteBlock((token.map or [0])[0] + 1, quotes[0] if quotes else None))
        if token.type == "inline":
            block = blocks[-1]
            if definition := _TAGGED_DEFINITION.match(token.content):
                label = definition[1]
            block.is_footnote = label is not None
            _append(block, token.children or [], " | " if block.text else "")
            if label is not None and (link := next((x for x in block.links if not x.is_footnote), None)):
                footnotes.setdefault(label, link)
    for block in blocks:
        block.links = [
            replace(link, url=footnotes[link.url].url, title=footnotes[link.url].title)
            if link.is_footnote
            else link
            for link in block.links
            if (link.url in footnotes if link.is_footnote else link.url and not link.url.startswith("#"))
        ]
    return blocks


def _numbered_as_footnotes(note: str) -> str:
    numbers = set()

    def entry(match: re.Match[str]) -> str:
        numbers.add(match[1])
        return f"[^#{match[1]}]: "

    note = _BRACKETED_ENTRY.sub(entry, note)
    if heading := _SOURCES_HEADING.search(note):
        note = note[: heading.end()] + _NUMBERED_ENTRY.sub(entry, note[heading.end() :])
    return _NUMBER_AFTER_QUOTE.sub(lambda m: f"{m[1]}[^#{m[2]}]" if m[2] in numbers else m[0], note)


def _tag(label: str) -> str:
    return label.casefold().encode(errors="replace").hex()


def _append(block: NoteBlock, tokens: list[Token], separator: str) -> None:
    pieces = [block.text, separator]
    size = len(block.text) + len(separator)
    opened: Link | None = None

    def add(text: str) -> int:
        nonlocal size
        pieces.append(text)
        size += len(text)
        return size

    for token in tokens:
        tag = token.content if token.type == "html_inline" else ""
        if token.type == "link_open":
            opened = Link(size, add(LINK), str(token.attrs["href"]), str(token.attrs.get("title", "")))
        elif anchor := _ANCHOR.match(tag):
            opened = Link(size, add(LINK), anchor[1].replace("&amp;", "&"))
        elif opened and (token.type == "link_close" or tag == "</a>"):
            block.links.append(replace(opened, end=add(LINK_END)))
            opened = None
        elif token.type in ("softbreak", "hardbreak"):
            add("\n")
        elif token.type == "code_inline":
            block.code.append((size, add(re.sub("\ufdd2([0-9a-f]*)\ufdd1", _untag, token.content))))
        elif tag:
            add(tag if _KEPT_TAG.match(tag) else " " if tag.startswith("<br") else "")
        elif token.type == "text":
            text, position = _TAGGED_DEFINITION.sub("", token.content), 0
            for match in () if opened else _IN_TEXT.finditer(text):
                add(text[position : match.start()])
                url = (match["url"] or "").rstrip(".,;:!?'’]")
                end = size + len(url) + 2
                block.links.append(Link(size, end, url or match["label"], is_footnote=not url))
                add(LINK + url + LINK_END)
                position = match.start() + len(url) if url else match.end()
            add(text[position:])
    block.text = "".join(pieces)


def _untag(match: re.Match[str]) -> str:
    return f"[^{bytes.fromhex(match[1]).decode()}]"
