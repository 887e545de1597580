"""A credential in an address is sent when it is given, and is never stored or sent redacted."""

import json

import pytest
from loopback import HTML, article

from spaces import fails_with, git, rows, snapshot, subjects
from webspace import urls

SECRET = "s3cr3tV4lue9Zq81x"


@pytest.fixture
def guarded(site):
    """The page for whoever has the secret, and 404 for everybody else."""

    def answer(handler):
        page = article("Minutes", f'The board met. <a href="{handler.path}&amp;print=1">Print</a>')
        return (200, HTML, page) if SECRET in handler.path else (404, {}, "no")

    site.routes = dict.fromkeys(["/minutes", f"/minutes;jsessionid={SECRET}"], answer)
    return site.base + "/minutes"


@pytest.mark.parametrize("tail", ["?feed_token=", "?sessionid=", ";jsessionid=", "?token=", "?access_token="])
def test_it_is_not_stored_and_refresh_does_not_ask_without_it(space, site, guarded, tail):
    page = space.fetch(guarded + tail + SECRET)
    assert not any(SECRET.encode() in data for data in snapshot(space.path).values())
    asked, commits = len(site.hits), subjects(space.path)
    refreshed = space.refresh()
    assert ([revisit.status for revisit in refreshed.sources], refreshed.failed) == (["skipped"], False)
    assert (len(site.hits), subjects(space.path)) == (asked, commits)
    assert space.fetch(guarded + tail + SECRET, force=True).id == page.id


def test_a_redacted_address_is_never_sent(space, site, guarded):
    redacted = urls.normalise(f"{guarded}?share_token={SECRET}")
    for call in (space.fetch, space.download, space.browse):
        with fails_with("needs_credential"):
            call(redacted)
    assert space.audit(text=f"The board [met]({redacted}) on a Tuesday.", fetch=True).dead_links
    assert site.hits == []


def test_a_download_is_not_asked_for_without_it(space, site, pdf_of):
    url = site.serve("/a.pdf", pdf_of("The board met."), headers={})
    space.download(f"{url}?access_token={SECRET}", section="source")
    assert ([revisit.status for revisit in space.refresh().sources], len(site.hits)) == (["skipped"], 1)


def test_a_crawl_starts_at_the_address_that_it_was_given(space, guarded):
    assert space.crawl(f"{guarded}?token={SECRET}", depth=0).pages[0].status == "new"


def test_a_source_that_was_stored_with_it_keeps_its_id(space, site, guarded):
    whole = f"{guarded}?feed_token={SECRET}"
    space.fetch(whole)
    (row,) = rows(space.path)
    old = row | {"id": urls.name_id(whole), "url": whole, "final_url": whole}
    del old["credential"]
    # As an earlier release wrote it, in a space that has seen nothing else.
    with type(space).create(space.path.with_name("earlier")) as earlier:
        (earlier.path / row["file"]).write_bytes((space.path / row["file"]).read_bytes())
        (earlier.path / "source/index.jsonl").write_text(json.dumps(old) + "\n")
        again = earlier.fetch(whole, force=True)
        assert (again.id, again.status, earlier.read(whole).id) == (old["id"], "same", old["id"])
        assert [(s.id, SECRET in s.url) for s in earlier.list()] == [(old["id"], False)]
        assert [revisit.status for revisit in earlier.refresh().sources] == ["same"]


@pytest.mark.parametrize("secret", ["k3y7", "k3y7%2Bq9ZX81%2Fabc%3D"])
def test_a_page_that_repeats_it_is_stored_without_it(space, site, secret):
    links = f'Page 1 of 1: <a href="/a?auth={secret}">Permalink</a> <a href="/b?n=1">Next year</a>'
    page = space.fetch(site.serve("/a", article("Minutes", links)) + f"?auth={secret}")
    space.refresh(offline=True)
    assert "/b?n=1" in page.text and "k3y7" not in git(space.path, "log", "--all", "-p")


def test_a_file_is_not_named_after_it(space, site, pdf_of):
    url = site.serve(f"/thesis.pdf;jsessionid={SECRET}", pdf_of("The board met."), headers={})
    assert space.download(url).file == "input/thesis.pdf"
    assert space.download(url, section="source").file.startswith("source/thesis-")
    assert not any(SECRET.encode() in data for data in snapshot(space.path).values())


def test_a_file_that_repeats_it_is_private(space, site):
    feed = site.serve("/feed.csv", f"title,link\nMinutes,/m?feed_token={SECRET}\n", headers={})
    assert space.download(f"{feed}?feed_token={SECRET}", section="source").private
    assert SECRET not in git(space.path, "log", "--all", "-p")


def test_it_is_sent_although_the_address_has_just_answered_without_it(space, site, guarded):
    with fails_with("http_error"):
        space.fetch(guarded)
    assert space.fetch(f"{guarded}?api_key={SECRET}").status == "new"
    preview = site.serve("/a", lambda asked: (200, HTML, article("Tides", f"Whole: {SECRET in asked.path}.")))
    space.fetch(preview)
    assert "Whole: True" in space.fetch(f"{preview}?api_key={SECRET}").text


def test_a_crawl_follows_links_that_carry_its_own_token_and_no_other(space, site):
    links = f'<a href="/docs/a?authkey={SECRET}">Go on</a> <a href="/docs/quit?token=other">Stop</a>'
    site.serve(f"/docs/?authkey={SECRET}", article("Contents", links))
    site.serve(f"/docs/a?authkey={SECRET}", article("Chapter one"))
    crawled = space.crawl(f"{site.base}/docs/?authkey={SECRET}")
    assert ([page.status for page in crawled.pages], crawled.skipped["credential"]) == (["new", "new"], 1)
    assert site.count("/docs/quit") == 0
    assert not any(SECRET.encode() in data for data in snapshot(space.path).values())


def test_a_query_is_logged_without_it(space):
    space.find(f"https://a.example/minutes?feed_token={SECRET}")
    assert SECRET not in (space.path / "logs/webfetch-history.jsonl").read_text()


def test_a_session_that_chooses_the_page_keeps_pages_apart(space, site):
    talks = [site.serve(f"/talk?sessionId={n}", article(f"Talk {n}")) for n in (4410021, 4410022)]
    assert [space.fetch(url).title for url in talks] == ["Talk 4410021", "Talk 4410022"]


@pytest.mark.parametrize("tail", ["?access_token=", ";jsessionid="])
def test_an_alias_is_not_asked_without_it(space, site, tail):
    def answer(handler):
        return 200, HTML, article("Minutes", "The board met." if SECRET in handler.path else "Join us.")

    first = space.fetch(site.serve("/a", article("Minutes", "The board met.")))
    site.routes |= dict.fromkeys(["/b", f"/b;jsessionid={SECRET}"], answer)
    assert space.fetch(f"{site.base}/b{tail}{SECRET}").status == "duplicate"
    assert [revisit.status for revisit in space.refresh().sources] == ["same", "skipped"]
    assert space.read(f"{site.base}/b").id == first.id


@pytest.mark.parametrize("tail", ["?page=1;sessionid=", "?next=%2Finbox%3Ffeed_token%3D"])
def test_one_inside_a_value_is_not_repeated_either(space, site, tail):
    url = site.serve("/a", article("Minutes", f'The board met. <a href="/b?auth={SECRET}">More</a>'))
    space.fetch(url + tail + SECRET)
    assert not any(SECRET.encode() in data for data in snapshot(space.path).values())


def test_a_note_on_a_source_is_stored_without_it(space, site):
    page = space.fetch(site.serve("/a", article()))
    note = space.tag(page.id, note=f"From {site.base}/feed?feed_token={SECRET}, by Kim.").note
    assert SECRET not in note and note.endswith(", by Kim.")
