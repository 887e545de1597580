"""An open copy stands in for a paper that its publisher does not give."""

import json

import pytest
from libraries import entry, write
from loopback import article

import webspace
from spaces import fails_with
from webspace.capture.papers.texts import is_abstract_alone

JATS = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS-archivearticle1.dtd">
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><article-meta>
<article-id pub-id-type="doi">{0.doi}</article-id>
<title-group><article-title>{0.title}</article-title></title-group>
<contrib-group><contrib><name><surname>Lind</surname><given-names>Ada</given-names></name></contrib></contrib-group>
<abstract><p>{0.abstract}</p></abstract></article-meta></front>
<body><sec><title>Results</title><p>{0.finding} We counted 10<sup>8</sup> beats &amp; more.</p>
<table-wrap><label>Table 1</label><caption><p>Pressure</p></caption>
<table><thead><tr><th>Group</th><th>mmHg</th></tr>
</thead><tbody><tr><td>Naps</td><td>131</td></tr></tbody></table></table-wrap></sec></body></article>"""


@pytest.mark.parametrize("how", ["refused", "abstract"])
def test_a_claim_is_checked_against_an_open_copy_and_says_which(space, scholarly, claim_on, how):
    scholarly.register(), scholarly.publish(how)
    wrong = scholarly.pdf("/women.pdf", "Sleep and blood pressure in older women")
    scholarly.in_openalex(wrong, scholarly.pdf("/men.pdf"))
    claim = claim_on(f"{scholarly.finding[:-1]} (doi:{scholarly.doi}).", fetch=True)
    assert claim.status == "found" and "the accepted manuscript" in claim.reason
    assert "abstract alone" not in claim.reason and wrong not in [source.url for source in space.list()]
    for _ in range(2):
        assert "napped" in space.fetch(scholarly.doi).text
    assert "napped" in space.read(scholarly.doi).text and scholarly.services.count("/men.pdf") == 1
    (item,) = json.loads(space.export(format="csl-json").text)
    assert (item["title"], item["DOI"]) == (scholarly.title, scholarly.doi) and "men.pdf" not in str(item)
    assert not space.check().failed and not space.refresh(item["DOI"]).failed


def test_a_link_to_the_abstracts_page_reaches_the_copy(space, scholarly, claim_on):
    scholarly.register(), scholarly.in_openalex(scholarly.pdf("/men.pdf"))
    page = space.fetch(scholarly.publish("abstract"))
    assert "napped" not in page.text and any("The full text is source" in note for note in page.notes)
    assert claim_on(f'They say "{scholarly.finding}" ([study]({page.url})).').status == "quoted"


@pytest.mark.parametrize(("how", "says_so"), [("abstract", True), ("whole", False)])
def test_a_claim_on_an_abstract_alone_says_so(scholarly, claim_on, how, says_so):
    scholarly.register()
    claim = claim_on(f"{scholarly.abstract[:-1]} ([study]({scholarly.publish(how)})).", fetch=True)
    assert claim.status == "found" and ("abstract alone" in (claim.reason or "")) is says_so
    assert bool(scholarly.asked("openalex")) is says_so


def test_europe_pmc_gives_jats(space, scholarly):
    scholarly.register(), scholarly.publish("refused")
    result = {"doi": scholarly.doi, "pmcid": "PMC7", "isOpenAccess": "Y"}
    scholarly.json("/europepmc/search", {"hitCount": 1, "resultList": {"result": [result]}})
    scholarly.services.serve("/europepmc/PMC7/fullTextXML", JATS.format(scholarly), headers={})
    (imported,) = space.import_sources(write("a.bib", entry("a", scholarly.title, doi=scholarly.doi))).entries
    assert imported.status == "new" and "Europe PMC: the published version" in str(imported)
    text = space.read("@a").text
    assert "## Results" in text and "10<sup>8</sup> beats & more" in text and "| Naps | 131 |" in text
    assert not scholarly.asked("openalex")
    assert [revisit.status for revisit in space.refresh().sources] == ["same"]


def test_unpaywall_is_asked_only_with_an_email_address(space, scholarly):
    scholarly.register(), scholarly.publish("refused")
    head = f'<meta name="citation_pdf_url" content="{scholarly.pdf("/men.pdf")}"></head>'
    landing = scholarly.services.serve("/item", article(scholarly.title).replace("</head>", head))
    place = {"url": landing, "url_for_pdf": None, "version": "submittedVersion"}
    scholarly.json(f"/unpaywall/{scholarly.doi}", {"best_oa_location": place})
    with fails_with("http_error"):
        space.fetch(scholarly.doi)
    assert not scholarly.asked("unpaywall")
    with webspace.Space.open(space.path, settings={"network.contact": "ada@example.org"}) as known:
        page = known.fetch(scholarly.doi)
    assert "napped" in page.text and any("a preprint" in note for note in page.notes)
    assert scholarly.query("unpaywall") == {"email": ["ada@example.org"]}


def test_an_arxiv_abstract_leads_to_the_pdf_of_its_version(space, scholarly, claim_on):
    head = '<meta name="citation_arxiv_id" content="2408.02509"></head>'
    page = article(scholarly.title, scholarly.abstract).replace("</head>", head)
    scholarly.services.serve("/abs/2408.02509v2", page)
    scholarly.pdf("/pdf/2408.02509v2")
    claim = claim_on(f"{scholarly.finding[:-1]} (arXiv:2408.02509v2).", fetch=True)
    assert claim.status == "found" and "from arXiv: a preprint" in claim.reason
    assert space.export().sources == 1


def test_a_bot_check_or_a_forbidden_host_is_no_copy(space, scholarly):
    scholarly.register(), scholarly.publish("refused")
    check = scholarly.services.serve("/a.pdf", article("Preparing to download ..."))
    scholarly.in_openalex(check, "http://repository.invalid/b.pdf")
    with fails_with("http_error") as caught:
        space.fetch(scholarly.doi)
    assert caught.value.hint.count("was not taken") == 2 and space.list() == []


SENTENCE = "The men slept for fewer hours than their doctors had advised them to. "


@pytest.mark.parametrize(
    ("markdown", "is_abstract"),
    [
        (f"# T\n\n## Abstract\n\n### Methods\n\n{SENTENCE}\n\n### Results\n\n{SENTENCE}", True),
        (f"# T\n\n## Abstract\n\n{SENTENCE * 15}\n\n## References\n\n{SENTENCE * 200}", True),
        (f"# T\n\n{SENTENCE * 15}", True),
        (f"# T\n\n## Abstract\n\n{SENTENCE}\n\n## Introduction\n\n{SENTENCE}", False),
        (f"# T\n\n## Abstract\n\n{SENTENCE * 100}", False),
    ],
    ids=["structured", "with references", "no heading", "with a body", "a letter"],
)
def test_what_is_an_abstract_alone(markdown, is_abstract):
    assert is_abstract_alone(markdown) is is_abstract


@pytest.mark.parametrize(
    ("ending", "is_taken"), [(": a reply", False), (": study protocol", False), (": a cohort study", True)]
)
def test_a_companion_of_the_paper_is_no_copy_of_it(space, scholarly, ending, is_taken):
    scholarly.register()
    scholarly.publish("refused")
    scholarly.in_openalex(scholarly.pdf("/open.pdf", scholarly.title + ending))
    space.fetch_many([f"doi:{scholarly.doi}"])
    assert len(space.list()) == is_taken
