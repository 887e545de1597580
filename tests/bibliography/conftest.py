import json
import subprocess

import pytest
from loopback import article
from pdf_files import one_page_pdf
from programs import need

import webspace

PAPER = {
    "citation_title": "Terns of the Arctic",
    "citation_author": ["Lind, Ada", "Martin King Jr.", "Mayo Clinic", "山田 太郎"],
    "citation_journal_title": "Polar Biology",
    "citation_doi": "10.5555/Terns.21",
    "citation_publication_date": "2021/03",
    "citation_volume": "44",
    "citation_issue": "3",
    "citation_firstpage": "201",
    "citation_lastpage": "209",
}
CLAIM = "Arctic terns fly 71,000 kilometres in a year, further than any other bird."


@pytest.fixture
def resolver(make_site, monkeypatch):
    """Stands in for doi.org and arXiv. Ask for it before `space`, which reads the settings."""
    site = make_site()
    monkeypatch.setenv("WEBSPACE_RESOLVERS_DOI_URL", f"{site.base}/resolve/")
    monkeypatch.setenv("WEBSPACE_RESOLVERS_ARXIV_URL", f"{site.base}/preprint")
    return site


@pytest.fixture
def space(resolver, tmp_path):
    with webspace.Space.create(tmp_path / "space") as made:
        yield made


@pytest.fixture
def other_space(resolver, tmp_path):
    with webspace.Space.create(tmp_path / "other") as made:
        yield made


@pytest.fixture
def paper(site, resolver):
    """Serve a journal's page, and have the resolver lead to it. Gives its URL."""

    def serve(path="/terns", text=CLAIM, **tags):
        tags = PAPER | tags
        pairs = [
            (name, one) for name, all_ in tags.items() for one in ([all_] if isinstance(all_, str) else all_)
        ]
        head = "".join(f'<meta name="{name}" content="{value}">' for name, value in pairs if value)
        url = site.serve(path, article(tags["citation_title"], text).replace("</head>", f"{head}</head>"))
        resolver.serve(f"/resolve/{tags['citation_doi']}", "", 302, {"Location": url})
        return url

    return serve


@pytest.fixture
def pdf():
    def make(line):
        content = f"BT /F 10 Tf 72 700 Td ({line}) Tj ET"
        return one_page_pdf(content)

    return make


@pytest.fixture
def items():
    """A space's bibliography as CSL items, by key."""
    return lambda space, **options: {
        item["id"]: item for item in json.loads(space.export(format="csl-json", **options).text)
    }


@pytest.fixture
def pandoc():
    def run(text, *arguments):
        command = [need("pandoc"), "--fail-if-warnings", "--wrap=none", *map(str, arguments)]
        done = subprocess.run(command, input=text.encode(), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run
