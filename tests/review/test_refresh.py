import threading

import pytest
from loopback import HTML, article, long_article

from spaces import assert_sound, fails_with, rows, subjects


def outcome(refreshed):
    return {revisit.url.rpartition("/")[2]: revisit.status for revisit in refreshed.sources}


def test_every_outcome_in_one_commit_with_the_citations_that_broke(space, site, cli):
    names = ("same", "changed", "gone", "broken", "shrunk")
    urls = {name: site.serve(f"/{name}", article(name, f"The {name} fare is 12 euros.")) for name in names}
    site.serve("/shrunk", long_article())
    pages = dict(zip(names, space.fetch_many(urls.values()), strict=True))
    note = "\n\n".join(str(space.cite(urls[name], "fare is 12 euros")) for name in names[:3])
    (space.path / "drafts").mkdir()
    (space.path / "drafts/notes.md").write_text(note)
    site.serve("/changed", article("changed", "The changed fare is 14 euros."))
    site.serve("/gone", "no", 410)
    site.serve("/broken", "no", 403)
    site.serve("/shrunk", article("A long read", "Subscribe to read on."))
    before = subjects(space.path)
    run = cli("refresh", "--json", cwd=space.path)
    *revisits, broken = run.records
    assert run.code == 1
    assert {r["url"]: r["status"] for r in revisits} == dict(
        zip(urls.values(), ("same", "changed", "gone", "failed", "held"), strict=True)
    )
    assert (broken["status"], broken["file"], broken["line"]) == ("outdated", "drafts/notes.md", 5)
    assert "14 euros" in broken["nearest"]
    assert subjects(space.path)[1:] == before
    assert (
        "12 euros" in space.read(pages["gone"].id).text
        and "Part 11" in space.read(urls["shrunk"], all=True).text
    )
    assert_sound(space.path)
    count = len(rows(space.path))
    assert str(space.refresh()).endswith('now: "The changed fare is 14 euros."')
    assert len(rows(space.path)) == count and subjects(space.path)[1:] == before
    assert outcome(space.refresh(urls["shrunk"], accept=True)) == {"shrunk": "changed"}


def test_requests_are_conditional_and_a_page_can_come_back(space, site):
    def page(handler):
        return (
            (304, {}, b"") if handler.headers["If-None-Match"] else (200, HTML | {"ETag": '"1"'}, article())
        )

    space.fetch(site.serve("/a", page))
    site.serve("/a", "no", 404)
    assert outcome(space.refresh()) == {"a": "gone"} and space.list()[0].status == "gone"
    site.serve("/a", page)
    assert outcome(space.refresh()) == {"a": "same"} and space.list()[0].status == "present"
    assert site.hits[-1].headers["if-none-match"] == '"1"'


def test_a_soft_404_is_held_back_and_can_be_accepted_as_gone(space, site):
    page = space.fetch(site.serve("/a", long_article()))
    site.serve("/a", "<title>404 Not Found</title><h1>404 Not Found</h1><p>There is no such page.</p>")
    (held,) = space.refresh().sources
    assert held.status == "held" and "--accept" in held.error.hint
    assert outcome(space.refresh(accept=True)) == outcome(space.refresh()) == {"a": "gone"}
    assert "Part 11" in space.read(page.id, all=True).text


def test_a_login_wall_is_held_back(space, site):
    space.fetch(site.serve("/a", long_article()))
    site.serve(
        "/login", "<title>Sign in</title><h1>Sign in</h1><form><input name=u><input type=password></form>"
    )
    site.serve("/a", "", 302, {"Location": "/login"})
    assert outcome(space.refresh()) == {"a": "held"} and len(space.log(space.list()[0].id)) == 1


@pytest.mark.parametrize(("fare", "status"), [(12, "same"), (13, "changed")])
def test_tokens_and_ages_are_no_change_but_a_figure_is(space, site, fare, status):
    def page(token, minutes, fare):
        link = f'<a href="/fares?csrf_token={token}">table of fares</a>'
        return article(
            "Fares", f"Updated {minutes} minutes ago", f"The fare is {fare} euros, as the {link} shows."
        )

    assert "minutes ago" in space.fetch(site.serve("/a", page("a1b2c3d4", 5, 12)), engine="full").text
    site.serve("/a", page("z9y8x7w6", 47, fare))
    assert outcome(space.refresh()) == {"a": status}


def test_selector_and_engine_are_kept(space, site):
    def page(fare):
        return article("Fares", f'<p id="fare">The fare is {fare} euros.</p>')

    part = space.fetch(site.serve("/part", page(12)), selector="#fare")
    full = space.fetch(site.serve("/full", page(12)), engine="full")
    site.serve("/part", page(14)), site.serve("/full", page(14))
    assert outcome(space.refresh()) == {"part": "changed", "full": "changed"}
    assert space.read(part.id).text.strip() == "The fare is 14 euros."
    assert "Member sign-in" in space.read(full.id).text
    site.serve("/part", article("Fares"))
    assert outcome(space.refresh([part.id])) == {"part": "held"} and len(space.list()) == 2


def test_older_than_goes_by_the_last_visit(space, site):
    space.fetch(site.serve("/a", article()))
    assert "nothing was due" in str(space.refresh(older_than="7d")) and site.count("/a") == 1
    assert outcome(space.refresh(older_than="0s")) == {"a": "same"}
    with fails_with("invalid_argument"):
        space.refresh(older_than="a while")
    with fails_with("unknown_source"):
        space.refresh(["nothing"])


def test_offline_uses_the_kept_body(space, site):
    space.fetch(site.serve("/a", article()))
    assert outcome(space.refresh(offline=True)) == {"a": "same"} and site.count("/a") == 1
    for raw in space.path.glob("logs/raw/*"):
        raw.unlink()
    assert space.refresh(offline=True).sources[0].error.code == "raw_missing"


def test_pages_and_documents_are_revisited_concurrently(space, site, pdf_of, tmp_path):
    kinds = {"a": HTML, "b": HTML, "c.pdf": {}, "d.pdf": {}}

    def body(name, fare):
        text = f"The fare on route {name[0]} is {fare} euros."
        return pdf_of(text) if name.endswith(".pdf") else article(name, text)

    for name, headers in kinds.items():
        url = site.serve(f"/{name}", body(name, 12), headers=headers)
        space.fetch(url) if headers else space.download(url, section="source")
    (tmp_path / "own.txt").write_text("My own file has no address to revisit.")
    space.add(tmp_path / "own.txt")
    (space.path / "notes.md").write_text(str(space.cite(f"{site.base}/c.pdf", "is 12 euros")))
    pair = threading.Barrier(2, timeout=20)

    def answer_in_pairs(handler):
        pair.wait()
        return 200, kinds[handler.path[1:]], body(handler.path[1:], 14)

    for name in kinds:
        site.serve(f"/{name}", answer_in_pairs)
    before = subjects(space.path)
    refreshed = space.refresh()
    assert outcome(refreshed) == dict.fromkeys(kinds, "changed") and len(refreshed.outdated) == 1
    assert subjects(space.path)[1:] == before
    assert space.diff(f"{site.base}/d.pdf").sources[0].edits[-1].added == ["14"]
