"""Resolve a note's footnotes and numbered marks to the addresses in its list of references."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from webspace.notes.model import LINK, LINK_END, LINKS, Link, NoteBlock, unlinked

_NUMBERS = r"\d{1,3}(?: ?[-–—~,;，、] ?\d{1,3}){0,40}"
#: `[3]`, `[1, 4-6]`, `[3, p. 12]`, `【3】` and `【3†source】`.
NUMBER_MARK = (
    rf"[\[［【](?:(?:cite|[Ss]ource|[Rr]ef):? ?)?{_NUMBERS}"
    r"(?:†[^\]】\n]{0,80}|, pp?\. ?[\d–-]{1,9})?[\]］】]"
)

_HEADING_WORDS = (
    r"(?:[\dIVX一二三四五六七八九十]{1,4}[.、)]? ?)?(?:(?:key|main|selected|list of|主要) ?)?"
    r"(?:references?|sources?|citations|bibliography|works cited|(?:foot|end)notes"
    r"|quellen|literatur|références|参考|參考|引用|[资資][料訊]|[来來]源|出典|脚注|注释)"
    r"(?: (?:list|cited|used|consulted)| (?:and|&) (?:notes|sources|references|further reading)"
    r"|文[献獻]|[资資]料|[来來]源|链接|リンク|列表|一覧|元){0,2}"
)
_HEADING = re.compile(rf"\W{{0,4}}{_HEADING_WORDS}[:： ]*", re.I)
_HEADING_LINE = re.compile(rf"^[#*_ ]*+{_HEADING_WORDS}[*_:： ]*+$", re.I | re.M)
_BRACKETED_ENTRY = re.compile(rf"(?:^|(?<=\s))(?:<sup>)?{LINK}[\[［【]?(\d{{1,3}})[\]］】]?{LINK_END}")
# In a PDF, an entry may start on the line of the previous one's address.
_NUMBERED_ENTRY = re.compile(
    rf"(?:^|(?<={LINK_END} )(?=\d+\. \S))(?:<sup>)?(\d{{1,3}})(?:[.)、](?!\d)| \||</sup>)", re.M
)
# A word processor raises its marks, and text that was copied from one has them as plain digits.
_RAISED = re.compile(
    rf"^ {{0,3}}>.*|https?://\S+|(?:(?<=[a-z]{{4}})|(?<=[.,;%)”\"。，\u3040-\u9fff]))"
    rf"(?:<sup>(?P<tag>{_NUMBERS})</sup>|(?P<raised>[⁰¹²³⁴-⁹]{{1,3}})"
    r"|(?<=[a-z%)]{2}\.)(?P<plain>\d{1,2})(?= [A-Z]|$))",
    re.M,
)
_LONGEST_RANGE = 50


def numbers_in(mark: str) -> list[str]:
    """The references that a match of `NUMBER_MARK` names."""
    listed = re.search(_NUMBERS, mark)
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–—~] ?(\d+))?", listed[0] if listed else ""):
        numbers += range(int(first), int(last or first) + 1)[:_LONGEST_RANGE]
    return [str(number) for number in numbers]


def with_brackets(note: str) -> str:
    """Turn raised numbers into `[3]`, in a note that has a list of references and no bracketed marks."""
    headings = list(_HEADING_LINE.finditer(note))
    if not headings or re.search(rf"{NUMBER_MARK}|\[\^", body := note[: headings[-1].start()]):
        return note

    def bracketed(match: re.Match[str]) -> str:
        return f"[{unicodedata.normalize('NFKC', match[match.lastgroup])}]" if match.lastgroup else match[0]

    return _RAISED.sub(bracketed, body) + note[len(body) :]


def resolve(blocks: list[NoteBlock], definitions: Mapping[str, str]) -> None:
    """Give each mark its addresses, and flag the blocks that are references.

    `definitions` are Markdown's own, such as `[3]: URL`.
    """
    for block in blocks:
        block.links = [found for link in block.links for found in _as_marks(block, link)]
    _flag_reference_lists(blocks)
    entries: dict[str, list[tuple[int, list[Link]]]] = defaultdict(list)
    for position, block in enumerate(blocks):
        for label, addresses in _entries(block):
            block.is_reference, block.has_entries = True, not block.footnote
            entries[label].append((position, addresses))
    for label, url in definitions.items():
        if label.isdecimal():
            entries[label].append((len(blocks), [Link(0, 0, url)]))
    has_numbers = any(label.isdecimal() for label in entries)
    for position, block in enumerate(blocks):
        written, block.links = block.links, []
        for link in written:
            if not link.label:
                block.links.append(link)
            elif block.is_reference:
                continue
            elif addresses := _addresses(entries, link.label, position):
                block.links += [replace(link, url=found.url, title=found.title) for found in addresses]
            elif has_numbers and link.label.isdecimal() and link.label != "0":
                block.dangling.append(link)


def _as_marks(block: NoteBlock, link: Link) -> list[Link]:
    """A link within the note cites nothing, unless it is a number that leads to the references."""
    if link.label or (link.url and not link.url.startswith("#")):
        return [link]
    text = re.sub(r"</?sup>|[\[\]]", "", unlinked(block.text[link.start : link.end]))
    return [replace(link, url="", label=text)] if text.isdecimal() else []


def _flag_reference_lists(blocks: list[NoteBlock]) -> None:
    in_section = False
    for block in blocks:
        is_title = block.kind in ("heading", "paragraph") and _HEADING.fullmatch(
            block.text.partition("\n")[0]
        )
        has_links = bool(block.links) or bool(block.number)
        # A list of references ends at the next heading, or where prose with citation marks starts again.
        is_prose = any(link.label for link in block.links) and not _BRACKETED_ENTRY.match(block.text)
        in_section = bool(is_title) or (in_section and block.kind != "heading" and not is_prose)
        block.is_reference = bool(block.footnote) or (in_section and (has_links or bool(is_title)))
    # Without a heading, a numbered list is one of references if it ends the note and is all addresses.
    last = [block for block in blocks if block.group_id is not None and block.group_id == blocks[-1].group_id]
    above = blocks[: len(blocks) - len(last)]
    is_cited = any(link.label.isdecimal() for block in above for link in block.links)
    if is_cited and not above[-1].text.endswith(":") and all(block.number and block.links for block in last):
        for block in last:
            block.is_reference = True


def _entries(block: NoteBlock) -> Iterator[tuple[str, list[Link]]]:
    """The label and the addresses of each reference in a block. A PDF may run several together."""
    addresses = [link for link in block.links if not link.label]
    if block.footnote:
        yield block.footnote, addresses
        return
    starts: list[tuple[int, str]] = []
    for match in _BRACKETED_ENTRY.finditer(block.text):
        starts_line = block.text[match.start() - 1 : match.start()] in ("", "\n")
        if starts_line or (starts and int(match[1]) == int(starts[-1][1]) + 1):
            starts.append((match.start(), match[1]))
    if block.is_reference and not starts:
        starts = [(0, block.number)] if block.number else []
        starts += [(match.start(), match[1]) for match in _NUMBERED_ENTRY.finditer(block.text)]
    for (start, number), (end, _) in pairwise([*starts, (len(block.text), "")]):
        found = [link for link in addresses if start <= link.start < end]
        # A wrapped line of prose may start with a mark too, but then no address follows on that line.
        line = block.text[start:end].partition("\n")[0]
        if block.is_reference or (found and len(LINKS.findall(line)) > 1):
            yield str(int(number)), found


def _addresses(entries: Mapping[str, list[tuple[int, list[Link]]]], label: str, position: int) -> list[Link]:
    """Sections may each have a list that starts at 1, so a mark takes the first address below it."""
    found = entries.get(label) or entries.get(label.removeprefix("^")) or []
    if label.startswith("^"):
        return [link for _, addresses in found for link in addresses]
    found = [(at, addresses) for at, addresses in found if addresses] or [(position, [])]
    return next((addresses for at, addresses in found if at > position), found[-1][1])
