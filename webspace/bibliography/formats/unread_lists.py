"""Recognise a list of works in a format that is not read, so that it is not stored as one document."""

from __future__ import annotations

import re

_FIELD = re.compile(
    r"""
    ^[ \t]*(?:
        (?P<tag>[A-Z][A-Z0-9]{1,3})(?:[ ]{0,2}-|:)?[ ](?=\S)      # RefWorks' "T1", Cochrane's "TI:"
      | %(?P<letter>[A-Z0-9])[ ]                                  # "%T Title" in Refer
      | \{?(?P<label>[A-Z][A-Za-z ]{1,24})\}?(?::|[ \t]*$)        # "Title:" in ProQuest, "TITLE" in Embase
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_TITLE_FIELDS = {"TI", "T1", "T", "title"}
_AUTHOR_FIELDS = {"AU", "A1", "FAU", "A", "author", "authors", "author names"}
_JOURNAL_FIELDS = {"SO", "JF", "JO", "JT", "T2", "J", "source", "journal", "publication title", "year"}
# What a database prints once for each record: PubMed's summaries and abstracts, and Scopus's plain text.
_RECORD_MARK = re.compile(r"\bPMID: ?\d+|^SOURCE: Scopus", re.MULTILINE)
_OTHER_FORMATS = re.compile(
    r"""
      \A\s*(?:\d{5,8}(?:\s+|\Z)){2,}+\Z                           # PubMed's list of ids
    | \A\s*(?:%.*\n\s*)*+\\(?:begin\{thebibliography\}|bibitem)   # LaTeX
    | \A\s*(?:---\s*)?references:\s*\n\s*-[ ]                     # CSL YAML
    | \A\s*(?:<[?!][^>]*>\s*)*+<(?:PubmedArticleSet|modsCollection|b:Sources|rdf:RDF)\b
    """,
    re.VERBOSE,
)
_PUBMED_START = re.compile(r"\s*1[.:] ")
_REFERENCE = re.compile(
    r"""
    \W{0,3}(?:\d+\W{1,3})?                                        # a bullet or a number
    (?: (?:[a-z]+[ ])*[^\W\d][\w'’-]+,?[ ](?:[A-Z]\.|[A-Z]{1,3}[,.])  # "Lind, A." or "Lind AB,"
      | (?:[A-Z]\.[ -]?)+[^\W\d][\w'’-]+(?:,|[ ]and|[ ]et[ ]al)       # "A. Lind,"
      | [^\W\d][\w'’-]+,[ ][A-Z]\w+(?:[ ][A-Z])?[.,]                  # "Lind, Ada."
    )
    .{1,600}? \b(?:1[89]|20)\d\d\b                                # and later a year
    """,
    re.VERBOSE | re.DOTALL,
)
_MIN_REFERENCES = 2
#: An article ends with its references too, but they are a smaller share of it.
_SHARE_OF_REFERENCES = 0.7


def lists_works(text: str) -> bool:
    return bool(_OTHER_FORMATS.match(text)) or _has_records(text) or _has_only_references(text)


def _has_records(text: str) -> bool:
    marks = _RECORD_MARK.findall(text)
    if marks and (_PUBMED_START.match(text) or "Scopus" in marks[0]):
        return True
    fields = [
        match["tag"] or match["letter"] or match["label"].strip().lower() for match in _FIELD.finditer(text)
    ]
    counts = [
        sum(name in kind for name in fields) for kind in (_TITLE_FIELDS, _AUTHOR_FIELDS, _JOURNAL_FIELDS)
    ]
    # A book from Project Gutenberg starts with "Title:" and "Author:", once.
    has_tags = any(name.isupper() for name in _TITLE_FIELDS.intersection(fields))
    return min(counts[:2]) >= _MIN_REFERENCES or (has_tags and all(counts))


def _has_only_references(text: str) -> bool:
    for pieces in (text.splitlines(), re.split(r"\n\s*\n", text)):
        references = [piece for piece in pieces if _REFERENCE.match(piece.strip())]
        is_mostly = sum(map(len, references)) >= _SHARE_OF_REFERENCES * len(text)
        if len(references) >= _MIN_REFERENCES and is_mostly:
            return True
    return False
