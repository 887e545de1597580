"""Find a report's lists of references, with a heading or without, and cut them into entries."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from webspace.notes.addresses import unlabelled_address
from webspace.notes.model import LINK_END, LINKS, Link, NoteBlock, cited_address, unlinked
from webspace.notes.references import shapes
from webspace.notes.references.entries import Entry
from webspace.notes.references.labels import SAME_AUTHORS, Start, entry_starts, first_label

# Any sign that a text cites by number: "[3]", a raised number, or Gemini's "word.3" and "word3.".
_NUMBER_IN_TEXT = re.compile(
    r"[\[［【](?:\w+: ?)?\d|<sup>\d|[⁰¹²³⁴-⁹]|[^\d\s][.。]\d{1,3}(?!\S)|。\d|[^\W\dA-Z]{3}\d{1,3}[.。](?!\d)"
)
#: Without a heading, and with no number in the text above, fewer entries do not make a list.
_MIN_ENTRIES = 2
_LOWEST_HEADING = 6


def find_references(blocks: list[NoteBlock]) -> list[Entry]:
    """Flag the blocks that are references, and give their entries. A block that is both is split in two."""
    blocks[:] = [part for block in blocks for part in _split_from_prose(block)]
    text_blocks = [block for block in blocks if not block.footnote]
    lists = dict(_under_headings(text_blocks))
    lists |= _without_headings(text_blocks, lists)
    lists = _closing_titles(text_blocks) | lists
    for block in blocks:
        block.has_entries = block in lists or bool(block.footnote and shapes.names_a_work(block.text))
        block.is_reference = block in lists or bool(block.footnote)
    entries = []
    for is_listed, run in groupby(text_blocks, lists.__contains__):
        if is_listed:
            each_list = groupby(run, lists.__getitem__)
            entries += _one_numbering(
                [e for line, members in each_list for e in _entries(list(members), line)]
            )
    return sorted([*entries, *_footnotes(blocks)], key=lambda entry: entry.line)


def _one_numbering(entries: list[Entry]) -> list[Entry]:
    """An agent may write "1. Title" from memory, and its program then adds the "[1] URL" that marks mean."""
    linked = {label for entry in entries if entry.bracket and entry.addresses for label in entry.labels}
    for entry in entries:
        if not entry.bracket and linked.intersection(entry.labels):
            entry.labels, entry.list_line = [], None
    return entries


def _split_from_prose(block: NoteBlock) -> list[NoteBlock]:
    """Where no blank line parts a list from the prose before or after it, Markdown sees one block."""
    lines = block.text.split("\n")
    if len(lines) == 1 or block.footnote or block.quote_id is not None:
        return [block]
    is_listed = [_is_entry_line(line) or bool(shapes.heading_kind(NoteBlock(0, text=line))) for line in lines]
    if block.kind == "item" and LINK_END in lines[0] and not shapes.is_prose(lines[0]):
        is_listed[0] = True
    if not any(is_listed):
        return [block]
    first = is_listed.index(True)
    last = len(lines) - is_listed[::-1].index(True)
    cuts = [first] if first and not first_label(block.text) and not block.number else []
    if last < len(lines) and LINK_END in lines[last - 1] and not lines[last][:1].islower():
        rest = "\n".join(lines[last:])
        if _is_a_new_statement(rest) or (shapes.is_prose(rest) and not shapes.ends_with_address(rest)):
            cuts.append(last)
    offsets = [0, *(sum(len(line) + 1 for line in lines[:cut]) for cut in cuts), len(block.text) + 1]
    parts = [block.part(start, end - 1) for start, end in pairwise(offsets)]
    if last in cuts:
        parts[-1].kind, parts[-1].group_id = "paragraph", None
    return parts


def _is_a_new_statement(text: str) -> bool:
    """Whether text under a numbered entry that has its address is a statement with a link of its own."""
    return (
        shapes.says_more_than_a_link(text) and not first_label(text) and not shapes.is_plainly_an_entry(text)
    )


def _is_entry_line(line: str) -> bool:
    """A wrapped line of prose may start with a mark too, but then no address follows on that line."""
    label = first_label(line)
    if not label or not label.bracket:
        return False
    rest = line[label.end :].lstrip()
    return LINK_END in rest and not rest[:1].islower()


def _under_headings(blocks: list[NoteBlock]) -> Iterator[tuple[NoteBlock, int | None]]:
    """Each block under a heading such as "References", and that heading's line. None for further reading."""
    heading: NoteBlock | None = None
    last_entry: NoteBlock | None = None
    line: int | None = None
    for block in blocks:
        if kind := shapes.heading_kind(block):
            heading, line = block, block.line if kind == "cited" else None
            last_entry = block if "\n" in block.text else None
        elif heading is None:
            continue
        elif block.kind == "heading":
            # "### Books" may divide the list.
            if block.level <= (heading.level or _LOWEST_HEADING):
                heading = None
                continue
        elif _continues_list(block, last_entry):
            last_entry = block
        elif block.links or shapes.cites_by_mark(block) or (last_entry and not block.text.endswith(":")):
            heading = None
            continue
        else:
            continue  # It introduces the list, or a part of it.
        yield block, line


def _continues_list(block: NoteBlock, last_entry: NoteBlock | None) -> bool:
    if shapes.is_plainly_an_entry(block.text):
        return True
    if shapes.cites_by_mark(block) or block.quote_id is not None:
        return False
    if block.group_id is not None and (last_entry is None or last_entry.group_id == block.group_id):
        return True
    is_under_number = last_entry and last_entry.links and _is_numbered(last_entry)
    if is_under_number and block.kind == "paragraph" and _is_a_new_statement(block.text):
        return False
    if not shapes.is_prose(block.text):
        return True
    # "Title of a page. URL" is an entry among its like.
    if last_entry is None:
        return shapes.ends_with_address(block.text)
    is_like_last = block.kind == last_entry.kind and not first_label(last_entry.text)
    return is_like_last and all(shapes.ends_with_address(each.text) for each in (block, last_entry))


def _without_headings(blocks: list[NoteBlock], known: dict[NoteBlock, int | None]) -> dict[NoteBlock, int]:
    """Lists that show what they are. This also finds those under a heading in any other language."""
    found: dict[NoteBlock, int] = {}
    cites_by_number, index = False, 0
    while index < len(blocks):
        block = blocks[index]
        run = [] if block in known else _numbered_run(blocks, index, known)
        above = blocks[index - 1] if index else None
        following = blocks[index + len(run)] if index + len(run) < len(blocks) else None
        if run and _is_a_list(run, above, following, cites_by_number):
            found |= dict.fromkeys(run, block.line)
        else:
            for other in run or [block]:
                if (
                    other not in known
                    and other.kind != "heading"
                    and shapes.starts_with_authors_and_year(other.text)
                ):
                    found[other] = found.get(above, other.line) if above else other.line
                cites_by_number = cites_by_number or bool(_NUMBER_IN_TEXT.search(other.masked()))
                above = other
        index += len(run) or 1
    return found


def _closing_titles(blocks: list[NoteBlock]) -> dict[NoteBlock, int | None]:
    """A report may end with each page that it has linked to: its title, and then its address."""
    first_cited = {cited_address(link): block for block in reversed(blocks) for link in block.links}
    start, count = len(blocks), 0
    while start > 0:
        block, size = blocks[start - 1], 1
        title, _, address = block.text.rpartition("\n")
        is_on_one_line = all(map(shapes.is_title_and_site, block.text.split("\n")))
        if not title and start > 1 and not is_on_one_line:
            title, size = blocks[start - 2].text, 2
        is_repeated = block.links and all(
            first_cited[cited_address(link)] is not block for link in block.links
        )
        is_title = not title.rstrip().endswith((".", "。", ":")) and not LINKS.search(title)
        if not (is_repeated and (is_on_one_line or (is_title and shapes.is_only_an_address(address)))):
            break
        start, count = start - size, count + len(block.links)
    return dict.fromkeys(blocks[start:], blocks[start].line) if count >= _MIN_ENTRIES else {}


def _is_numbered(block: NoteBlock) -> bool:
    if block.kind == "heading" or block.quote_id is not None:
        return False
    label = first_label(block.text)
    # In "[2] says otherwise", the mark is the subject of a sentence.
    is_subject = label and label.bracket and re.match(r" [a-z]+ ", block.text[label.end :])
    return bool(block.number or (label and not is_subject))


def _numbered_run(blocks: list[NoteBlock], start: int, known: dict[NoteBlock, int | None]) -> list[NoteBlock]:
    """The numbered blocks from `start` on, with the addresses that stand on lines of their own among them."""
    first, end = blocks[start], start + 1
    if not _is_numbered(first):
        return []
    while end < len(blocks) and (block := blocks[end]) not in known:
        is_same_kind = _is_numbered(block) and bool(block.number) == bool(first.number)
        is_same_group = block.group_id is not None and block.group_id == blocks[end - 1].group_id
        if (block.number == "1" and not is_same_group) or not (
            is_same_kind
            or is_same_group
            or shapes.is_only_an_address(block.text)
            or _is_rest_of_entry(block, blocks[end - 1])
        ):
            break
        end += 1
    return blocks[start:end]


def _is_rest_of_entry(block: NoteBlock, above: NoteBlock) -> bool:
    """A new page of a PDF may start in the middle of an entry."""
    return not above.links and _is_numbered(above) and shapes.is_plainly_an_entry(block.text)


def _is_a_list(
    run: list[NoteBlock], above: NoteBlock | None, following: NoteBlock | None, is_cited: bool
) -> bool:
    entries = _entries(run, None)
    texts = [block.text for block in run if _is_numbered(block)]
    linked = sum(bool(entry.addresses) for entry in entries)
    if all(shapes.is_only_links(text) and not re.search(r"[^\W\d]", text) for text in texts):
        # A line of linked numbers by itself cites for the paragraph above it.
        return is_cited and (len(entries) >= _MIN_ENTRIES or len(run) > 1)
    if not entries or any(map(shapes.cites_by_mark, run)):
        return False
    if entries[0].bracket:
        return bool(linked) or is_cited
    are_plain = 2 * sum(map(shapes.is_plainly_an_entry, texts)) > len(texts)
    if are_plain and (is_cited or len(entries) >= _MIN_ENTRIES):
        # Numbered links that no number cites are a reading list, or items that are linked from end to end.
        return is_cited or not all(shapes.is_only_links(shapes.without_label(text)) for text in texts)
    is_last = following is None or following.kind == "heading"
    is_introduced = above is not None and above.kind != "heading" and above.text.endswith((":", "："))
    cite_in_passing = sum(shapes.is_prose(text) and not shapes.ends_with_address(text) for text in texts)
    return is_cited and is_last and not is_introduced and 2 * linked > len(entries) > 2 * cite_in_passing


def _entries(blocks: list[NoteBlock], list_line: int | None) -> list[Entry]:
    entries: list[Entry] = []
    for block in blocks:
        for entry in _entries_in(block, list_line):
            last = entries[-1] if entries else None
            if last and not entry.labels and _completes(last, entry, block):
                last.text += f" {entry.text}"
                last.addresses = last.addresses or entry.addresses
            elif entry.text or entry.addresses:
                entries.append(entry)
    for above, entry in pairwise(entries):
        if line := SAME_AUTHORS.match(entry.text):
            own = replace(entry, text=entry.text[line.end() :]).reference
            entry.names = replace(own, text=entry.text, authors=above.reference.authors)
    for entry in entries:
        if not entry.addresses and (address := unlabelled_address(entry.text)):
            entry.addresses = [Link(0, 0, address)]
    return entries


def _completes(entry: Entry, rest: Entry, block: NoteBlock) -> bool:
    """Whether `rest` is the end of an entry: its address on a line of its own, or a point under it."""
    if not entry.labels:
        return not entry.addresses and shapes.is_only_an_address(block.text)
    return not entry.addresses or shapes.is_only_an_address(block.text) or not rest.addresses


def _entries_in(block: NoteBlock, list_line: int | None) -> Iterator[Entry]:
    if block.kind == "heading":
        return
    line, starts = block.line, entry_starts(block)
    places = [link.start for link in block.links]
    for start, following in pairwise([*starts, Start(len(block.text), 0)]):
        links = block.links[bisect_left(places, start.position) : bisect_left(places, following.position)]
        text = block.text[start.end : following.position]
        if not start.position and shapes.heading_kind(block):
            text = text.partition("\n")[2]
        addresses = [link for link in links if link.url]
        yield Entry(list(start.labels), unlinked(text), addresses, line, list_line, start.bracket)
        line += block.text.count("\n", start.position, following.position)


def _footnotes(blocks: list[NoteBlock]) -> Iterator[Entry]:
    first_line = next((block.line for block in blocks if block.footnote), 0)
    for label, paragraphs in groupby(blocks, lambda block: block.footnote):
        if label:
            note = list(paragraphs)
            text = unlinked(" ".join(block.text for block in note))
            addresses = [link for block in note for link in block.links if link.url]
            if not addresses and (address := unlabelled_address(text)):
                addresses = [Link(0, 0, address)]
            yield Entry([label], text, addresses, note[0].line, first_line)
