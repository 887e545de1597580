"""Parse a Markdown note into blocks of plain text, with their links and citation marks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from webspace.notes import references
from webspace.notes.citations import set_citations_apart
from webspace.notes.model import CELL_EDGE, LINK, LINK_END, Link, NoteBlock

if TYPE_CHECKING:
    from markdown_it.token import Token

# The parser has no footnotes. A definition is handed to it as a list item, which nests the same way, and
# both ends are tagged with noncharacters.
_DEFINITION = re.compile(r"^ {0,3}\[\^([^\[\]\s]++)\]:[ \t]*", re.MULTILINE)
_REFERENCE = re.compile(r"(?<!\\)\[\^([^\[\]\s]++)\]")
_TAGGED_DEFINITION = re.compile("\ufdd0([0-9a-f]*)\ufdd1")
_TAGGED_REFERENCE = re.compile("\ufdd2(?P<footnote>[0-9a-f]*)\ufdd1")
# With `[2]: URL` below, Markdown would read `[1][2]` as one link, so this is put between the two.
_APART = "\ufdd3"
_ADJACENT_NUMBERS = re.compile(r"(\[\d{1,3}\])(?=\[\d{1,3}\])")
_KEY = r"@(?:\{([^{}\n]{1,100})\}|(\w(?:[\w:./+-]{0,100}\w)?))"
_ADDRESS_END = r"(?:[^\s<>()\"“”「」『』（）【】《》。，、；！？\ufdd2]|\([^\s()]*+\))++"
_IN_TEXT = re.compile(
    rf"{_TAGGED_REFERENCE.pattern}"
    rf"|(?P<url>https?://{_ADDRESS_END})"
    rf"|(?P<identifier>(?i:doi): ?10\.\d{{4,9}}/{_ADDRESS_END}"
    r"|(?i:arxiv): ?(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)"
    rf"|(?P<numbers>{references.NUMBER_MARK})"
    r"|(?P<keys>\[(?:[^\[\]@]{0,80}[ ;-])?@[\w{][^\[\]]{0,300}\])"
    rf"|(?<![\w/])(?P<key>{_KEY})"
)
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.+\n)+?---(?:\n|$)")
# Agents often hand over a whole report inside one code fence.
_WHOLE_FENCE = re.compile(r"(\s*)(`{3,})(?:markdown|md)[ \t]*(\n.*\n)\2\s*", re.DOTALL)
_TASK_BOX = re.compile(r"^\[[ xX]\] +")
_KEPT_TAG = re.compile(r"</?su[pb]>")
_ANCHOR = re.compile(r"<a\s[^<>]*?href=[\"']([^\"']+)")
_SOURCE_COLUMN = re.compile(
    r"[\W_]*(?:(?:data )?sources?|links?|urls?|ref(?:erence)?s?|citations?|quellen?"
    r"|(?:[资資]料|数据)?[来來]源|出典|出处|参考|參考|链接|リンク)[\W_]*",
    re.I,
)
_NOT_PROSE = re.compile(r"\s*<(?:[!?]|pre|script|style|textarea)", re.I)


def read_blocks(note: str, is_key: Callable[[str], object] = lambda key: False) -> list[NoteBlock]:
    """The note's text outside code blocks, with footnotes and numbered marks resolved to addresses.

    `[@key]` is always a citation. Without brackets it may be a handle, and `is_key("@key")` decides.
    """
    from markdown_it import MarkdownIt

    note, line_numbers = set_citations_apart(_prepared(note))
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # Addresses are compared with the ledger's, never rendered, so they stay as written.
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    environment: dict[str, dict[str, dict[str, str]]] = {}
    blocks = []
    for block, tokens in _blocks(parser.parse(note, environment)):
        block.line = line_numbers[block.line]
        for token in tokens:
            start = len(block.text)
            inline = parser.parseInline(token.content.strip())[0] if token.type == "html_block" else token
            _append(block, inline.children or [], is_key)
            if _SOURCE_COLUMN.fullmatch(token.meta.get("column", "")):
                block.source_cells.append((start, len(block.text)))
        blocks.append(block)
    definitions = {label: target["href"] for label, target in environment.get("references", {}).items()}
    references.resolve(blocks, definitions)
    return blocks


def _prepared(note: str) -> str:
    """The note as the parser should see it, line for line."""
    note = re.sub("[\x01\x02\ufdd0-\ufdd3]", "", re.sub(r"\r\n?", "\n", note.removeprefix("\ufeff")))
    if fenced := _WHOLE_FENCE.fullmatch(note):
        note = fenced[1] + fenced[3]
    if front := _FRONT_MATTER.match(note):
        note = "\n" * front[0].count("\n") + note[front.end() :]
    note = _ADJACENT_NUMBERS.sub(rf"\1{_APART}", references.with_brackets(note))
    note = _DEFINITION.sub(lambda match: f"- \ufdd0{_tag(match[1])}\ufdd1", note)
    return _REFERENCE.sub(lambda match: f"\ufdd2{_tag(match[1])}\ufdd1", note)


def _blocks(tokens: list[Token]) -> Iterator[tuple[NoteBlock, list[Token]]]:
    """Each block, still without its text, and the tokens that hold that text."""
    quotes: list[int] = []
    groups: list[int] = []
    cells: list[Token] = []
    columns: list[str] = []
    footnote = ""
    for index, token in enumerate(tokens):
        name, _, edge = token.type.rpartition("_")
        if name in ("blockquote", "bullet_list", "ordered_list", "table"):
            stack = quotes if name == "blockquote" else groups
            stack.append(index) if edge == "open" else stack.pop()
        elif token.type == "list_item_close":
            footnote = ""
        elif token.type == "inline" and tokens[index - 1].type == "th_open":
            columns[len(cells) :] = [token.content]
            cells.append(token)
        elif token.type == "inline" and tokens[index - 1].type == "td_open":
            token.meta["column"] = columns[len(cells)]
            cells.append(token)
        elif token.type in ("inline", "tr_close") or (
            token.type == "html_block" and not _NOT_PROSE.match(token.content)
        ):
            content, cells = cells or [token], []
            if definition := _TAGGED_DEFINITION.match(token.content):
                footnote = _label(definition[1])
            block = NoteBlock(
                line=(content[0].map or [0])[0],
                kind="row" if token.type == "tr_close" else "item" if groups else "paragraph",
                quote_id=quotes[0] if quotes else None,
                group_id=groups[0] if groups else None,
                footnote=footnote,
            )
            if tokens[index - 1].type == "heading_open":
                block.kind = "heading"
            elif index >= 2 and tokens[index - 2].type == "list_item_open":
                block.number = tokens[index - 2].info
                first = (token.children or [token])[0]
                first.content = _TASK_BOX.sub("", first.content)
            yield block, content


def _append(block: NoteBlock, tokens: list[Token], is_key: Callable[[str], object]) -> None:
    pieces = [block.text, CELL_EDGE if block.text else ""]
    size = sum(map(len, pieces))
    opened: Link | None = None

    def add(text: str) -> int:
        nonlocal size
        pieces.append(text.replace(_APART, ""))
        size += len(pieces[-1])
        return size

    previous = ""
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
            block.breaks += [size] if token.type == "hardbreak" or previous == "strong_close" else []
            add("\n")
        elif token.type == "code_inline":
            code = _TAGGED_REFERENCE.sub(lambda match: f"[{_label(match[1])}]", token.content)
            block.code.append((size, add(code)))
        elif tag:
            add(tag if _KEPT_TAG.match(tag) else " " if tag.startswith("<br") else "")
        elif token.type == "text":
            text, position = _TAGGED_DEFINITION.sub("", token.content), 0
            for match in () if opened else _IN_TEXT.finditer(text):
                if match["key"] and not is_key(_keys(match[0])[0]):
                    continue
                shown, targets = _targets(match)
                start, end = add(text[position : match.start()]), add(LINK + shown + LINK_END)
                block.links += [Link(start, end, url, label=label) for url, label in targets]
                position = match.start() + len(shown) if shown else match.end()
            add(text[position:])
        previous = previous if token.type == "text" and not token.content else token.type
    block.text = "".join(pieces)


def _targets(match: re.Match[str]) -> tuple[str, list[tuple[str, str]]]:
    """The text that a match of `_IN_TEXT` keeps, and the address or the label of each thing that it cites."""
    if match["footnote"] is not None:
        return "", [("", _label(match["footnote"]))]
    if match["numbers"]:
        return match[0], [("", number) for number in references.numbers_in(match[0])]
    if match["keys"] or match["key"]:
        return match[0], [(key, "") for key in _keys(match[0])]
    shown = match[0].rstrip(".,;:!?'’]")
    return shown, [(shown.replace(" ", ""), "")]


def _keys(text: str) -> list[str]:
    return [f"@{braced or bare}" for braced, bare in re.findall(_KEY, text)]


def _tag(label: str) -> str:
    return label.casefold().encode(errors="replace").hex()


def _label(tag: str) -> str:
    return "^" + bytes.fromhex(tag).decode()
