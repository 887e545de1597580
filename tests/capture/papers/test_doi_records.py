"""A DOI's record, a DOI that is wrong, and notices against a paper."""

import json

import pytest
from libraries import entry, write
from loopback import article

import webspace
from spaces import fails_with, git, rows
from webspace.capture.papers import services
from webspace.capture.papers.records import read_record


def exported(space):
    return json.loads(space.export(format="csl-json").text)


def test_a_paywalled_paper_has_its_record(space, scholarly):
    scholarly.register(title="Sleep &amp; CO<sub>2</sub>", subtitle=["a cohort"])
    scholarly.publish("refused")
    with fails_with("http_error"):
        space.fetch(f"doi:{scholarly.doi}")
    (item,) = exported(space)
    assert (item["title"], item["issued"]) == ("Sleep & CO₂: a cohort", {"date-parts": [[2020, 3]]})
    assert [name["family"] for name in item["author"]] == ["Lind", "Ek"]
    assert git(space.path, "status", "--porcelain") == "" and not space.check().failed
    scholarly.publish()
    space.fetch(scholarly.doi, force=True)
    assert len(exported(space)) == len(space.list()) == 1


def test_another_agency_is_asked_by_negotiation(space, scholarly):
    item = {"type": "dataset", "title": "Tide gauges", "author": [{"literal": "Harbour Office"}]}

    def resolve(handler):
        return (200, {}, json.dumps(item)) if "csl+json" in handler.headers["Accept"] else (403, {}, "no")

    scholarly.services.serve("/resolve/10.5281/zenodo.1", resolve)
    space.import_sources("doi:10.5281/zenodo.1")
    (found,) = exported(space)
    assert item.items() <= found.items()


def test_a_doi_that_does_not_exist_is_reported_as_that(space, scholarly, claim_on):
    claim = claim_on("Naps cure [gout](https://doi.org/10.5555/made.up) in a week.", fetch=True)
    assert claim.status == "uncaptured" and "10.5555/made.up does not exist" in claim.reason
    (result,) = space.import_sources(write("a.bib", entry("a", "Naps", doi="10.5555/made.up"))).entries
    assert (result.status, result.error.code) == ("failed", "unknown_doi")
    assert "does not exist" in claim_on("Naps cure gout in a week [@a].").reason


def test_a_doi_whose_page_has_gone_does_exist(space, scholarly):
    scholarly.services.serve(
        "/resolve/10.5555/old", "", 302, {"Location": f"{scholarly.publisher.base}/gone"}
    )
    with fails_with("http_error"):
        space.fetch("doi:10.5555/old")


@pytest.mark.parametrize(
    ("reference", "status"),
    [
        ("Lind, A., & Ek, B. (2020). Sleep and blood pressure in older men. Ward Studies, 12.", "found"),
        ("Lind A, Ek B. Sleep and blood-pressure in older men: a cohort. Ward Stud. 2020;12:1-9.", "found"),
        ("A. Lind, B. Ek, Ward Stud. 12, 1 (2020).", "found"),
        ("Ward Studies.", "found"),
        ('Lind, Ada, and Bo Ek. "Sleep and Blood Pressure in Older Men." *Ward Studies* 12 (2020).', "found"),
        ("Lind et al. (2020), the Bergen cohort study.", "found"),
        ("Bergen study of napping among pensioners -", "found"),
        ("Marsh, E. (2019). Gravel beaches after winter storms. Shore Processes, 44.", "doubtful"),
        ("Lind, A. (2020). Napping improves memory among shift workers. Ward Studies, 12.", "doubtful"),
        ('E. Marsh, "Gravel beaches after winter storms," Shore Proc., vol. 44, 2019,', "doubtful"),
        ("Marsh E, Orr C. Gravel beaches after winter storms. Shore Proc. 2019;44:1-9.", "doubtful"),
    ],
)
def test_a_reference_that_names_another_paper_is_doubtful(scholarly, claim_on, reference, status):
    scholarly.register(), scholarly.publish()
    report = f"{scholarly.finding[:-1]} [1].\n\n## References\n\n1. {reference} doi:{scholarly.doi}\n"
    claim = claim_on(report, fetch=True)
    assert claim.status == status
    assert ("another paper" in (claim.reason or "")) == (status == "doubtful")


@pytest.mark.parametrize(
    ("label", "status"),
    [("Lind et al., 2020", "found"), ("a large study of naps", "found"), ("Marsh et al., 2019", "doubtful")],
)
def test_a_link_names_a_paper_only_in_the_form_of_a_citation(scholarly, claim_on, label, status):
    scholarly.register()
    assert (
        claim_on(f"{scholarly.finding[:-1]} ([{label}]({scholarly.publish()})).", fetch=True).status == status
    )


def test_an_entry_is_not_given_the_text_of_another_papers_doi(space, scholarly, claim_on):
    scholarly.register(), scholarly.publish()
    library = write("a.bib", entry("marsh", "Gravel beaches after storms", doi=scholarly.doi))
    for _ in range(2):
        (result,) = space.import_sources(library).entries
        assert result.error.code == "wrong_paper" and scholarly.title in result.error.message
    assert not scholarly.publisher.hits and "container-title" not in exported(space)[0]
    assert "another paper" in claim_on(f"{scholarly.finding[:-1]} [@marsh].").reason


def test_a_claim_on_a_retracted_paper_is_doubtful_through_the_command(space, scholarly, cli):
    scholarly.notify("correction", "retraction")
    note = write(space.path / "draft.md", f"{scholarly.finding[:-1]} ([study]({scholarly.publish()})).\n")
    done = cli("audit", note, "--fetch", "--strict", cwd=space.path)
    assert done.code == 1 and "doubtful" in done.out
    assert "retracted (Retraction doi:10.5555/retraction of 2023-06-02)" in done.out
    assert "retracted" in cli("list", cwd=space.path).out
    assert "Retracted" in space.export().text
    assert "10.5555/retraction" in cli("report", "--format", "markdown", cwd=space.path).out


def test_refresh_asks_again_and_other_notices_are_remarks(space, scholarly, claim_on):
    scholarly.register()
    text = f"{scholarly.finding[:-1]} ([study]({space.fetch(scholarly.publish()).url}))."
    before = rows(space.path)
    assert space.refresh().notices == [] and rows(space.path) == before
    scholarly.notify("correction", "expression_of_concern")
    assert len(space.refresh().notices) == 2
    claim = claim_on(text)
    assert (
        claim.status == "found" and "expression of concern" in claim.reason and "correction" in claim.reason
    )
    scholarly.notify("retraction")
    assert "retracted" in str(space.refresh()) and claim_on(text).status == "doubtful"
    scholarly.notify("retraction", "reinstatement")
    space.refresh()
    assert claim_on(text).status == "found"


def test_an_attached_file_of_a_retracted_paper_is_doubtful_too(space, scholarly, claim_on):
    scholarly.notify("retraction")
    write("lib/files/1/paper.txt", scholarly.finding)
    library = write("lib/a.bib", entry("a", scholarly.title, doi=scholarly.doi, file="files/1/paper.txt"))
    assert "retracted" in str(space.import_sources(library))
    assert claim_on(f"{scholarly.finding[:-1]} [@a].").status == "doubtful"
    assert len(scholarly.asked("crossref")) == 1


def test_a_page_that_only_borrows_a_doi_keeps_its_own_title(space, scholarly):
    scholarly.register()
    space.fetch(scholarly.publish(title="Why your grandfather should nap"))
    assert [source.title for source in space.list()] == ["Why your grandfather should nap"]


@pytest.mark.parametrize(
    "reply", [(500, {}, "no"), (429, {}, "no"), (200, {}, "<html>"), (200, {}, "{}"), None]
)
def test_a_service_that_is_down_costs_one_line(space, scholarly, monkeypatch, reply):
    monkeypatch.setattr(services, "ANSWER_SECONDS", 1)
    dois = [f"10.5555/p{number}" for number in range(6)]
    for doi in dois:
        scholarly.publish(doi=doi, title=f"Paper {doi}")
        scholarly.services.serve(
            f"/crossref/works/{doi}", lambda _: reply or (scholarly.services.closing.wait(30) and None)
        )
    result = space.audit(
        text="\n\n".join(f"{scholarly.finding[:-1]} (doi:{doi})." for doi in dois), fetch=True
    )
    assert [claim.status for claim in result.claims] == ["found"] * 6
    (warning,) = result.warnings
    assert warning.startswith("Crossref did not answer, so DOIs and retractions were not checked")
    assert len({hit.path for hit in scholarly.asked("crossref")}) <= 3


def test_nothing_is_sent_of_a_private_source_or_when_turned_off(space, scholarly):
    scholarly.register()
    url = scholarly.publish("abstract")
    space.fetch(url, private=True)
    space.import_sources(write("a.bib", entry("a", "Secret", doi="10.5555/secret")), private=True)
    (claim,) = space.audit(text=f"{scholarly.abstract[:-1]} ([study]({url})).", fetch=True).claims
    assert "Nobody was asked whether it is retracted" in claim.reason
    space.refresh()
    off = {"resolvers.crossref_url": "", "resolvers.open_copies": False}
    webspace.Space.create("other").close()
    with webspace.Space.open("other", settings=off) as other:
        other.fetch(url)
    assert [hit.path for hit in scholarly.services.hits] == ["/resolve/10.5555/secret"]


@pytest.mark.parametrize(
    "junk", [None, 7, "x", [], [None], {}, [[1]], {"date-parts": [[None]]}, [{"type": []}]]
)
def test_no_shape_of_reply_makes_the_parser_raise(junk):
    names = ("title", "author", "issued", "updated-by", "update-to", "relation", "type", "subtitle", "event")
    assert read_record("10.5555/a", {"DOI": "10.5555/a", **dict.fromkeys(names, junk)}).notices == ()


def test_doctor_tries_each_service(space, scholarly):
    scholarly.register("10.1371/journal.pone.0033693")
    result = {"doi": "10.1371/journal.pone.0033693", "pmcid": "PMC1", "inEPMC": "Y"}
    scholarly.json("/europepmc/search", {"resultList": {"result": [result]}})
    found = {check.name: check.status for check in space.doctor(online=True).checks}
    wanted = {"crossref": "ok", "europepmc": "ok", "openalex": "error"}
    assert wanted.items() <= found.items() and "unpaywall" not in found


@pytest.mark.parametrize("path", ["/doi/full/", "/article/", "/prl/abstract/", None])
def test_a_retracted_paper_is_doubtful_even_if_nobody_gives_its_text(space, scholarly, claim_on, path):
    scholarly.notify("retraction"), scholarly.publish("refused")
    url = f"https://doi.org/{scholarly.doi}"
    if path:
        url = scholarly.publisher.serve(path + scholarly.doi, "Forbidden", 403)
    for fetch in (True, False):
        claim = claim_on(f"{scholarly.finding[:-1]} ([study]({url})).", fetch=fetch)
        assert claim.status == "doubtful" and "doi:10.5555/retraction of 2023-06-01" in claim.reason


def test_a_quotation_from_a_retracted_paper_is_doubtful(scholarly, claim_on):
    scholarly.notify("retraction"), scholarly.publish()
    text = f'They say "{scholarly.finding}" ([study](https://doi.org/{scholarly.doi})).'
    assert claim_on(text, fetch=True).status == "doubtful"


def test_a_new_papers_page_is_not_blamed_for_a_doi_that_is_not_yet_registered(scholarly, claim_on):
    url = scholarly.publisher.serve(
        "/doi/10.5555/new", article("Naps", "<h2>Results</h2>", scholarly.finding)
    )
    assert claim_on(f"{scholarly.finding[:-1]} ([study]({url})).", fetch=True).status == "found"


def test_a_service_that_is_always_slow_is_given_up(space, scholarly, monkeypatch):
    monkeypatch.setattr(services, "USUAL_SECONDS", 0)
    monkeypatch.setattr(services, "PATIENCE_SECONDS", 0)
    dois = [f"10.5555/p{number}" for number in range(4)]
    for doi in dois:
        scholarly.register(doi, f"Paper {doi}"), scholarly.publish(doi=doi, title=f"Paper {doi}")
    result = space.audit(text="\n\n".join(f"{scholarly.finding[:-1]} (doi:{d})." for d in dois), fetch=True)
    assert len(scholarly.asked("crossref")) == 1 and "too slow" in result.warnings[0]


def test_a_page_that_was_read_with_a_credential_is_never_asked_about(space, scholarly):
    scholarly.register()
    url = f"{scholarly.publish('abstract')}?access_token=Zk3v9Qw8Lm2Xr7Tb"
    space.audit(text=f"{scholarly.abstract[:-1]} ([study]({url})).", fetch=True)
    space.refresh()
    assert len(space.list()) == 1 and scholarly.services.hits == []


def test_an_export_leaves_private_papers_out(space, scholarly):
    scholarly.register()
    space.fetch(scholarly.publish(), private=True)
    space.import_sources(write("a.bib", entry("a", "Secret plans")), private=True)
    write(space.path / "draft.md", "It is so [@a].")
    for format in ("bibtex", "csl-json", "ris", "csv", "markdown"):
        result = space.export(format=format)
        assert result.sources == 0 and "Sleep" not in result.text and "Secret" not in result.text
    assert space.export(cited=True).unknown_keys == ["a"]


@pytest.mark.parametrize(("kind", "is_taken"), [("journal-article", False), ("dataset", True)])
def test_a_home_page_is_not_the_paper_that_a_doi_names(space, scholarly, kind, is_taken):
    scholarly.register(type=kind)
    home = scholarly.publisher.serve("/", article("Welcome to Fjord Press"))
    scholarly.services.serve(f"/resolve/{scholarly.doi}", "", 302, {"Location": home})
    (result,) = space.fetch_many([f"doi:{scholarly.doi}"])
    assert len(space.list()) == is_taken
    if not is_taken:
        assert result.error.code == "dead_link"
        assert [entry.title for entry in space.list(uncaptured=True)] == [scholarly.title]


@pytest.mark.parametrize(
    "reply",
    [
        (200, {}, '{"message": {"DOI": "10.5555/cats", "title": ["On cats"]}}'),
        (404, {"Content-Type": "text/html"}, "<h1>The proxy has no such page</h1>"),
        (404, {}, "Resource not found."),
    ],
)
def test_nonsense_undoes_no_retraction(space, scholarly, reply):
    scholarly.notify("retraction")
    space.fetch(scholarly.publish())
    scholarly.services.routes[f"/crossref/works/{scholarly.doi}"] = reply
    space.refresh()
    assert [(source.title, source.retracted) for source in space.list()] == [(scholarly.title, True)]


def test_a_proxys_404_calls_no_doi_invented(space, scholarly):
    scholarly.services.serve(f"/crossref/works/{scholarly.doi}", "<h1>No such page</h1>", 404)
    (result,) = space.fetch_many([f"doi:{scholarly.doi}"])
    assert (result.error.code, "Crossref did not answer" in result.error.hint) == ("http_error", True)


def test_a_doi_that_was_merged_into_another_gets_its_record(space, scholarly):
    scholarly.register("10.5555/main.1", volume="99")
    moved = {"Location": "/crossref/works/10.5555/main.1"}
    scholarly.services.serve(f"/crossref/works/{scholarly.doi}", "", 301, moved)
    space.fetch(scholarly.publish())
    assert "volume = {99}" in space.export().text
