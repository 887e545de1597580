"""Archived copies of dead links, against a server that answers as the Wayback Machine does."""

import pytest
from loopback import HTML, article

from spaces import assert_sound, fails_with, rows
from webspace import Failure, config
from webspace.capture.answers import last_answer
from webspace.capture.archive import links, listings, service
from webspace.capture.dead_links import leads_home
from webspace.capture.files.mixed_batch import MixedBatch
from webspace.capture.model import Request

URL = "http://news.example/2015/tide-tables"
CHALLENGE = "<title>Just a moment...</title><p>Verifying you are human.</p>"


def page(year):
    return article("Tide tables", f"In {year} the highest tide in the harbour came to {year - 2000} feet.")


def capture(space, *addresses, date=None, timeout=30):
    """As `audit` and `import` do."""
    asked = [
        Request(u, revisit=True, archived="if_dead", archive_date=date, timeout=timeout) for u in addresses
    ]
    with MixedBatch(space._context, None, None, len(asked)) as batch:
        return [result for _, result in sorted(batch.run(asked), key=lambda pair: pair[0])]


@pytest.fixture
def archived(wayback):
    for year in (2015, 2019, 2023):
        wayback.add(URL, f"{year}0304120000", page(year))
    return wayback


@pytest.mark.parametrize(("date", "year"), [(None, 2023), ("2018", 2019), ("2015-06-01", 2015)])
def test_a_dead_link_gets_the_copy_nearest_to_the_date(space, archived, date, year):
    (outcome,) = capture(space, URL, date=date)
    assert (outcome.source.url, outcome.source.current["archived_at"]) == (URL, f"{year}-03-04T12:00:00Z")
    assert f"In {year}" in space.read(URL).text
    assert {hit.method for hit in archived.site.hits} == {"GET"}
    assert_sound(space.path)


@pytest.mark.parametrize(
    "answer",
    [
        (410, HTML, "gone"),
        (200, HTML, "<title>Page not found</title><h1>Page not found</h1>"),
        (301, {"Location": "/"}, ""),
    ],
)
def test_the_ways_in_which_a_link_dies(space, web, archived, answer):
    web.site.routes[URL] = answer
    web.serve("http://news.example/", article("The front page"))
    assert capture(space, URL)[0].source.current["archived_at"]


def test_a_host_that_is_gone(space, wayback):
    url = wayback.add("http://gone.example/a", "20150304120000", page(2015))
    assert capture(space, url)[0].source.current["archived_at"]


@pytest.mark.parametrize("status", [401, 403, 500])
def test_a_refusal_is_no_death(space, web, archived, status):
    assert capture(space, web.serve(URL, "no", status))[0].error.status == status
    assert archived.site.hits == []


def test_a_plain_fetch_only_hints_at_the_archive(space, web, archived):
    with fails_with("http_error") as caught:
        space.fetch(URL)
    assert "archived" in caught.value.hint
    web.serve(
        "http://news.example/old/story", "", 302, {"Location": web.serve("http://news.example/", page(2026))}
    )
    with fails_with("dead_link"):
        space.fetch("http://news.example/old/story")
    assert (archived.site.hits, space.list()) == ([], [])
    assert "archived copy of 2019-03-04" in str(space.fetch(URL, archived="2019"))


@pytest.mark.parametrize(
    "bad",
    [
        ("no", 404, HTML),
        ("slow down", 429, HTML),
        (CHALLENGE, 200, HTML),
        ("<title>This domain is for sale</title><p>Buy it.</p>", 200, HTML),
        ("", 301, {"Location": "http://news.example/"}),
    ],
)
def test_an_archived_failure_is_passed_over(space, archived, bad):
    archived.add("http://news.example/", "20250101000000", article("The front page"))
    archived.add(URL, "20250101000000", *bad)
    assert space.fetch(URL, archived=True).archived_at.startswith("2023")


def test_a_redirect_of_that_day_is_followed_inside_the_archive(space, web, wayback):
    moved = wayback.add("http://news.example/moved/here", "20150304120000", page(2015))
    wayback.add(URL, "20150304120000", "", 301, {"Location": moved})
    assert (space.fetch(URL, archived=True).url, web.site.hits) == (URL, [])


def test_never_archived_and_no_good_copy_and_no_answer_are_told_apart(space, wayback):
    only_bad = wayback.add("http://news.example/bad/one", "20150304120000", CHALLENGE)
    assert [r.error.code for r in capture(space, URL, only_bad)] == ["never_archived", "no_good_copy"]
    assert last_answer(space._context.store, URL).summary == "dead, and never archived (HTTP 404)"
    for wayback.fault in [(503, HTML, "down"), (200, HTML, page(2026)), (302, {"Location": "/donate"}, "")]:
        assert capture(space, URL)[0].error.code == "archive_unavailable"
    assert space.list() == []


def test_a_429_stops_every_request_for_a_minute(space, archived, fake_clock):
    archived.fault = (429, HTML, "Too many requests")
    results = capture(space, *(f"{URL}-{n}" for n in range(10))) + capture(space, URL)
    assert ({r.error.code for r in results}, len(archived.site.hits)) == ({"archive_unavailable"}, 1)
    archived.fault = None
    fake_clock.advance(61)
    assert capture(space, URL)[0].status == "new"


def test_an_archive_that_hangs_is_given_up(space, web, wayback):
    wayback.fault = lambda handler: wayback.site.closing.wait(30) and None
    live = web.serve("http://news.example/live", page(2026))
    *dead, alive = capture(space, *(f"{URL}-{n}" for n in range(8)), live, timeout=2)
    assert ({r.error.code for r in dead}, alive.status) == ({"archive_unavailable"}, "new")
    assert len(wayback.site.hits) == 2


@pytest.mark.parametrize("fault", [(503, HTML, "Busy"), lambda handler: None])
def test_an_archive_that_is_down_is_not_asked_for_every_link(space, wayback, fault):
    wayback.fault = fault
    dead = capture(space, *(f"{URL}-{n}" for n in range(8)))
    assert ({r.error.code for r in dead}, len(wayback.site.hits)) == ({"archive_unavailable"}, 4)


def test_an_archive_that_is_always_slow_is_given_up(space, wayback, monkeypatch):
    monkeypatch.setattr(service, "USUAL_SECONDS", -50)  # so that each answer is 50 s late
    dead = capture(space, *(f"{URL}-{n}" for n in range(8)))
    assert sorted(r.error.code for r in dead) == ["archive_unavailable"] * 5 + ["never_archived"] * 3


def test_a_date_in_the_future_is_nonsense(space, wayback):
    with fails_with("archive_unavailable"):
        space.fetch(wayback.add(URL, "29990101000000", page(2020)), archived=True)


def test_what_is_private_is_never_sent(space, site, wayback):
    withheld = [site.base + "/a", URL + "?feed_token=abcdef", URL.replace("//", "//me:pw@")]
    assert [result.error.status for result in capture(space, *withheld)] == [404] * 3
    with fails_with("address_withheld"):
        space.fetch(withheld[0], archived=True)
    assert wayback.site.hits == []


def test_it_can_be_turned_off(space, archived, monkeypatch):
    with type(space)(space.path, settings={"archive.url": ""}) as without:
        assert isinstance(capture(without, URL)[0], Failure)
    assert archived.site.hits == []
    monkeypatch.setenv("WEBSPACE_ARCHIVE_URL", "")
    assert config.load(None, None).archive.url == ""


def test_with_no_connection_no_link_is_called_dead(space):
    with type(space)(space.path, settings={"archive.url": "http://gone.example/web/"}) as offline:
        (claim,) = offline.audit(text="The quay is [long](http://gone.example/quay).", fetch=True).claims
    assert [(link.state, "offline" in link.remarks[0]) for link in claim.links] == [("failed", True)]


def test_a_plain_fetch_asks_the_site_although_a_copy_has_just_been_taken(space, web, archived):
    space.fetch(URL, archived=True)
    assert space.fetch(web.serve(URL, page(2026))).archived_at is None


def test_a_copy_never_replaces_a_live_capture(space, web, archived):
    live = space.fetch(web.serve(URL, page(2026)))
    old = space.fetch(URL, archived="2015")
    assert (old.url, "In 2015" in old.text, old.id != live.id) == (URL, True, True)
    assert "In 2026" in space.read(URL).text
    assert space.fetch(URL, archived="2015").status == "same"
    quoted = f'It said "In 2015 the highest tide in the harbour came to 15 feet" [here]({URL}).'
    assert space.audit(text=quoted).failed


def test_refresh_keeps_the_copy_until_the_page_lives_again(space, web, archived):
    capture(space, URL)
    asked = len(archived.site.hits)
    assert [revisit.status for revisit in space.refresh().sources] == ["same"]
    space.refresh(offline=True)
    assert [row["event"] for row in rows(space.path)] == ["added"]
    web.serve(URL, page(2023))
    assert [revisit.status for revisit in space.refresh().sources] == ["changed"]
    assert ("archived_at" in rows(space.path)[-1], len(archived.site.hits)) == (False, asked)


def test_a_link_to_the_wayback_machine_means_that_copy(space, web, archived):
    space.fetch(web.serve(URL, page(2026)))
    report = "\n\n".join(
        f'It said "In {year} the highest tide in the harbour came to {year - 2000} feet" '
        f"[here](https://web.archive.org/web/{year}0304120000/{URL})."
        for year in (2015, 2019)
    )
    assert [claim.status for claim in space.audit(text=report, fetch=True).claims] == ["quoted", "quoted"]
    assert {source.url for source in space.list()} == {URL}


def test_a_dead_pdf(space, wayback, pdf_of):
    url = "http://news.example/report.pdf"
    wayback.add(url, "20150304120000", pdf_of("The quay is forty metres long."), 200, {})
    assert capture(space, url)[0].source.current["archived_at"].startswith("2015")
    assert "forty metres" in space.read(url).text
    with fails_with("pdf_blocked"):
        space.fetch(url, archived=True)


def test_the_command_takes_the_date_or_leaves_it_out(space, archived, cli):
    closed = {"WEBSPACE_NETWORK_ALLOWED_HOSTS": "127.0.0.1"}
    for arguments, year in [
        (("--archived", URL), "2023"),
        (("--archived", "2015", URL), "2015"),
        ((URL, "--archived"), "2023"),
    ]:
        assert cli("fetch", *arguments, "--json", cwd=space.path, env=closed).json["archived_at"][:4] == year
    for date in ("soon", "2020-13-01"):
        assert "not a date" in cli("fetch", URL, "--archived", date, cwd=space.path, env=closed).err


@pytest.mark.parametrize(
    ("link", "original", "stamp"),
    [
        (
            "https://web.archive.org/web/20150304120000/https://a.example/b?c=1",
            "https://a.example/b?c=1",
            "20150304120000",
        ),
        ("http://web.archive.org/web/2015if_/http:/a.example/b", "http://a.example/b", "2015"),
        ("https://web.archive.org/web/a.example/b", "http://a.example/b", ""),
    ],
)
def test_the_spellings_of_a_link(link, original, stamp):
    assert links.unwrap(link, "") == links.ArchiveLink(original, stamp)


@pytest.mark.parametrize("path", ["web/*/a.example", "web/2015*/a.example", "details/tides", "web/"])
def test_the_archives_own_pages_are_no_copies(path):
    assert links.unwrap(f"https://web.archive.org/{path}", "") is None


@pytest.mark.parametrize(
    "body", [b"<html>", b"[1]", b'[["a"], 3]', b"{}", b"7", b"\xff", b'[["timestamp"],[1]]']
)
def test_nonsense_is_no_list_of_copies(body):
    assert not listings.good_stamps(body)


@pytest.mark.parametrize(
    ("asked", "reached", "is_dead"),
    [
        ("a.example/story", "www.a.example/", True),
        ("a.example/?p=12", "a.example/en/", True),
        ("a.example/2015/story", "buyer.example/?from=a", True),
        ("a.example/index.html", "a.example/", False),
        ("a.example/story", "a.example/?p=12", False),
        ("a.example/docs", "docs.a.example/", False),
        ("short.example/x7Qa", "a.example/", False),
    ],
)
def test_which_redirects_lead_home(asked, reached, is_dead):
    assert leads_home(f"https://{asked}", f"https://{reached}") is is_dead
