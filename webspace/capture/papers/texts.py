"""Judge a paper's text: whether it is the paper that was meant, and whether it is more than the abstract."""

from __future__ import annotations

import re

from webspace.context.works.fields import Fields
from webspace.context.works.titles import family_names, is_another_paper, is_same_title, main_title, words_of
from webspace.extract.document import Document

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_ABSTRACT = re.compile(
    r"\W*(?:abstract|summary|zusammenfassung|résumé|resum(?:en|o)|摘要|抄録)\b", re.IGNORECASE
)
_AROUND_THE_BODY = re.compile(
    r"""
    referen | bibliograph | literature[ ]cited | cited[ ]by | citation | cite | notes
    | acknowledg | funding | author | affiliation | interest | ethic | declaration | availability
    | keyword | highlight | significance | summary | abstract | figures | supplement | supporting
    | rights | copyright | access | subscri | similar | related | recommend | metrics | about | history
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BODY = re.compile(r"introduction|background|method|result|discussion|conclusion", re.IGNORECASE)
#: With one of these added, a paper's title is that of another text, as in "…: a study protocol".
_COMPANIONS = frozenset(
    {"reply", "comment", "commentary", "protocol", "correction", "erratum", "corrigendum", "supplementary"}
)
#: A shorter line is a byline, a date or a button.
_PROSE_WORDS = 8
#: Journals allow an abstract 150 to 400 words, and its page has a few lines more.
_LONGEST_ABSTRACT_WORDS = 600
#: A paper may begin after its abstract with no heading, as letters in physics do.
_BODY_WORDS = 150
#: The title is on the first page, or after a repository's cover sheet.
_OPENING_CHARS = 6000
_MOST_TITLE_LINES = 4


def is_abstract_alone(markdown: str) -> bool:
    """For the page of a paper: whether all its prose is the abstract, and what stands around any paper."""
    abstract_level, section = 0, "opening"
    words = dict.fromkeys(("opening", "abstract", "body", "other", "apparatus"), 0)
    for line in markdown.splitlines():
        heading = _HEADING.match(line)
        if not heading:
            count = len(words_of(re.sub(r"\]\([^)\s]*\)", "", line)))
            words[section] += count if count >= _PROSE_WORDS else 0
            continue
        level, name = len(heading[1]), heading[2]
        if _ABSTRACT.match(name):
            abstract_level, section = level, "abstract"
        # A structured abstract has its own "Methods" and "Results", a level down.
        elif level > 1 and not (section == "abstract" and level > abstract_level):
            section = _kind_of_section(name)
    prose = sum(words.values()) - words["apparatus"]
    return not words["body"] and words["other"] < _BODY_WORDS and prose <= _LONGEST_ABSTRACT_WORDS


def is_the_paper(document: Document, doi: str, known: Fields) -> bool:
    """A service may name a wrong file, such as a comment on the paper, or one that only cites it."""
    title = known.get("title", "")
    added_words = set(words_of(document.title)) - set(words_of(title))
    if title and added_words & _COMPANIONS:
        return False
    if doi and (document.doi or "").lower() == doi.lower():
        return not is_another_paper({"title": document.title}, known) or _has_title(document, known)
    return bool(title) and _has_title(document, known)


def _kind_of_section(heading: str) -> str:
    if _BODY.search(heading):
        return "body"
    return "apparatus" if _AROUND_THE_BODY.search(heading) else "other"


def _has_title(document: Document, known: Fields) -> bool:
    title = known["title"]
    opening = re.split(r"(?im)^\W*(?:references|bibliography)\W*$", document.markdown[:_OPENING_CHARS])[0]
    names, people = family_names(known), " ".join(document.authors)
    has_author = bool(names & set(words_of(f"{people} {opening}")))
    # Two papers may have one title. A file's own list of authors then tells them apart.
    if names and people and not has_author:
        return False
    lines = [line for line in opening.splitlines() if line.strip() and not line.startswith("<!--")]
    runs = (
        " ".join(lines[start : start + length])
        for start in range(len(lines))
        for length in range(1, _MOST_TITLE_LINES + 1)
    )
    if is_same_title(document.title, title, may_lack_subtitle=True):
        return True
    if any(is_same_title(run, title) or is_same_title(run, main_title(title)) for run in runs):
        return True
    # A PDF's first lines may have been joined into one paragraph, with the authors after the title.
    wanted = "".join(words_of(title))
    return has_author and any("".join(words_of(line)).startswith(wanted) for line in lines)
