"""Cut a report into claims: each sentence, list item and table row that cites something."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from webspace.notes.cited_quotes import Citation, Quotation, quotations_in
from webspace.notes.model import Link, Mark, NoteBlock, cited_address, unlinked
from webspace.notes.quotations import is_term, word_count
from webspace.notes.sentences import NoteSentence, sentences_of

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
    #: Each of its citations, with an address or without.
    marks: list[Mark] = field(default_factory=list)
    #: The texts of links inside it. They often name the source, which the source itself need not do.
    link_texts: list[str] = field(default_factory=list)
    quotations: list[Citation] = field(default_factory=list)
    #: Whether it is a block quote, and so nothing but its quotation.
    is_quote: bool = False
    #: Whether the note has its first word with a capital inside a sentence too, and never without.
    starts_with_name: bool = False
    #: In a LaTeX paper that includes files, where to edit it: "chapters/one.tex:12".
    place: str = ""


@dataclass(frozen=True)
class Uncited:
    """A sentence that cites nothing."""

    line: int
    end_line: int
    text: str


def cut_claims(blocks: list[NoteBlock]) -> tuple[list[NoteClaim], list[Uncited]]:
    """The claims of blocks whose marks have been joined, and the sentences that cite nothing."""
    inline: dict[NoteBlock, list[Quotation]] = defaultdict(list)
    quoted: set[NoteBlock] = set()
    claims = []
    for quotation in quotations_in(blocks):
        if quotation.span:
            inline[quotation.blocks[0]].append(quotation)
        elif quotation.links and quotation.text:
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
                claims.append(_claim(sentence, links, own, names))
            elif block.kind != "heading" and not (block.is_reference or block.is_header):
                uncited.append(Uncited(sentence.line, sentence.end_line, sentence.text))
    return sorted(claims, key=lambda claim: claim.line), uncited


def _lent_links(
    blocks: list[NoteBlock], sentences: dict[NoteBlock, list[NoteSentence]], quoted: set[NoteBlock]
) -> dict[NoteBlock, list[Link]]:
    """The links that a block takes from a line such as "Source: …" below it, or "[1] lists these:" above."""
    lent: dict[NoteBlock, list[Link]] = defaultdict(list)
    for index, block in enumerate(blocks):
        links = block.links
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
    """Each sentence with what it cites: its own links, or else those that stand for a run of sentences."""
    closing = _closing_links(block, sentences)
    # Marks that are set off from the stop close a run of sentences: "One. Two. [1] Three. [2]".
    run_ends = [index for index, sentence in enumerate(sentences) if sentence.marks_after]
    for index, sentence in enumerate(sentences):
        position = bisect_right(run_ends, index)
        shared = closing
        if closing and position < len(run_ends):
            shared = [link for link in sentences[run_ends[position]].marks_after if link.covers_paragraph]
        if any(link.is_mark for link in sentence.links) or sentence.marks_after:
            yield sentence, sentence.links
        elif sentence.links or not _is_label(sentence, is_last=index == len(sentences) - 1):
            # A link in the sentence may only explain a word, and leave the claim to the paragraph's source.
            yield sentence, sentence.links + shared + lent


def _closing_links(block: NoteBlock, sentences: list[NoteSentence]) -> list[Link]:
    """The links that end a paragraph or an item and cite for all of it. Empty if it cites by the sentence."""
    if not sentences:
        return []
    last = sentences[-1]
    closing = last.links if block.kind == "item" else last.marks_after
    is_set_off = bool(last.marks_after) and block.text[last.end : last.end + 1].isspace()
    has_other_marks = any(len(each.links) > len(each.links_in_text) for each in sentences[:-1])
    if has_other_marks and not is_set_off:
        return []
    return [link for link in closing if link.covers_paragraph]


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


def _claim(sentence: NoteSentence, links: list[Link], own: list[Quotation], names: set[str]) -> NoteClaim:
    links = [link for link in links if not link.is_remark] or links
    in_sentence = set(sentence.links)
    borrowed = [link for link in links if link not in in_sentence]
    quotations = [replace(each, links=[*each.links, *borrowed] if each.links else links) for each in own]
    return NoteClaim(
        line=sentence.line,
        end_line=sentence.end_line,
        text=sentence.text,
        urls=_addresses(links),
        marks=_marks(links),
        link_texts=[link.written for link in sentence.links_in_text]
        + [link.names for link in sentence.links if link.names],
        quotations=[each.citation() for each in quotations if each.has_address],
        starts_with_name=re.split(r"\W", sentence.text)[0] in names,
    )


def _marks(links: Iterable[Link]) -> list[Mark]:
    marks = (
        Mark(link.written, cited_address(link), link.entry.reference if link.entry else None, link.problem)
        for link in links
    )
    return list(dict.fromkeys(marks))


def _quote_claim(quotation: Quotation) -> NoteClaim:
    last = quotation.blocks[-1]
    return NoteClaim(
        line=quotation.line,
        end_line=last.line + last.text.count("\n"),
        text=quotation.text,
        urls=_addresses(quotation.links),
        marks=_marks(quotation.links),
        quotations=[quotation.citation()] if quotation.has_address else [],
        is_quote=True,
    )


def _addresses(links: Iterable[Link]) -> list[str]:
    return list(dict.fromkeys(cited_address(link) for link in links if link.url))
