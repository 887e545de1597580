"""Parse Markdown into blocks of plain text, with the links and footnotes that Markdown itself knows."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from webspace.notes.citations import set_citations_apart
from webspace.notes.model import CELL_EDGE, FILLER, LINK, LINK_END, Link, NoteBlock, Skipped, unlinked
from webspace.text.markdown import cells_of, note_parser, without_front_matter

if TYPE_CHECKING:
    from markdown_it.token import Token

# With `[2]: URL` below, Markdown would read `[1][2]` as one link, so this is put between the two.
_APART = "\ufdd3"
_ADJACENT_NUMBERS = re.compile(r"(\[\d{1,3}\])(?=\[\d{1,3}\])")
# A class of a regular expression, as in `[^a-z]` or `[^"]`, is no footnote.
_NO_FOOTNOTE = re.compile(
    r"(?<!\\)(?=\[\^)(?!\[\^[^\[\]\s]{1,100}\])|(?<!\\)(?=\[\^(?:a-z|A-Z|0-9|[\\\"'/<>,]))"
)
# Agents often hand over a whole report inside one code fence.
_WHOLE_FENCE = re.compile(r"(\s*)(`{3,})(?:markdown|md)[ \t]*(\n.*\n)\2\s*", re.DOTALL)
_ANCHOR = re.compile(r"<a\s[^<>]*?href=[\"']([^\"']+)")
_SOURCE_COLUMN = re.compile(
    r"""[\W_]*(?:(?:key|main|data|relevant|supporting|primary)\ )?
    (?:sources?|links?|urls?|ref(?:erence)?s?|citations?|snippets?|quellen?|fuentes?|fontes?
      |(?:[资資]料|数据)?[来來]源|出典|出处|参考|參考|链接|リンク)
    (?:\(s\))?(?:\ (?:snippets?|ids?|no)(?:\(s\))?)?[\W_]*""",
    re.I | re.X,
)
_NOT_PROSE = re.compile(r"\s*<(?:(?P<comment>!--)|(?P<tag>pre|script|style|textarea)|[!?])", re.I)
_CITES = re.compile(r"\]\(https?://|[a-z]{2} [a-z]+\.? ?\[\^?\d{1,3}\](?:\.| [A-Z]|$)", re.MULTILINE)
_NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")


@dataclass
class Parsed:
    blocks: list[NoteBlock] = field(default_factory=list)
    #: Markdown's own definitions, such as `[3]: URL`: the address and line of each label.
    definitions: dict[str, tuple[str, int]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)


def tidied(note: str) -> str:
    """The note with one kind of line ending, and without what wraps it. Line numbers hold."""
    note = re.sub("[\x01-\x03\ufdd3]", "", re.sub(r"\r\n?", "\n", note.removeprefix("\ufeff")))
    if fenced := _WHOLE_FENCE.fullmatch(note):
        return fenced[1] + fenced[3]
    return note


def parse_blocks(note: str) -> Parsed:
    """The text of a `tidied` note, outside its code blocks."""
    note = _ADJACENT_NUMBERS.sub(rf"\1{_APART}", without_front_matter(note))
    note, line_numbers = set_citations_apart(_NO_FOOTNOTE.sub(r"\\", note))
    environment: dict[str, Any] = {}
    tokens = note_parser().parse(note, environment)
    parsed, lines = Parsed(), note.split("\n")
    for block, contents in _blocks(tokens):
        if block.kind == "row":
            contents += _surplus_cells(lines[block.line], len(contents), environment)
        block.line = line_numbers[block.line]
        inline_notes: list[NoteBlock] = []
        for token in contents:
            start, children = len(block.text), token.children
            if token.type == "html_block":
                children = note_parser().parseInline(token.content.strip(), environment)[0].children
            inline_notes += _TextWriter(block, environment).write(children or [])
            if _SOURCE_COLUMN.fullmatch(token.meta.get("column", "")):
                block.source_cells.append((start, len(block.text)))
        parsed.blocks += [block, *inline_notes]
    for label, target in environment.get("references", {}).items():
        parsed.definitions[label] = target["href"], line_numbers[target["map"][0]]
    for token in tokens:
        if token.map and (unclosed := _left_open(token)):
            advice = f"{unclosed} is never closed, so the text after it was not read. Close it."
            parsed.skipped.append(Skipped("unclosed_fence", line_numbers[token.map[0]], advice))
        elif token.map and token.type == "code_block" and _CITES.search(token.content):
            advice = "This text cites a source, but is indented, which makes it code. Take the indent away."
            parsed.skipped.append(Skipped("indented", line_numbers[token.map[0]], advice))
    return parsed


def _surplus_cells(row: str, columns: int, environment: dict[str, Any]) -> list[Token]:
    """Markdown drops the cells of a row that has more than its header, and a citation may be in them."""
    cells = cells_of(row.strip().lstrip("> ").removeprefix("|"))[columns:]
    return [note_parser().parseInline(cell.strip(), environment)[0] for cell in cells if cell.strip()]


def _left_open(token: Token) -> str:
    """What a block of code or HTML is called, if it has swallowed text for want of its end."""
    if token.type == "fence" and token.map and token.content.strip():
        first, last = token.map
        has_closing_line = last - first > len(token.content.removesuffix("\n").split("\n")) + 1
        # The end of a later block closes a fence that was left open, and that block's start is then inside.
        holds_an_opening = re.search(rf"^ *{token.markup}[A-Za-z]+ *$", token.content, re.M)
        return "A code fence" if holds_an_opening or not has_closing_line else ""
    opening = _NOT_PROSE.match(token.content) if token.type == "html_block" else None
    if opening and opening["comment"] and "-->" not in token.content:
        return "An HTML comment"
    if opening and opening["tag"] and f"</{opening['tag']}>".lower() not in token.content.lower():
        return f"A <{opening['tag']}> tag"
    return ""


def _blocks(tokens: list[Token]) -> Iterator[tuple[NoteBlock, list[Token]]]:
    """Each block, still without its text, and the tokens that hold that text."""
    quotes: list[int] = []
    groups: list[int] = []
    cells: list[Token] = []
    columns: list[str] = []
    footnote = ""
    numbers = _item_numbers(tokens)
    for index, token in enumerate(tokens):
        name, _, edge = token.type.rpartition("_")
        previous = tokens[index - 1]
        if name in ("blockquote", "bullet_list", "ordered_list", "table"):
            stack = quotes if name == "blockquote" else groups
            if edge == "open":
                stack.append(index)
            else:
                stack.pop()
        elif name == "footnote_reference":
            footnote = _footnote_label(token) if edge == "open" else ""
        elif token.type == "inline" and previous.type == "th_open":
            columns[len(cells) :] = [token.content]
            cells.append(token)
        elif token.type == "inline" and previous.type == "td_open":
            token.meta["column"] = columns[len(cells)]
            cells.append(token)
        elif token.type in ("inline", "tr_close") or _is_html_prose(token):
            content, cells = cells or [token], []
            block = NoteBlock(
                line=(content[0].map or [0])[0],
                kind="item" if groups else "paragraph",
                quote_id=quotes[0] if quotes else None,
                group_id=groups[0] if groups else None,
                footnote=footnote,
            )
            if token.type == "tr_close":
                block.kind, block.is_header = "row", previous.type == "th_close"
            elif previous.type == "heading_open":
                block.kind, block.level = "heading", int(previous.tag[1])
            elif index >= 2 and tokens[index - 2].type == "list_item_open":
                block.number = numbers.get(index - 2, "")
            yield block, content


def _item_numbers(tokens: list[Token]) -> dict[int, str]:
    """The number of each item of an ordered list, by its token. "1. 1. 1." is shown as 1, 2, 3."""
    numbers: dict[int, str] = {}
    last: dict[int, tuple[str, int]] = {}
    for index, token in enumerate(tokens):
        if token.type == "ordered_list_open":
            last.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            written, shown = last.get(token.level, ("", 0))
            shown = shown + 1 if token.info == written else int(token.info)
            last[token.level], numbers[index] = (token.info, shown), str(shown)
    return numbers


def _is_html_prose(token: Token) -> bool:
    if token.type != "html_block":
        return False
    opening = _NOT_PROSE.match(token.content)
    # Markdown counts what follows a comment on its line as HTML too, and a reader sees it.
    return not opening or bool(opening["comment"] and token.content.partition("-->")[2].strip())


def _footnote_label(token: Token) -> str:
    if "label" in token.meta:
        return f"^{token.meta['label'].casefold()}"
    return f"^inline note {token.meta['id']}"


class _TextWriter:
    """Adds the text and the links of inline tokens to a block."""

    def __init__(self, block: NoteBlock, environment: dict[str, Any]) -> None:
        self._block = block
        self._environment = environment
        self._pieces = [block.text, CELL_EDGE if block.text else ""]
        self._size = sum(map(len, self._pieces))
        #: The link that is open, and the index of its first piece.
        self._opened: tuple[Link, int] | None = None

    def write(self, tokens: list[Token]) -> list[NoteBlock]:
        """Gives the footnotes that are written in place, as in pandoc's `^[…]`."""
        block, notes, previous = self._block, [], ""
        for token in tokens:
            tag = token.content if token.type == "html_inline" else ""
            if token.type == "kept_tag":
                tag = f"<{token.tag}>"
            if token.type == "link_open":
                self._open(str(token.attrs["href"]), str(token.attrs.get("title", "")))
            elif anchor := _ANCHOR.match(tag):
                self._open(html.unescape(anchor[1]), "")
            elif token.type == "link_close" or tag == "</a>":
                self._close()
            elif token.type == "footnote_ref":
                notes += self._footnote(token)
            elif token.type in ("softbreak", "hardbreak"):
                if token.type == "hardbreak" or previous == "strong_close":
                    block.breaks.append(self._size)
                self._add("\n")
            elif token.type == "code_inline":
                block.code.append((self._size, self._add(token.content)))
            elif token.type == "math_inline":
                block.code.append((self._size, self._add(token.markup + token.content + token.markup)))
            elif token.type == "text" or re.fullmatch("</?su[pb]>", tag):
                self._add(tag or token.content)
            elif re.match(r"<br|</(?:p|li|t[dh]|div|h\d)>", tag):
                self._add(" ")
            if token.type != "text" or token.content:
                previous = token.type
        self._close()
        block.text = "".join(self._pieces)
        return notes

    def _add(self, text: str) -> int:
        self._pieces.append(re.sub(f"[\x01-\x03{_APART}{FILLER}]", "", text))
        self._size += len(self._pieces[-1])
        return self._size

    def _add_edge(self, edge: str) -> int:
        self._pieces.append(edge)
        self._size += 1
        return self._size

    def _open(self, url: str, title: str) -> None:
        self._close()
        self._opened = Link(self._size, self._size, url, title), len(self._pieces)
        if _leads_out(url):
            self._add_edge(LINK)

    def _close(self) -> None:
        if not self._opened:
            return
        (link, first), self._opened = self._opened, None
        if _leads_out(link.url):
            self._block.links.append(replace(link, end=self._add_edge(LINK_END)))
            return
        # A number that leads to the references is a mark, unless it stands in brackets or raised already.
        is_set_off = "".join(self._pieces[max(0, first - 2) : first]).rstrip().endswith(tuple("[(,–>"))
        if not is_set_off and _NUMBERS.fullmatch(unlinked("".join(self._pieces[first:]))):
            self._pieces.insert(first, "[")
            self._size += 1
            self._add("]")

    def _footnote(self, token: Token) -> list[NoteBlock]:
        self._close()
        label = _footnote_label(token)
        self._block.links.append(Link(self._size, self._add_edge(LINK) + 1, "", label=label))
        self._add_edge(LINK_END)
        if "label" in token.meta:
            return []
        note = NoteBlock(self._block.line, footnote=label)
        written = self._environment["footnotes"]["list"][token.meta["id"]]["tokens"]
        return [note, *_TextWriter(note, self._environment).write(written)]


def _leads_out(url: str) -> bool:
    """A link within the note cites nothing by itself."""
    return bool(url) and not url.startswith("#")
