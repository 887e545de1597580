"""Find the claims in a note: each sentence, list item and table row that cites something."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from webspace.notes.blocks import read_blocks
from webspace.notes.cited_quotes import Citation, Quotation, cited_address, quotations_in
from webspace.notes.model import Link, Mark, NoteBlock, unlinked
from webspace.notes.quotations import is_term, word_count
from webspace.notes.sentences import NoteSentence, sentences_of

_CITABLE = re.compile(r"https?://|@|doi:|arxiv:|(?:.*[/\\])?source[/\\][^/\\]+$", re.I)
_NAMES_A_SOURCE = re.compile(r"\W*(?:sources?|quelle|[资資]料[来來]源|[来來]源|出典|出处)\s*[:：]", re.I)
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_MAX_LABEL_WORDS = 5


@dataclass(frozen=True)
class NoteClaim:
    line: int
    end_line: int
    #: Plain text, without its citation marks.
    text: str
    urls: list[str]
    #: The numbers that it cites, but for which the list of references has no address.
    dangling: list[str] = field(default_factory=list)
    #: Each of its citations, with an address or without.
    marks: list[Mark] = field(default_factory=list)
    #: The texts of links inside it. They often name the source, which the source itself need not do.
    link_texts: list[str] = field(default_factory=list)
    quotations: list[Citation] = field(default_factory=list)
    #: Whether it is a block quote, and so nothing but its quotation.
    is_quote: bool = False
    #: Whether the note has its first word with a capital inside a sentence too, and never without.
    starts_with_name: bool = False


@dataclass(frozen=True)
class Uncited:
    """A sentence that cites nothing."""

    line: int
    end_line: int
    text: str


@dataclass(frozen=True)
class NoteClaims:
    claims: list[NoteClaim]
    uncited_sentences: list[Uncited]

    @property
    def uncited(self) -> int:
        return len(self.uncited_sentences)


def claims_in(note: str, is_source: Callable[[str], object] = lambda address: False) -> NoteClaims:
    """Web addresses, identifiers and `[@key]` always cite; `is_source` says which other targets do."""
    blocks = citing_blocks(note, is_source)
    inline: dict[NoteBlock, list[Quotation]] = defaultdict(list)
    quoted: set[NoteBlock] = set()
    claims = []
    for quotation in quotations_in(blocks):
        if quotation.span:
            inline[quotation.blocks[0]].append(quotation)
        elif quotation.links:
            quoted.update(quotation.blocks)
            claims.append(_quote_claim(quotation))
    sentences = {block: [] if block in quoted else sentences_of(block) for block in blocks}
    lent = _lent_links(blocks, sentences, quoted)
    names = _names(blocks)
    uncited = []
    for block in blocks:
        starts = [quotation.span[0] for quotation in inline[block] if quotation.span]
        for sentence, links in _with_links(block, sentences[block], lent[block]):
            own = inline[block][bisect_left(starts, sentence.start) : bisect_left(starts, sentence.end)]
            # A reference claims nothing, though a footnote may quote its source.
            if block.has_entries or (
                block.is_reference and all(is_term(quotation.text) for quotation in own)
            ):
                continue
            links = [*links, *(link for quotation in own for link in quotation.links)]
            if links:
                claims.append(_claim(block, sentence, links, own, names))
            elif block.kind != "heading":
                uncited.append(Uncited(sentence.line, sentence.end_line, sentence.text))
    return NoteClaims(sorted(claims, key=lambda claim: claim.line), uncited)


def references_in(note: str, is_source: Callable[[str], object] = lambda address: False) -> list[str]:
    """Every address, identifier and `@key` that the note cites, once each."""
    return _addresses(link for block in citing_blocks(note, is_source) for link in block.links)


def citing_blocks(note: str, is_source: Callable[[str], object]) -> list[NoteBlock]:
    """The note's blocks, without links that cite nothing, such as those to other notes."""
    blocks = read_blocks(note, is_source)
    for block in blocks:
        block.links = [x for x in block.links if _CITABLE.match(x.url) or is_source(cited_address(x))]
    return blocks


def _lent_links(
    blocks: list[NoteBlock], sentences: dict[NoteBlock, list[NoteSentence]], quoted: set[NoteBlock]
) -> dict[NoteBlock, list[Link]]:
    """The links that a block takes from a line such as "Source: …" below it, or "[1] lists these:" above."""
    lent: dict[NoteBlock, list[Link]] = defaultdict(list)
    for index, block in enumerate(blocks):
        links = [*block.links, *block.dangling]
        if not links or block.is_reference or block in quoted:
            continue
        if not sentences[block] and (block.kind == "paragraph" or _NAMES_A_SOURCE.match(block.text)):
            above = (blocks[position] for position in range(index - 1, -1, -1))
            for other in _group(takewhile(sentences.__getitem__, above)):
                is_label = other.kind == "heading" or other.text.endswith((":", "："))
                lent[other] += [] if is_label else links
        elif block.group_id is None and sentences[block] and sentences[block][-1].text.endswith((":", "：")):
            for other in _group(blocks[position] for position in range(index + 1, len(blocks))):
                lent[other] += sentences[block][-1].links
    return lent


def _group(blocks: Iterator[NoteBlock]) -> list[NoteBlock]:
    """The first block, and the rest of its list or table. A table's header is left out."""
    group = list(islice(blocks, 1))
    if group and (group_id := group[0].group_id) is not None:
        group += takewhile(lambda block: block.group_id == group_id, blocks)
    return sorted(group, key=lambda block: block.line)[1:] if group and group[0].kind == "row" else group


def _with_links(
    block: NoteBlock, sentences: list[NoteSentence], lent: list[Link]
) -> Iterator[tuple[NoteSentence, list[Link]]]:
    """If a paragraph ends with marks, a sentence that has none takes those, and the next ones after it."""
    last = sentences[-1] if sentences else None
    closing = [] if last is None else last.links if block.kind == "item" else last.marks_after
    marked = [index for index, sentence in enumerate(sentences) if sentence.marks_after]
    for index, sentence in enumerate(sentences):
        position = bisect_right(marked, index)
        next_marks = sentences[marked[position]].marks_after if closing and position < len(marked) else []
        if sentence.links:
            # A link in the sentence may only explain a word, and leave the claim to the paragraph's source.
            is_marked = any(link.is_mark for link in sentence.links) or sentence.marks_after
            yield sentence, sentence.links + ([] if is_marked else closing + lent)
        elif not _is_label(sentence, is_last=sentence is last):
            yield sentence, next_marks + closing + lent


def _is_label(sentence: NoteSentence, is_last: bool) -> bool:
    """Such as "Key findings:", which claims nothing."""
    is_short = word_count(sentence.text) <= _MAX_LABEL_WORDS and not re.search(r"\d", sentence.text)
    return is_short and (sentence.text.endswith((":", "：")) or (sentence.text[-1].isalpha() and not is_last))


def _names(blocks: list[NoteBlock]) -> set[str]:
    prose = " \n".join(
        unlinked(block.text) for block in blocks if block.kind != "heading" and not block.is_reference
    )
    words = set(re.findall(r"\w+", prose))
    return {word for word in _NAME_IN_A_SENTENCE.findall(prose) if word.lower() not in words}


def _claim(
    block: NoteBlock, sentence: NoteSentence, links: list[Link], own: list[Quotation], names: set[str]
) -> NoteClaim:
    cited = [link for link in links if link.url]
    in_sentence = set(sentence.links)
    borrowed = [link for link in cited if link not in in_sentence]
    return NoteClaim(
        line=sentence.line,
        end_line=sentence.end_line,
        text=sentence.text,
        urls=_addresses(cited),
        dangling=list(dict.fromkeys(link.label for link in links if not link.url)),
        marks=[_mark(block, link) for link in links],
        link_texts=[unlinked(block.text[link.start : link.end]) for link in sentence.links_in_text],
        quotations=[
            replace(q, links=[*q.links, *borrowed] if q.links else cited).citation() for q in own if cited
        ],
        starts_with_name=re.split(r"\W", sentence.text)[0] in names,
    )


def _mark(block: NoteBlock, link: Link) -> Mark:
    problem = "" if link.url else f"The list of references gives no address for [{link.label}]."
    return Mark(unlinked(block.text[link.start : link.end]), cited_address(link), problem=problem)


def _quote_claim(quotation: Quotation) -> NoteClaim:
    last = quotation.blocks[-1]
    return NoteClaim(
        line=quotation.line,
        end_line=last.line + last.text.count("\n"),
        text=quotation.text,
        urls=_addresses(quotation.links),
        quotations=[quotation.citation()],
        is_quote=True,
    )


def _addresses(links: Iterable[Link]) -> list[str]:
    return list(dict.fromkeys(map(cited_address, links)))
