"""Stand-ins for Crossref, doi.org and the services that name open copies. Their replies are model-written."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from loopback import article
from pdf_files import one_page_pdf

import webspace

JSON = {"Content-Type": "application/json"}


class Scholarly:
    doi = "10.5555/sleep.7"
    title = "Sleep and blood pressure in older men"
    abstract = "Short sleep was linked to higher blood pressure among 412 older men in Bergen."
    finding = "Men who napped after lunch had a systolic pressure that was 7 points lower."

    def __init__(self, services, publisher):
        self.services, self.publisher = services, publisher

    def register(self, doi=doi, title=title, **more):
        message = {
            "DOI": doi,
            "type": "journal-article",
            "title": [title],
            "author": [{"given": "Ada", "family": "Lind"}, {"given": "Bo", "family": "Ek"}],
            "container-title": ["Ward Studies"],
            "issued": {"date-parts": [[2020, 3]]},
            "volume": "12",
            **more,
        }
        self.json(f"/crossref/works/{doi}", {"status": "ok", "message": message})

    def notify(self, *kinds):
        updates = [
            {"DOI": f"10.5555/{kind}", "type": kind, "updated": {"date-parts": [[2023, 6, day]]}}
            for day, kind in enumerate(kinds, 1)
        ]
        self.register(**{"updated-by": updates})

    def json(self, path, reply):
        self.services.serve(path, json.dumps(reply), headers=JSON)

    def publish(self, how="whole", doi=doi, title=title):
        """Put the paper's page up, whole, as an `abstract` or `refused`, and lead its DOI there."""
        parts = ["<h2>Abstract</h2>", self.abstract]
        if how == "whole":
            parts += ["<h2>Results</h2>", self.finding]
        head = f'<meta name="citation_doi" content="{doi}"></head>'
        page = article(title, *parts).replace("</head>", head)
        url = self.publisher.serve(f"/paper-{doi[-1]}", page, 403 if how == "refused" else 200)
        self.services.serve(f"/resolve/{doi}", "", 302, {"Location": url})
        return url

    def pdf(self, path, title=title):
        lines = (title, "Ada Lind and Bo Ek", self.abstract, self.finding)
        content = "".join(
            f"BT /F {10 if place else 16} Tf 72 {700 - 50 * place} Td ({line}) Tj ET\n"
            for place, line in enumerate(lines)
        )
        data = one_page_pdf(content)
        return self.services.serve(path, data, headers={"Content-Type": "application/pdf"})

    def in_openalex(self, *urls, version="acceptedVersion"):
        places = [{"is_oa": True, "pdf_url": url, "version": version} for url in urls]
        self.json(f"/openalex/works/doi:{self.doi}", {"best_oa_location": places[0], "locations": places})

    def asked(self, service):
        return [hit for hit in self.services.hits if hit.path.startswith(f"/{service}/")]

    def query(self, service):
        return parse_qs(urlsplit(self.asked(service)[-1].path).query)


@pytest.fixture
def scholarly(make_site, monkeypatch):
    services = make_site()
    for name in ("crossref", "europepmc", "openalex", "unpaywall"):
        monkeypatch.setenv(f"WEBSPACE_RESOLVERS_{name.upper()}_URL", f"{services.base}/{name}/")
    monkeypatch.setenv("WEBSPACE_RESOLVERS_DOI_URL", f"{services.base}/resolve/")
    monkeypatch.setenv("WEBSPACE_RESOLVERS_ARXIV_URL", f"{services.base}/abs/")
    return Scholarly(services, make_site())


@pytest.fixture
def space(scholarly, tmp_path):
    with webspace.Space.create(tmp_path / "space") as made:
        yield made


@pytest.fixture
def claim_on(space):
    def audit(text, **options):
        (claim,) = space.audit(text=text, **options).claims
        return claim

    return audit
