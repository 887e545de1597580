"""Keeps what belongs to a text although the model's labels leave it out: figures, references and notes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

from webspace.extract.elements.math import EQUATION_NUMBER
from webspace.extract.select.genre import Genre
from webspace.extract.select.outline import Outline
from webspace.extract.select.story import has_dateline
from webspace.extract.tree import Box, PageBlock, Run, ancestors, words

_NUMBERED = re.compile(
    r"(?i)(?:(?:extended data|supplementary) )?"
    r"(?:fig(?:ure|ura)?|tab(?:le|elle|la)?|chart|exhibit|scheme|listing|algorithm|abb(?:ildung)?|[图圖図表])"
    r"\.? ?[A-Z]?\d"
)
_FIGURE_NAMES = words("fig figure wp-caption table-wrap")
_BACK_MATTER_NAMES = re.compile(
    r"(?:^|[\s_-])(?:references|ref-?list|bibliography|(?:foot|end)-?notes|works-cited)(?:$|[\s_-])"
)
_BACK_MATTER_ROLES = frozenset({"doc-bibliography", "doc-endnotes", "doc-appendix", "doc-acknowledgments"})
_BACK_MATTER_HEADING = re.compile(
    r"(?i)[\d. ]*(?:references?(?: and notes| cited)?|bibliograph(?:y|ie)|(?:foot|end)?notes|works cited"
    r"|literature cited|sources|literatur(?:verzeichnis)?|quellen|anmerkungen|références"
    r"|referencias|[参參]考(?:文献|文獻|资料|資料)|[注註][释釋]|脚注)[:：]?"
)
_SECTION_OF_PAPER = re.compile(
    r"(?i)[\d. ]*(?:abstract|acknowledge?ments?|appendi|(?:data|code) (?:and \w+ )?availability|funding"
    r"|(?:supporting|supplementary) (?:information|materials?)|extended data|author contributions"
    r"|(?:competing|conflicts? of) interest)"
)
_ENTRY_NUMBER = re.compile(r"\[?(\d{1,4})[.\]]?")
_NOTE_NUMBER = re.compile(r"\[(\d{1,3})\]")
_THANKS = re.compile(r"(?i)(?:(?:many|special|my) )?thanks to |(?:I|we) (?:would like to )?thank ")
_FARTHEST_TEXT = 20
_LONG_CAPTION = 200
_LEAST_TEXT = 500
_LONG_TEXT = 8000
_FEWEST_PARAGRAPHS = 10


def keep_apparatus(outline: Outline, keep: list[bool], headline: int | None, genre: Genre) -> None:
    """It is a button or a database link in a list of references, or a number that now opens its entry.

    That is all that this rule drops. Its job is to add the figures, formulas, code, notes and references.
    """
    is_paper = genre == "paper"
    _keep_frames(outline, keep)
    text = [index for index, size in enumerate(outline.unlinked) if keep[index] and size > 80]
    if not text:
        return
    start = min(headline or text[0], text[0])
    if is_paper:
        _keep_sections(outline, keep, text)
    _keep_ending(outline, keep, text)
    _keep_closing_notes(outline, keep, text[0])
    is_dated = genre == "article" or has_dateline(outline.blocks, headline)
    # In news and blogs, a short caption is usually on a press photo, and says nothing of the text.
    captioned = range(0) if is_dated else range(text[0], text[-1])
    _keep_figures(outline, keep, range(len(keep)) if is_paper else captioned)
    _keep_equations(outline, keep)
    _keep_code(outline, keep, range(start + 1, text[-1]))
    seen: set[str] = set()
    done = 0
    for span in _back_matter(outline, start, text, is_paper=is_paper):
        seen.update(outline.blocks[index].text for index in range(done, span.start) if keep[index])
        done = span.start
        entries = [block.text for block in outline.blocks[span.start : span.stop] if block.size > 40]
        # Journals repeat their references in a side panel.
        if entries and 2 * sum(entry in seen for entry in entries) <= len(entries):
            _keep_references(outline, keep, span)


def _is_only_controls(block: PageBlock) -> bool:
    """Is it only buttons or short links, such as "Open in viewer"?"""
    if block.kind == "menu":
        return True
    own = block.size - block.linked - block.control
    links = sum(run.style.href is not None for run in block.runs)
    return own < block.size < 25 * max(links, 1) and own <= 2 * links


def _keep_sections(outline: Outline, keep: list[bool], text: list[int]) -> None:
    """In a paper, keep all of each section that is mostly kept, whatever its paragraphs look like."""
    kept = [0, *accumulate(size * chosen for size, chosen in zip(outline.sizes, keep, strict=True))]
    sizes = [0, *accumulate(outline.sizes)]
    done = 0
    for box in outline.tree.boxes:
        if box.tag != "section" or box.start < done or box.start == box.end or not outline.heading[box.start]:
            continue
        if kept[box.end] - kept[box.start] > 0.5 * (sizes[box.end] - sizes[box.start]):
            done = box.end
            for index in range(box.start, box.end):
                if not outline.furniture[index] and not _is_only_controls(outline.blocks[index]):
                    keep[index] = True


def _keep_ending(outline: Outline, keep: list[bool], text: list[int]) -> None:
    """The model often drops the last paragraphs of a long text. Keep all that share the text's template."""
    if sum(outline.sizes[index] for index in text) < _LONG_TEXT:
        return
    shape, count = Counter(outline.shape[outline.home[index]] for index in text).most_common(1)[0]
    groups = {outline.group[index] for index in text if outline.shape[outline.home[index]] == shape}
    if count < _FEWEST_PARAGRAPHS:
        return
    last = text[-1]
    for index in range(text[0], len(keep)):
        is_alike = outline.shape[outline.home[index]] == shape and outline.group[index] in groups
        if is_alike and outline.unlinked[index] > max(100, 0.8 * outline.sizes[index]):
            keep[index] = keep[index] or not outline.furniture[index]
            last = max(last, index)
    # Headings and short lines between the old ending and the new one.
    for index in range(text[-1], last):
        is_beside = outline.group[index] in groups and not _is_only_controls(outline.blocks[index])
        keep[index] = keep[index] or (is_beside and not outline.furniture[index])


def _keep_closing_notes(outline: Outline, keep: list[bool], start: int) -> None:
    """Notes such as "[2] ..." stay together if the text cites one of them, with the thanks that follow."""
    blocks = outline.blocks
    numbers = {box.start: box.label for box in outline.tree.boxes if box.tag == "footnote"}
    cited: set[str] = set()
    groups: dict[int, list[int]] = {}
    for index, block in enumerate(blocks[start:], start):
        if block.kind == "text" and (opening := _NOTE_NUMBER.match(block.text)):
            numbers[index] = opening[1]
        if index in numbers and not outline.furniture[index]:
            groups.setdefault(outline.group[index], []).append(index)
        elif keep[index] and block.kind == "text":
            cited.update(_NOTE_NUMBER.findall(block.text))
            cited.update(run.text for run in block.runs if run.kind == "note")
    for group, notes in groups.items():
        if any(numbers[index] in cited for index in notes):
            end = notes[-1] + 1
            has_thanks = end < len(blocks) and _THANKS.match(blocks[end].text)
            for index in range(notes[0], end + bool(has_thanks)):
                keep[index] = keep[index] or outline.group[index] == group


def _keep_figures(outline: Outline, keep: list[bool], captioned: range) -> None:
    """A figure in the kept text stays. So does its caption, if it explains or is among `captioned`."""
    blocks, done = outline.blocks, 0
    kept = outline.totals(size * chosen for size, chosen in zip(outline.sizes, keep, strict=True))
    for box in outline.tree.boxes:
        if box.start < done or box.start == box.end or outline.furniture[box.start]:
            continue
        if box.tag != "figure" and _FIGURE_NAMES.isdisjoint(box.names.split()):
            continue
        done = box.end
        if _stands_in_text(outline, box, kept):
            inside = [index for index in range(box.start, box.end) if not _is_only_controls(blocks[index])]
            has_caption = box.start in captioned or any(_explains(blocks[index]) for index in inside)
            for index in inside:
                keep[index] = keep[index] or has_caption or not blocks[index].text


def _keep_frames(outline: Outline, keep: list[bool]) -> None:
    """The link to a frame stays if it is beside kept text, or if nothing else is."""
    for box in outline.tree.boxes:
        if box.tag == "frame" and not outline.furniture[box.start]:
            keep[box.start] = any(keep[max(box.start - 3, 0) : box.end + 3]) or not any(keep)


def _stands_in_text(outline: Outline, box: Box, kept: list[float]) -> bool:
    """Is the nearest box around it that has other text mostly kept?"""
    own = outline.of_box[box.index]
    for outer in islice(ancestors(box.parent), _FARTHEST_TEXT):
        region = outline.of_box[outer.index]
        others = outline.unlinked_in[region] - outline.unlinked_in[own]
        if others > 200:
            return kept[region] - kept[own] > 0.4 * others
    return False


def _explains(caption: PageBlock) -> bool:
    return bool(_NUMBERED.match(caption.text)) or caption.size - caption.linked > _LONG_CAPTION


def _keep_equations(outline: Outline, keep: list[bool]) -> None:
    """A displayed formula after kept text stays, and so does its number."""
    blocks = outline.blocks
    for index in range(1, len(blocks)):
        is_number = blocks[index - 1].kind == "math" and EQUATION_NUMBER.fullmatch(blocks[index].text)
        is_caption = blocks[index - 1].kind == "image" and _NUMBERED.match(blocks[index].text)
        is_pictured = any(run.kind == "formula" for run in blocks[index].runs[:1])
        if keep[index - 1] and (blocks[index].kind == "math" or is_pictured or is_number or is_caption):
            keep[index] = True


def _keep_code(outline: Outline, keep: list[bool], span: range) -> None:
    """Code between the headline and the end of the text stays, with its heading, as a synopsis must."""
    for index in span:
        block = outline.blocks[index]
        if block.kind == "code" and "\n" in block.text and not outline.furniture[index]:
            keep[index] = True
            keep[index - 1] = keep[index - 1] or outline.heading[index - 1] > 0


def _back_matter(outline: Outline, start: int, text: list[int], *, is_paper: bool) -> Iterator[range]:
    """The spans of the reference lists and notes that follow the start of the text."""
    if sum(outline.sizes[index] for index in text) < _LEAST_TEXT:
        return
    spans = [
        range(box.start, box.end)
        for box in outline.tree.boxes
        if box.role in _BACK_MATTER_ROLES or (box.names and _names_back_matter(box.names))
    ]
    for index, level in enumerate(outline.heading):
        title = outline.blocks[index].text if level else ""
        if not title:
            continue
        is_list = _BACK_MATTER_HEADING.fullmatch(title) and not _is_in_dialog(outline.blocks[index])
        if is_list or (is_paper and _SECTION_OF_PAPER.match(title)):
            spans.append(_section(outline, index))
    done, prose = start + 1, [0, *accumulate(outline.unlinked)]
    for span in sorted(filter(None, spans), key=lambda span: (span.start, -span.stop)):
        # Other pages use such notes for small print, in a footer or far from the text.
        is_near = not outline.furniture[span.start] and prose[span.start] - prose[text[-1] + 1] < _LEAST_TEXT
        if span.start >= done and (is_paper or is_near):
            done = span.stop
            yield span


@lru_cache(maxsize=4096)
def _names_back_matter(names: str) -> bool:
    return _BACK_MATTER_NAMES.search(names.lower()) is not None


def _is_in_dialog(block: PageBlock) -> bool:
    return any(box.role == "dialog" for box in ancestors(block.parent))


def _section(outline: Outline, heading: int) -> range:
    """From a heading to the next one of its rank, within the box that holds it and its text."""
    holders = (box for box in ancestors(outline.blocks[heading].parent) if box.end > heading + 1)
    end = next((box.end for box in holders), heading + 1)
    rank = outline.heading[heading]
    return range(
        heading, next((at for at in range(heading + 1, end) if 0 < outline.heading[at] <= rank), end)
    )


def _keep_references(outline: Outline, keep: list[bool], span: range) -> None:
    """Keep each entry on one line with its number and its DOI. Other links to databases are dropped."""
    in_furniture = outline.furniture[span.start]
    copies = Counter(run.text for index in span for run in outline.blocks[index].runs if run.style.href)
    entry: PageBlock | None = None
    for index in span:
        block = outline.blocks[index]
        if _is_only_controls(block) and all(copies[run.text] > 2 for run in block.runs if run.style.href):
            keep[index] = False
            doi = next((run for run in block.runs if "doi.org/" in (run.style.href or "")), None)
            if doi and entry and not any("doi.org/" in (run.style.href or run.text) for run in entry.runs):
                entry.runs += [Run(" "), doi]
            continue
        keep[index] = block.kind != "menu" and (in_furniture or not outline.furniture[index])
        if not keep[index] or block.kind != "text":
            continue
        number = _ENTRY_NUMBER.fullmatch(entry.text) if entry and outline.blocks[index - 1] is entry else None
        if number and block.size > 20:
            keep[index - 1] = False
            block.runs.insert(0, Run(f"[{number[1]}] "))
        entry = block
