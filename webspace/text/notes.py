"""Find the citations in a Markdown note: those that `cite` printed and those written by hand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from webspace.text.fragments import with_fragment
from webspace.text.note_blocks import LINK, LINK_END, Link, NoteBlock, read_blocks

_PINNED_VERSION = re.compile(r"\bversion ([\w.:-]+)$")
_PAIRS = {'"': '"', "“": "”", "„": "“”", "«": "»", "»": "«", "「": "」", "『": "』", "‘": "’", "'": "'"}
_MARK = re.compile("[\"“”„«»「」『』‘’']")
_LINKS = re.compile(f"{LINK}[^{LINK}{LINK_END}]*+{LINK_END}")
_ATTRIBUTION = re.compile(
    r"\s*(?:[—–―]|--?\s|~\s|(?:sources?|from|via|see|quelle|来源|來源|出典|出处)\s*[:：])", re.I
)
_NEW_SENTENCE = re.compile(r"(?:(?<=\w{4})|^)[.!?]\s+[A-Z][a-z]*\s+[a-z]|。[^\s（(—]{4}")
_MAX_GAP = 160
_MAX_ATTRIBUTION_WORDS = 6


@dataclass(frozen=True)
class Citation:
    #: Where the quote starts in the note, counted from 1.
    line: int
    #: The quoted words, without Markdown markup or the quotation marks around them.
    quote: str
    #: The link's target without its text fragment or `#page=`. It may be a relative path.
    url: str
    #: The version pinned in the link's title.
    version: str | None = None
    page: int | None = None


def parse_citations(note: str) -> list[Citation]:
    """Every quotation or block quote that is followed by a link or a footnote, in order."""
    blocks = read_blocks(note)
    citations: list[Citation] = []
    index = 0
    while index < len(blocks):
        end = index + 1
        if blocks[index].quote_id is not None:
            while end < len(blocks) and blocks[end].quote_id == blocks[index].quote_id:
                end += 1
            following = blocks[end] if end < len(blocks) and blocks[end].quote_id is None else None
            if blocks[index].text.startswith("[!"):  # a callout such as [!NOTE] is the writer's own words
                citations += [found for block in blocks[index:end] for found in _inline_quotes(block, None)]
            else:
                citations += _block_quotes(blocks[index:end], following)
        else:
            citations += _inline_quotes(blocks[index], blocks[end] if end < len(blocks) else None)
        index = end
    return citations


def _citation(line: int, quote: str, link: Link) -> Citation:
    url = with_fragment(link.url, "")
    page = re.search(r"#page=(\d{1,9})$", url)
    version = _PINNED_VERSION.search(link.title)
    return Citation(
        line=line,
        quote=" ".join(quote.replace(LINK, "").replace(LINK_END, "").split()),
        url=url[: page.start()] if page else url if "://" in url else unquote(url),
        version=version[1] if version else None,
        page=int(page[1]) if page else None,
    )


def _block_quotes(blocks: list[NoteBlock], following: NoteBlock | None) -> Iterator[Citation]:
    """One block quote may hold several quotes, each closed by its own attribution."""
    pending: list[NoteBlock] = []
    outside = following is not None and _is_attribution(following)
    for block, after in zip(blocks, [*blocks[1:], None], strict=True):
        # A link that ends a paragraph belongs to the quote when the attribution stands by itself below.
        attributed = after is not None and after.text.startswith("— " + LINK) and bool(after.links)
        source = None if attributed else _trailing_source(block, outside)
        if source is None:
            pending.append(block)
            continue
        cut, link = source
        quote = "\n".join([*(earlier.text for earlier in pending), block.text[:cut]]).strip()
        first = (pending or [block])[0]
        inline = [] if _PINNED_VERSION.search(link.title) or pending else list(_inline_quotes(block, None))
        if inline and (len(inline) > 1 or quote[:1] in _PAIRS):
            yield from inline
        elif quote:
            # `cite` adds no quotation marks, so any that are there belong to the source.
            yield _citation(first.line, quote if _PINNED_VERSION.search(link.title) else _unwrap(quote), link)
        pending = []
    if pending and following and _is_attribution(following):
        quote = "\n".join(block.text for block in pending)
        yield _citation(pending[0].line, _unwrap(quote), following.links[0])
    else:
        for block in pending:
            yield from _inline_quotes(block, None)


def _trailing_source(block: NoteBlock, outside: bool) -> tuple[int, Link] | None:
    """Where the quoted words of a paragraph end and which link names their source."""
    if not block.links:
        return None
    last = block.links[-1]
    line_start = block.text.rfind("\n", 0, last.start) + 1
    line = block.text[line_start:]
    on_line = [link for link in block.links if link.start >= line_start]
    if _PINNED_VERSION.search(last.title) and block.text[line_start : last.start].strip() in ("", "—"):
        return line_start, last
    if _ATTRIBUTION.match(line) or not re.search(r"\w", _LINKS.sub("", line)):
        return line_start, on_line[0]
    # A link that ends the sentence is part of the quote when the attribution comes after the block.
    if outside and not last.is_footnote:
        return None
    while len(on_line) > 1 and not block.text[on_line[-2].end : on_line[-1].start].strip(" ,;"):
        on_line.pop()
    link = on_line[-1]
    before, after = block.text[: link.start], block.text[last.end :]
    lead = re.search(
        r"(?:\s(?:[—–―]|--)\s?[^—–\n]{0,60}|[(（][^()（）\n]{0,60}|\s(?i:source): ?)$", before[-70:]
    )
    if len(re.findall(r"\w+", after)) > (_MAX_ATTRIBUTION_WORDS if lead else 0):
        return None
    return link.start - (len(lead[0]) if lead else 0), link


def _is_attribution(block: NoteBlock) -> bool:
    if not block.links or block.is_footnote:
        return False
    rest = _LINKS.sub("", block.text)
    if _ATTRIBUTION.match(block.text):
        return True
    return len(re.findall(r"\w+", rest)) <= _MAX_ATTRIBUTION_WORDS and not any(_quotations(rest))


def _unwrap(quote: str) -> str:
    quote = quote.strip()
    spans = list(_quotations(quote))
    if len(spans) == 1 and spans[0][0] == 0 and not quote[spans[0][1] :].strip(" .,。"):
        return quote[1 : spans[0][1] - 1]
    return quote


def _inline_quotes(block: NoteBlock, following: NoteBlock | None) -> Iterator[Citation]:
    text, links = block.text, block.links
    # Quotation marks in code or in a link's text, as around a title, quote nothing.
    masked = list(text)
    for start, end in block.code + [(link.start, link.end) for link in links if not _links_quote(text, link)]:
        masked[start:end] = "_" * (end - start)
    spans = list(_quotations("".join(masked)))
    line, counted, index = block.line, 0, 0
    for number, (start, end) in enumerate(spans):
        line, counted = line + text.count("\n", counted, start), start
        while index < len(links) and links[index].end < end - 1:
            index += 1
        link = links[index] if index < len(links) else None
        if link is not None:
            limit = spans[number + 1][0] if number + 1 < len(spans) else len(text)
            if link.start - end > _MAX_GAP:
                continue
            gap = text[end : max(end, link.start)]
            # In `"a" and "b" [link]` the link serves both; after other words it serves only the last.
            between = text[end:limit].strip(" ,\n")
            if limit < link.start and between not in ("and", "or", "", "…", "...", "、", "和", "と"):
                if not (text[end - 2] == "," and len(between.split()) <= 4):  # "a," she said, "b"
                    continue
            elif limit >= link.start and _NEW_SENTENCE.search(gap):
                continue
        elif following and number == len(spans) - 1 and not text[end:].strip(" .,。"):
            is_source = following.quote_id == block.quote_id and _is_attribution(following)
            plain_link = not re.search(r"\w", _LINKS.sub("", following.text))
            if is_source and (plain_link or _ATTRIBUTION.match(following.text)):
                link = following.links[0]
        if link is not None and re.search(r"\w", text[start:end]):
            yield _citation(line, text[start + 1 : end - 1], link)


def _links_quote(text: str, link: Link) -> bool:
    """Whether the link's text is a quotation, and the link has a text fragment or a pinned version."""
    return text[link.start + 1 : link.start + 2] in _PAIRS and (
        ":~:text=" in link.url or bool(_PINNED_VERSION.search(link.title))
    )


def _quotations(text: str) -> Iterator[tuple[int, int]]:
    """The outermost quotations, marks included."""
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    for match in _MARK.finditer(text):
        mark, position = match[0], match.start()
        before, after = text[position - 1 : position] or " ", text[position + 1 : position + 2] or " "
        in_word = before.isascii() and before.isalnum()
        if mark in "'’" and before.isalnum() and after.isalnum():
            continue
        # A straight mark after a space opens, even inside another quotation.
        opens_here = mark in "\"'" and before in " \n(" and after.isalnum()
        # An opener that was never closed, such as the apostrophe of '90s, is passed over.
        depth = next((d for d in range(1, min(len(opened), 3) + 1) if mark in _PAIRS[text[opened[-d]]]), 0)
        if depth and not opens_here:
            start = opened[-depth]
            del opened[-depth:]
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, position + 1))
        elif mark in _PAIRS and not (mark in "\"'" and (in_word or after.isspace())):
            opened.append(position)
    yield from spans
