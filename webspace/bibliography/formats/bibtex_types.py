"""BibTeX's entry types and fields, and CSL's names for them."""

#: For reading. A name of two words is an entry type and its `entrysubtype`.
TYPES = {
    "article": "article-journal",
    "article magazine": "article-magazine",
    "article newspaper": "article-newspaper",
    **dict.fromkeys(("book", "mvbook", "collection", "proceedings", "reference", "manual"), "book"),
    **dict.fromkeys(("incollection", "inbook", "bookinbook"), "chapter"),
    **dict.fromkeys(("inproceedings", "conference"), "paper-conference"),
    **dict.fromkeys(("thesis", "phdthesis", "mastersthesis"), "thesis"),
    **dict.fromkeys(("report", "techreport"), "report"),
    **dict.fromkeys(("online", "www", "electronic", "webpage"), "webpage"),
    **dict.fromkeys(("video", "movie"), "motion_picture"),
    **{name: name for name in ("dataset", "software", "patent", "standard", "legislation", "periodical")},
    "audio": "song",
    "booklet": "pamphlet",
    "inreference": "entry-encyclopedia",
    "jurisdiction": "legal_case",
    "letter": "personal_communication",
    "unpublished": "manuscript",
}

#: For writing. Any other type is `misc`.
CLASSIC_TYPES = {
    **dict.fromkeys(("article-journal", "article-magazine", "article-newspaper"), "article"),
    **dict.fromkeys(("chapter", "entry-encyclopedia", "entry-dictionary"), "incollection"),
    "book": "book",
    "manuscript": "unpublished",
    "pamphlet": "booklet",
    "paper-conference": "inproceedings",
    "report": "techreport",
    "thesis": "phdthesis",
}
BIBLATEX_TYPES = {
    **CLASSIC_TYPES,
    **dict.fromkeys(("webpage", "post", "post-weblog", "article"), "online"),
    **dict.fromkeys(("entry-encyclopedia", "entry-dictionary"), "inreference"),
    **{name: name for name in ("dataset", "software", "patent", "report", "thesis", "periodical")},
}

#: What an entry type, or a short name in BibLaTeX's `type` field, says of a thesis.
GENRES = {
    "phdthesis": "PhD thesis",
    "mastersthesis": "Master's thesis",
    "mathesis": "Master's thesis",
    "Thesis": "",
}

#: Fields that hold plain text, each with its names in BibTeX. The first is the one that is written.
FIELDS = {
    "title-short": ("shorttitle",),
    "container-title": ("journal", "journaltitle", "booktitle"),
    "container-title-short": ("shortjournal", "abbrev_source_title", "journal-iso"),
    "collection-title": ("series",),
    "event-title": ("eventtitle",),
    "volume": ("volume",),
    "issue": ("issue",),
    "number": ("number",),
    "page": ("pages",),
    "number-of-pages": ("pagetotal",),
    "chapter-number": ("chapter",),
    "edition": ("edition",),
    "version": ("version",),
    "publisher": ("publisher", "school", "institution"),
    "publisher-place": ("address", "location"),
    "ISBN": ("isbn",),
    "ISSN": ("issn",),
    "PMID": ("pmid", "pubmed_id"),
    "PMCID": ("pmcid",),
    "language": ("language", "langid"),
    "abstract": ("abstract",),
    "accessed": ("urldate",),
    "note": ("note",),
}
