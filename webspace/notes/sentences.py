"""Split a block of a note into sentences, and take the citation marks out of them."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from webspace.notes.model import CELL_EDGE, LINK, LINK_END, LINKS, Link, NoteBlock, unlinked
from webspace.notes.quotations import PAIRS, quotation_spans, word_count
from webspace.text.folding import UNSPACED
from webspace.text.sentences import sentence_spans

#: Takes the place of each character of a citation mark, so that positions hold.
_GONE = "\x03"
_SOURCE = (
    r"(?i:sources?|src|via|see(?: also)?|cf\.|refs?|references?|quelle)"
    r"|[资資]料[来來]源|[来來]源|出典|出处|参考|參考"
)
# Link texts that are no part of a sentence: "source", "3", "example.com", an address or an identifier.
_LABEL = re.compile(
    rf"[\W_]*(?:(?:{_SOURCE}|(?i:link|here|cite|citation|pdf)|链接|連結|リンク)?[\W\d_]{{0,4}}"
    r"|(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/\S*)?(?: ?\+\d+)?|(?i:https?://|doi:|arxiv:).*)"
)
_FIGURE = re.compile(r"[$€£¥][\d.,]+|[\d.,]+%|\d+\.\d+|\d{4,}")
_PARENTHESES = re.compile(r"[(（](?:[^()（）\x01\x02]|\x01[^\x02]*+\x02){1,200}+[)）]")
_YEAR_OR_PAGE = re.compile(r"\b(?:19|20)\d\d[a-z]?\b|\bpp?\. ?[\d–-]+|\[\d+\]")
# In "(e.g., Long Range Arena, LINK)", the example is a part of the claim.
_GIVES_EXAMPLES = re.compile(r"[(（](?:e\.g\.|such as|like|including),? +\w")
_LEAD_IN = re.compile(rf"(?:(?:{_SOURCE}) ?[:：]|[—–]|--)[ {_GONE}]*$")
_AFTER_STOP = re.compile(rf"(?:^|\n|[.!?。！？][\"”’)」』]?)[ ,;、{_GONE}]*$")
_BEFORE_NEXT = re.compile(rf"[ ,;、.。]*(?:$|\n|{LINK})| +[^\sa-z]")
_AROUND_MARKS = re.compile(
    rf"(?:<sup>|[\[(（]) *{_GONE}[{_GONE} ,;、–-]*+(?:</sup>|[\])）])|{_GONE}(?:[ ,;、，–-]*+{_GONE})++"
)
_MARK_AND_SPACE = re.compile(rf"(?:(?<! ) ++)?{_GONE}+(?: +(?=[.,;:!?。，；：]))?")
# A line break is only wrapping, unless the line ends a label or a claim, or the next starts an item.
_WRAP = re.compile(rf"(?<![:：{_GONE}])\n(?![•·▪●◦] ?|\(?\d{{1,2}}[.)）、] ?\D)|\n(?=[a-z{_GONE}])")
# A mark that is the subject of its sentence, as in "@lind2021 shows" or "[3] reports".
_MARK_AS_SUBJECT = re.compile(
    rf"(?<=[.!?] ){_GONE}(?={_GONE}*+(?:,|['’]s?)? [a-z])"
    rf"|(?<=。){_GONE}(?={_GONE}*+(?:によ|では|的|显示|报道|指出))"
)
# An address that the next words are glued to starts their sentence: "。https://a.example上的数据".
_ADDRESS_AS_SUBJECT = re.compile(rf"(?<=[。！？]){LINK}https?://[^{LINK_END}]*+{LINK_END}[{UNSPACED}]")
# A sentence may start in lower case: "…rose.[3] eBay fell", "…rose (Lee, 2020). van Dam found".
_BEFORE_LOWER_CASE = re.compile(rf"([a-z]{{4}}\.{_GONE}++|{_GONE}\.) (?=[a-z]+(?: [a-z]+)? ?[A-Z\d])")
# After "the U.S." or "vitamin C.", only a mark shows that the sentence has ended.
_STOP_BEFORE_MARK = re.compile(rf"(?<!\bal)(?<!e\.g)(?<!i\.e)(?<!\bcf)\.(?={_GONE}++ [A-Z])")
_CJK_BREAK = re.compile(rf"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])")
# A PDF keeps the number of a list's item as text. It is no figure of the claim.
_ITEM_NUMBER = re.compile(r"^\d{1,2}\. (?=[A-Z])")
_CONTEXT = 60
_MAX_ATTRIBUTION_WORDS = 6
#: A link text of this many words that ends with a stop is a sentence, and not the name of a source.
_MIN_SENTENCE_WORDS = 4


@dataclass
class NoteSentence:
    start: int
    end: int
    line: int
    end_line: int
    text: str
    #: All its links, those whose text is part of it, and those that follow its end.
    links: list[Link] = field(default_factory=list)
    links_in_text: list[Link] = field(default_factory=list)
    marks_after: list[Link] = field(default_factory=list)


def sentences_of(block: NoteBlock) -> list[NoteSentence]:
    """The sentences that have words of their own. A table row is one sentence."""
    links = block.links
    text = _without_marks(block, links)
    spans = [(0, len(text))] if block.kind == "row" else sentence_spans(_for_splitting(text, block))
    breaks = [match.start() for match in re.finditer("\n", block.text)]
    sentences = []
    for start, end in spans:
        if re.search(r"\w", shown := _shown(text[start:end], block)):
            line, end_line = (block.line + bisect_left(breaks, at) for at in (start, end - 1))
            sentences.append(NoteSentence(start, end, line, end_line, shown))
    starts = [sentence.start for sentence in sentences]
    for link in links if sentences else ():
        sentence = sentences[max(0, bisect_right(starts, link.start) - 1)]
        sentence.links.append(link)
        if text[link.start] != _GONE:
            sentence.links_in_text.append(link)
        elif link.start >= sentence.end:
            sentence.marks_after.append(link)
    return sentences


def _without_marks(block: NoteBlock, links: list[Link]) -> str:
    """Blank the links that only cite, with the brackets and words such as "Source:" around them."""
    text = block.text
    chars = list(text)
    for start, end in _attributions_in_parentheses(text):
        chars[start:end] = _GONE * (end - start)
    for link in links:
        before = "".join(chars[max(0, link.start - _CONTEXT) : link.start])
        lead_in = _LEAD_IN.search(before)
        is_mark = link.is_mark or any(start <= link.start < end for start, end in block.source_cells)
        if is_mark or _only_cites(text, link, bool(lead_in or _AFTER_STOP.search(before))):
            start = link.start - (len(lead_in[0]) if lead_in else 0)
            chars[start : link.end] = _GONE * (link.end - start)
    text = "".join(chars).replace(LINK + LINK_END, _GONE * 2)
    return _AROUND_MARKS.sub(lambda match: _GONE * len(match[0]), text)


def _attributions_in_parentheses(text: str) -> Iterator[tuple[int, int]]:
    """Such as "(Smith 2020, [link](url))". A figure makes it a remark, which has to be checked."""
    for match in _PARENTHESES.finditer(text):
        rest = _YEAR_OR_PAGE.sub("", LINKS.sub("", match[0]))
        has_quote = re.search('["“「]', match[0])
        is_short = word_count(rest) <= _MAX_ATTRIBUTION_WORDS and not re.search(r"\d", rest)
        if LINK in match[0] and is_short and not has_quote and not _GIVES_EXAMPLES.match(match[0]):
            yield match.span()


def _only_cites(text: str, link: Link, is_between_sentences: bool) -> bool:
    label = unlinked(text[link.start : link.end])
    # In "keeps [80%](url)" and "has [12](url) sites", the figure is part of the sentence.
    counts_something = label.isdecimal() and re.match(r" [a-z]|%", text[link.end : link.end + 2])
    if not is_between_sentences and (counts_something or _FIGURE.fullmatch(label)):
        return False
    if _LABEL.fullmatch(re.sub("</?sup>", "", label)):
        return True
    has_stop = re.search(r"[.。]", label[-1:] + text[link.end : link.end + 1])
    if label[:1] in PAIRS or (has_stop and word_count(label) >= _MIN_SENTENCE_WORDS):
        return False
    return is_between_sentences and bool(_BEFORE_NEXT.match(text, link.end)) and CELL_EDGE not in text


def _for_splitting(text: str, block: NoteBlock) -> str:
    """The text with no stop inside a link, code or a quotation, and no break where a line only wraps."""
    chars = list(_WRAP.sub(" ", text))
    for position in block.breaks:
        if not re.match(rf"[a-z{_GONE}]", text[position + 1 : position + 2]):
            chars[position] = "\n"
    for address in _ADDRESS_AS_SUBJECT.finditer(block.text):
        chars[address.start()] = "_"
    quotations = quotation_spans(text)
    for start, end in [*block.code, *quotations, *(match.span() for match in LINKS.finditer(text))]:
        inside = slice(start, max(start, end - 2))
        chars[inside] = re.sub(r"[.!?。！？\n]", "_", "".join(chars[inside]))
    for _, end in quotations:
        chars[end - 1] = "”"
    text = _STOP_BEFORE_MARK.sub("?", _MARK_AS_SUBJECT.sub("_", "".join(chars)))
    text = _BEFORE_LOWER_CASE.sub("\\1\n", text)
    return text.replace(_GONE, " ").replace(LINK, "_").replace(LINK_END, "”")


def _shown(piece: str, block: NoteBlock) -> str:
    text = unlinked(_CJK_BREAK.sub("", re.sub("</?sub>", "", _MARK_AND_SPACE.sub("", piece))))
    text = re.sub(r"<sup>([^<>]*)</sup>", r"^\1", text).lstrip(", ")
    if block.kind == "paragraph":
        text = _ITEM_NUMBER.sub("", text)
    if block.kind == "row":
        return CELL_EDGE.join(filter(None, (cell.strip() for cell in text.split("|"))))
    return text
