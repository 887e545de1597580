"""Authors, dates, and where a work was published."""

import json

import pytest

from webspace.extract.convert import convert
from webspace.extract.metadata.dates import parse_date

TEXT = "<p>" + "Surveyors laid out forty plots in the spring and returned each fortnight. " * 4 + "</p>"


def page(head="", byline="", after="", url="https://example.org/a/"):
    return convert(
        f"<title>Forty plots</title>{head}<main><h1>Forty plots</h1>{byline}{TEXT}</main>{after}", url
    )


def tags(*pairs):
    return "".join(
        f'<meta name="{pair.partition("=")[0]}" content="{pair.partition("=")[2]}">' for pair in pairs
    )


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def place(document):
    return document.journal, document.volume, document.issue, document.page_range, document.work_type


def test_highwire_tags():
    names = [
        "Wang, Y.",
        "Wang, Y.",
        "Mayo Clinic",
        *(f"Author {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUV"),
    ]
    document = page(
        tags(
            *(f"citation_author={name}" for name in names),
            *(
                "citation_title=Forty plots: a survey",
                "citation_doi=doi:10.5555/CN.42",
                "citation_date=2021/03",
            ),
            *("citation_journal_title=Coastal Notes", "citation_volume=14", "citation_issue=3"),
            *("citation_firstpage=201", "citation_lastpage=209", "citation_pdf_url=paper.pdf"),
        )
    )
    assert document.authors == tuple(names)
    assert document.author.startswith("Wang, Y.; Wang, Y.; Mayo Clinic; ")
    assert (document.title, document.doi, document.published) == (
        "Forty plots: a survey",
        "10.5555/CN.42",
        "2021-03",
    )
    assert place(document) == ("Coastal Notes", "14", "3", "201-209", "article-journal")
    assert document.pdf_url == "https://example.org/a/paper.pdf"


def test_dublin_core_and_prism():
    document = page(
        tags(
            *("DC.Creator=Ada Example", "DC.Creator=林晓", "DC.Date=1998", "DC.Identifier=cn42"),
            *("DC.Identifier=https://doi.org/10.5555/cn%2F42", "prism.publicationName=Coastal Notes"),
            *("prism.volume=4", "prism.number=1", "prism.startingPage=e17"),
        )
    )
    assert (document.authors, document.published, document.doi) == (
        ("Ada Example", "林晓"),
        "1998",
        "10.5555/cn/42",
    )
    assert place(document) == ("Coastal Notes", "4", "1", "e17", "article-journal")


def test_json_ld():
    journal = {"@type": "Periodical", "name": "Coastal Notes"}
    volume = {"@type": "PublicationVolume", "volumeNumber": 14, "isPartOf": journal}
    article = {
        "@type": "ScholarlyArticle",
        "author": [{"@id": "#ada"}, {"givenName": "Bo", "familyName": "Sample"}],
        "identifier": {"@type": "PropertyValue", "value": "10.5555/cn.42"},
        "isPartOf": {"@type": "PublicationIssue", "issueNumber": "3", "isPartOf": volume},
        "pagination": "7-9",
    }
    document = page(linked({"@graph": [article, {"@id": "#ada", "name": "Ada Example"}]}))
    assert (document.authors, document.doi) == (("Ada Example", "Bo Sample"), "10.5555/cn.42")
    assert place(document) == ("Coastal Notes", "14", "3", "7-9", "article-journal")


@pytest.mark.parametrize(
    "value", [None, 3, [], [[]], {}, {"name": []}, {"name": {}}, [None, {"@id": []}], True]
)
def test_json_ld_of_any_shape_is_harmless(value):
    keys = ("author", "publisher", "isPartOf", "identifier", "datePublished", "articleBody", "mainEntity")
    document = page(linked({"@type": "Article", **dict.fromkeys(keys, value)}))
    assert (document.authors, document.doi, document.published) == ((), None, None)


@pytest.mark.parametrize(
    ("tag", "kind"),
    [
        ("citation_conference_title=Mud 2021", "paper-conference"),
        ("citation_dissertation_institution=Hull", "thesis"),
        ("citation_technical_report_institution=NIST", "report"),
        ("citation_journal_title=bioRxiv", "article"),
        ("citation_isbn=9780000000002", "book"),
        ("description=A survey", None),
    ],
)
def test_kind_of_work(tag, kind):
    assert page(tags(tag)).work_type == kind


def test_arxiv():
    html = '<h1 class="title mathjax"><span class="descriptor">Title:</span>Forty plots</h1>' + TEXT
    document = convert(html, "https://arxiv.org/abs/2408.02509v2")
    assert (document.title, document.arxiv_id, document.work_type) == ("Forty plots", "2408.02509", "article")
    assert document.markdown.startswith("# Forty plots\n")


def test_a_doi_that_the_page_only_cites_is_not_its_own():
    assert (
        page(
            tags("citation_reference=citation_doi=10.5555/x"), "<a href='https://doi.org/10.5555/y'>A</a>"
        ).doi
        is None
    )


@pytest.mark.parametrize(
    ("head", "byline", "authors"),
    [
        (
            "",
            "<p>By Ada Example, Bo Sample and Cy van Dam | 5 April 2022</p>",
            "Ada Example/Bo Sample/Cy van Dam",
        ),
        ("", "<div>Written by</div><div>Ada Example</div>", "Ada Example"),
        ("", "<p>By Ada Example, Senior Editor</p>", "Ada Example"),
        (
            "",
            "<p><a href='/author/ada'>Ada Example</a> <a href='/author/bo'>Bo Sample</a></p>",
            "Ada Example/Bo Sample",
        ),
        ("", "<p>作者：林晓 王明 来源：江城网</p>", "林晓/王明"),
        (
            "",
            "<p class=authors><i class=ltx_personname>Ada Example</i> <i class=ltx_personname>Bo Li</i>",
            "Ada Example/Bo Li",
        ),
        ("", "<p>By focusing on the tiles we saved a year</p>", ""),
        (tags("author=Ada Example"), "<p>By Ada Example and Bo Sample</p>", "Ada Example/Bo Sample"),
        (tags("author=Mud Notes", "og:site_name=Mud Notes"), "<p>By Ada Example</p>", "Ada Example"),
        (tags("author=Centre for Rivers and Marshes"), "", "Centre for Rivers and Marshes"),
        (tags("author=Example, Ada"), "", "Example, Ada"),
        (tags("author=Contributors to Wikimedia projects"), "", "Contributors to Wikimedia projects"),
        (tags("author=Martin Luther King, Jr."), "", "Martin Luther King, Jr."),
    ],
)
def test_authors(head, byline, authors):
    assert "/".join(page(head, byline).authors) == authors


def test_a_comment_gives_neither_author_nor_date():
    comment = (
        '<div id="comments"><p class="author">Bo Sample</p><time datetime="2023-08-10">Thursday</time></div>'
    )
    document = page(after=comment)
    assert (document.author, document.published) == (None, None)


def test_the_day_of_publication_wins_over_the_day_of_a_change():
    assert page(byline="<p>Updated 9 May 2024</p><p>Published 2 May 2021</p>").published == "2021-05-02"
    assert page(byline="<p>Updated 9 May 2024</p>").published == "2024-05-09"


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *(
            (text, "2021-03-14")
            for text in ("14 March 2021", "14 mars 2021", "3/14/2021", "2021 Mar 14", "20210314")
        ),
        *((text, "2021-03") for text in ("2021 Mar", "March 2021", "2021/3", "2021年3月")),
        *(
            ("2021", "2021"),
            ("2021 Spring", "2021"),
            ("3/4/2021", None),
            ("1970-01-01", None),
            ("2021-13", None),
        ),
    ],
)
def test_dates(text, date):
    assert parse_date(text, partial=True) == date
