"""Find the quotations in a Markdown note, and the link that each one cites."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from webspace.notes.fragments import with_fragment
from webspace.notes.model import LINK, LINKS, Link, NoteBlock, cited_address, unlinked
from webspace.notes.quotations import INTRODUCES_A_QUOTE, PAIRS, is_term, quotation_spans, word_count
from webspace.notes.reading import read_citations
from webspace.text.sentences import sentence_spans

_PINNED_VERSION = re.compile(r"\bversion ([\w.:-]+)$")
_ATTRIBUTION = re.compile(
    r"\s*(?:[—–―]|--?\s|~\s|(?:sources?|from|via|see|quelle|来源|來源|出典|出处)\s*[:：])", re.I
)
_CALLOUT = re.compile(r"\[!(\w+)\][+-]?[^\n]*\n?")
_NEW_SENTENCE = re.compile(r"(?:(?<=\w{4})|^)[.!?]\s+[A-Z][a-z]*\s+[a-z]|。[^\s（(—]{4}")
_JOINERS = ("and", "or", "", "…", "...", "、", "和", "と")
_MAX_GAP = 160
_MAX_ATTRIBUTION_WORDS = 6
#: With fewer words, marks far from a link are more likely scare quotes than a quotation from it.
_MIN_DISTANT_WORDS = 3


@dataclass(frozen=True)
class Citation:
    #: Where the quote starts in the note, counted from 1.
    line: int
    #: The quoted words, without Markdown markup or the quotation marks around them.
    quote: str
    #: The link's target without its text fragment or `#page=`. It may be a relative path or a key.
    url: str
    #: The version pinned in the link's title.
    version: str | None = None
    page: int | None = None
    #: Further addresses that are cited with it, as in `"…" [1][2]`. Any of them may have the quote.
    other_urls: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Quotation:
    """A quotation and its place in the note."""

    #: The paragraphs of a block quote and its attribution, or the one block that holds an inline quotation.
    blocks: Sequence[NoteBlock]
    #: Where an inline quotation is in its block, marks included. None for a block quote.
    span: tuple[int, int] | None
    line: int
    text: str
    #: Empty if it cites nothing.
    links: Sequence[Link] = ()

    @property
    def has_address(self) -> bool:
        return any(link.url for link in self.links)

    def citation(self) -> Citation:
        link, *others = (link for link in self.links if link.url)
        page = re.search(r"#page=(\d{1,9})$", with_fragment(link.url, ""))
        version = _PINNED_VERSION.search(link.title)
        return Citation(
            line=self.line,
            quote=self.text,
            url=cited_address(link),
            version=version[1] if version else None,
            page=int(page[1]) if page else None,
            other_urls=tuple(map(cited_address, others)),
        )


def parse_citations(note: str) -> list[Citation]:
    """Every quotation or block quote that has a link or a footnote for its source, in order."""
    quotations = quotations_in(read_citations(note).blocks)
    return [quotation.citation() for quotation in quotations if quotation.has_address]


def quotations_in(blocks: list[NoteBlock]) -> Iterator[Quotation]:
    """Every quotation and block quote, with or without a source."""
    runs = [list(run) for _, run in groupby(blocks, lambda b: b if b.quote_id is None else b.quote_id)]
    for index, run in enumerate(runs):
        following = runs[index + 1][0] if index + 1 < len(runs) else None
        if following and following.quote_id is not None:
            following = None
        callout = _CALLOUT.match(run[0].text)
        if run[0].quote_id is None:
            yield from _inline_quotes(run[0], following)
        elif callout and callout[1].lower() not in ("quote", "cite"):  # [!NOTE] is the writer's own words
            yield from (found for block in run for found in _inline_quotes(block, None))
        elif callout:
            heading = [link for link in run[0].links if link.start < callout.end()]
            yield from _block_quotes(run, following, heading, skip=callout.end())
        else:
            above = runs[index - 1][-1] if index else None
            yield from _block_quotes(run, following, _introducing_links(above) if above else [])


def is_attribution(block: NoteBlock) -> bool:
    """Whether the block does no more than name the source of what is above it."""
    if not block.links or block.is_reference:
        return False
    rest = LINKS.sub("", block.text)
    if _ATTRIBUTION.match(block.text):
        return True
    most = 0 if block.links[0].is_mark else _MAX_ATTRIBUTION_WORDS
    return len(re.findall(r"\w+", rest)) <= most and not quotation_spans(rest)


def _introducing_links(block: NoteBlock) -> list[Link]:
    """The links in a last sentence such as "According to [x](url):"."""
    if not LINKS.sub("", block.text).rstrip().endswith((":", "：")):
        return []
    start = sentence_spans(_without_link_texts(block))[-1][0]
    return [link for link in block.links if link.start >= start]


def _block_quotes(
    blocks: list[NoteBlock], following: NoteBlock | None, introduced_by: list[Link], skip: int = 0
) -> Iterator[Quotation]:
    """One block quote may hold several quotes, each closed by its own attribution.

    The first `skip` characters are a callout's heading.
    """
    pending: list[NoteBlock] = []
    outside = following if following and is_attribution(following) else None

    def quoted(parts: list[NoteBlock], cut: int | None = None) -> tuple[int, str]:
        texts = [*(part.text for part in parts[:-1]), parts[-1].text[:cut]]
        first = skip if parts[0] is blocks[0] else 0
        return parts[0].line + parts[0].text.count("\n", 0, first), "\n".join(texts)[first:].strip()

    for block, after in zip(blocks, [*blocks[1:], None], strict=True):
        # A link that ends a paragraph belongs to the quote when the attribution stands by itself below.
        attributed = after is not None and after.text.startswith("— " + LINK) and bool(after.links)
        source = None if attributed else _trailing_source(block, outside is not None)
        pending.append(block)
        if source is None or (block is blocks[0] and source[1].start < skip):
            continue
        cut, link = source
        line, quote = quoted(pending, cut)
        is_pinned = _PINNED_VERSION.search(link.title)
        inline = [] if is_pinned or pending[:-1] else [q for q in _inline_quotes(block, None) if q.links]
        if inline and (len(inline) > 1 or quote[:1] in PAIRS):
            yield from inline
        elif unlinked(quote):
            # `cite` adds no quotation marks, so any that are there belong to the source.
            text = unlinked(quote if is_pinned else _unwrap(quote))
            yield Quotation(pending, None, line, text, _with_neighbours(block, link))
        pending = []
    if not pending:
        return
    line, quote = quoted(pending)
    text = unlinked(_unwrap(quote))
    inline = [found for block in pending for found in _inline_quotes(block, None)]
    if outside and text:
        yield Quotation([*pending, outside], None, line, text, _with_neighbours(outside, outside.links[0]))
    elif any(found.links for found in inline):
        yield from inline
    elif text:
        yield Quotation(pending, None, line, text, introduced_by if pending[0] is blocks[0] else ())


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
    if _ATTRIBUTION.match(line) or not re.search(r"\w", LINKS.sub("", line)):
        return line_start, on_line[0]
    # A link that ends the sentence is part of the quote when the attribution comes after the block.
    if outside and not last.is_mark:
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


def _with_neighbours(block: NoteBlock, link: Link) -> list[Link]:
    """The link, and those that follow it with nothing but punctuation between."""
    links = [link]
    for position in range(bisect_left(block.links, link.start, key=lambda x: x.start), len(block.links)):
        other = block.links[position]
        if block.text[links[-1].end : other.start].strip(" ,;，、()[]"):
            break
        links += [other] if other is not link else []
    return links


def _unwrap(quote: str) -> str:
    quote = quote.strip()
    spans = quotation_spans(quote)
    if len(spans) == 1 and spans[0][0] == 0 and not quote[spans[0][1] :].strip(" .,。"):
        return quote[1 : spans[0][1] - 1]
    return quote


def _without_link_texts(block: NoteBlock) -> str:
    return LINKS.sub(lambda link: "_" * len(link[0]), block.text).replace("\n", " ")


def _inline_quotes(block: NoteBlock, following: NoteBlock | None) -> Iterator[Quotation]:
    text = block.text
    # Quotation marks in code or in a link's text, as around a title, quote nothing.
    masked = list(text)
    for start, end in block.code + [(x.start, x.end) for x in block.links if not _links_quote(text, x)]:
        masked[start:end] = "_" * (end - start)
    spans = [(a, b) for a, b in quotation_spans("".join(masked)) if re.search(r"\w", text[a:b])]
    sentences = [start for start, _ in sentence_spans(_without_link_texts(block))] if spans else []
    found: list[Quotation] = []
    line, counted = block.line, 0
    for start, end in spans:
        line, counted = line + text.count("\n", counted, start), start
        words = text[start + 1 : _end_of_words(block, end - 1)]
        found.append(Quotation([block], (start, end), line, unlinked(words or text[start + 1 : end - 1])))
    # From the last to the first, because one link may serve several quotations before it.
    for index in reversed(range(len(found))):
        later = found[index + 1] if index + 1 < len(found) else None
        start, end = spans[index]
        sentence = sentences[bisect_right(sentences, start) - 1]
        links = _source_of(block, found[index].text, (start, end), sentence, later)
        if not links and not later and following and _is_source_below(block, end, following):
            links = _with_neighbours(following, following.links[0])
        found[index] = replace(found[index], links=links)
    yield from found


def _end_of_words(block: NoteBlock, end: int) -> int:
    """A mark just inside the closing quotation mark, which stands at `end`, is the writer's."""
    for index in reversed(range(bisect_right(block.links, end, key=lambda link: link.end))):
        link = block.links[index]
        if link.end < end or not (link.is_mark or link.written.startswith(("[", "【"))):
            break
        end = link.start
    return end


def _source_of(
    block: NoteBlock, quote: str, span: tuple[int, int], sentence: int, later: Quotation | None
) -> Sequence[Link]:
    """The links that a quotation cites. `sentence` is where its sentence starts."""
    text, (start, end) = block.text, span
    index = bisect_left(block.links, end - 1, key=lambda link: link.end)
    after = block.links[index] if index < len(block.links) else None
    first = bisect_left(block.links, 0 if block.kind == "row" else sentence, key=lambda link: link.start)
    earlier = [link for link in block.links[max(first, index - 5) : index] if link.end <= start]
    is_statement = word_count(quote) >= _MIN_DISTANT_WORDS and not is_term(quote)
    before: Sequence[Link] = ()
    if earlier and (
        is_statement or block.kind == "row" or INTRODUCES_A_QUOTE.search(text[earlier[-1].end : start])
    ):
        before = [link for link in earlier if link.start == earlier[-1].start]
    if block.has_entries:
        return [after] if after and "\n" not in text[end : after.start] else ()
    if after is None:
        return before
    gap = text[end : max(end, after.start)]
    if later and later.span and later.span[0] < after.start:
        between = text[end : later.span[0]].strip(" ,\n")
        is_interrupted = text[end - 2] == "," and len(between.split()) <= 4  # "a," she said, "b"
        is_near = not is_term(quote) and len(between) <= _MAX_GAP
        return before or (later.links if between in _JOINERS or is_interrupted or is_near else ())
    has_ended = re.search(r"\w", gap) and re.search(r"[.!?。]", text[end - 2 : end] + gap)
    if (before and has_ended) or (block.kind != "row" and (len(gap) > _MAX_GAP or _NEW_SENTENCE.search(gap))):
        return before
    return _with_neighbours(block, after)


def _is_source_below(block: NoteBlock, end: int, following: NoteBlock) -> bool:
    """Whether a quotation that ends its paragraph has its source in the next."""
    if block.text[end:].strip(" .,。") or not is_attribution(following):
        return False
    return not re.search(r"\w", LINKS.sub("", following.text)) or bool(_ATTRIBUTION.match(following.text))


def _links_quote(text: str, link: Link) -> bool:
    """Whether the link's text is a quotation, and not the title of the source of one before it."""
    label = text[link.start + 1 : link.end - 1]
    if label[:1] not in PAIRS:
        return False
    if ":~:text=" in link.url or _PINNED_VERSION.search(link.title):
        return True
    follows_quote = re.search(r"[\"”」』»][^\"“”\x02]{0,40}$", text[max(0, link.start - 41) : link.start])
    return _unwrap(label) != label and not is_term(label) and not (follows_quote and label[1].isupper())
