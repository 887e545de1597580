"""Telling a real change from a stand-in, from noise, and from a new extractor."""

import json
import random
import shutil

import pytest
from loopback import HTML, article

import webspace
from spaces import fails_with, rows, snapshot, subjects

WORDS = [
    "tide",
    "marsh",
    "gauge",
    "wall",
    "creek",
    "fence",
    "sluice",
    "reed",
    "heron",
    "bank",
    "mud",
    "storm",
]


def prose(seed, count=8):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=40)).capitalize() + "." for _ in range(count)]


def bare(title, *paragraphs, head=""):
    body = "".join(text if text.startswith("<") else f"<p>{text}</p>" for text in paragraphs)
    head = f"<head><meta charset=utf-8><title>{title}</title>{head}</head>"
    return f"<html>{head}<body><h1>{title}</h1>{body}</body></html>"


@pytest.fixture
def probing(monkeypatch, tmp_path):
    monkeypatch.delenv("WEBSPACE_FETCH_DETECT_SOFT_404")
    with webspace.Space.create(tmp_path / "probing") as space:
        yield space


def everywhere(site, reply):
    class Routes(dict):
        def get(self, path, default=None):
            return super().get(path, reply)

    site.routes = Routes(site.routes)


STAND_INS = {
    "not found": bare("Page not found", "We looked everywhere for it, and are sorry. " * 30),
    "in Finnish": bare(
        "Sivua ei löytynyt", "Etsimääsi sivua ei ole olemassa, kokeile hakua uudelleen. " * 30
    ),
    "consent": bare("Before you continue", "We and our partners store data to tailor what you see. " * 30),
    "consent, same title": bare("Mud", "We and our partners use cookies to tailor what you see. " * 19),
    "for sale": bare("Domain for sale", "Make us an offer today and it can be yours by tomorrow. " * 30),
    "teaser": article("Mud", *prose(1)[:3], "Subscribe for one euro a week."),
    "silent teaser": article("Mud", *prose(1)[:3]),
}


@pytest.mark.parametrize("kind", STAND_INS)
def test_a_stand_in_with_status_200_replaces_nothing(site, space, kind):
    url = site.serve("/mud", article("Mud", *prose(1, 6)))
    space.fetch(url)
    before = snapshot(space.path / "source")
    site.serve("/mud", STAND_INS[kind])
    assert [revisit.status for revisit in space.refresh().sources] == ["held"]
    assert snapshot(space.path / "source") == before
    assert space.fetch(url, accept=True).status == "changed"


@pytest.mark.parametrize(
    "new",
    [
        article("Mud", *prose(2)),
        article("A new title", *prose(1)),
        article("Mud", *prose(1)[:-1]),
        article("Mud", *prose(1)[3:]),
        article("Mud", *prose(1)[:3], *prose(2, 4)),
    ],
    ids=["rewritten", "renamed", "last paragraph cut", "opening cut", "second half replaced"],
)
def test_an_honest_edit_gets_through(site, space, new):
    space.fetch(site.serve("/mud", article("Mud", *prose(1))))
    assert space.fetch(site.serve("/mud", new), force=True).status == "changed"


@pytest.mark.parametrize(
    "html",
    [
        bare(
            "Page not found – Marsh blog",
            "It looks like nothing was found at this location.",
            "<ul>" + "<li>An older post about the marsh and its birds</li>" * 40 + "</ul>",
        ),
        "<html><title>Marsh blog</title><body><h1>Oops! That page can’t be found.</h1><p>Try a search?</p>",
        bare("Maintenance", "Briefly unavailable for scheduled maintenance. Check back in a minute."),
        bare("We’ll be back soon!", "Sorry for the inconvenience, we are performing some maintenance."),
        bare("marsh.example is for sale", "Make an offer."),
    ],
)
def test_a_notice_is_no_source(site, space, html):
    with fails_with("error_page"):
        space.fetch(site.serve("/post", html))
    assert rows(space.path) == []


@pytest.mark.parametrize("place", ["/id/start?back=%2Freport", "/signin"])
def test_a_redirect_to_an_email_first_sign_in_is_no_source(site, space, place):
    site.serve(place, bare("Tervetuloa", "Anna osoitteesi.", "<form><input type=email name=e></form>"))
    with fails_with("login_required"):
        space.fetch(site.serve("/report", "", 302, {"Location": place}))


def test_a_teaser_may_cut_one_long_paragraph(site, space):
    space.fetch(site.serve("/mud", article("Mud", " ".join(prose(1)))))
    with fails_with("held_back"):
        space.fetch(site.serve("/mud", article("Mud", " ".join(prose(1)[:3]))), force=True)


def test_a_short_page_with_a_newsletter_box_may_have_moved(site, space):
    site.serve("/new", article("Mud", "<form><input type=email></form>"))
    assert space.fetch(site.serve("/old", "", 301, {"Location": "/new"})).status == "new"


def test_a_site_that_gives_one_page_for_any_address_has_no_such_page(site, probing):
    real = site.serve("/blog/mud", article("Mud"))
    everywhere(site, lambda hit: (200, HTML, bare("Hups", f"Osoitetta {hit.path} ei ole. Kokeile hakua.")))
    with fails_with("error_page"):
        probing.fetch(f"{site.base}/blog/gone")
    assert probing.fetch(real).status == "new"
    assert len(site.hits) == 3, "the site is asked once for each folder"
    assert probing.fetch(f"{site.base}/blog/gone", accept=True).status == "new"


def test_the_front_page_exists_although_every_address_leads_there(site, probing):
    site.serve("/", article("Home", *prose(1, 20)))
    everywhere(site, (302, {"Location": "/"}, ""))
    with fails_with("error_page"):
        probing.fetch(f"{site.base}/old-report")
    assert probing.fetch(site.base).status == "new"


def test_a_page_chosen_by_its_number_may_have_any_name(site, probing):
    everywhere(site, lambda hit: (200, HTML, article()) if hit.path.startswith("/q/12/") else (404, {}, ""))
    assert probing.fetch(f"{site.base}/q/12/tides").status == "new"


@pytest.mark.parametrize(
    "html",
    [
        article("Mud", *prose(1, 2), "<aside class=paywall>Subscribe now to continue reading</aside>"),
        bare(
            "Mud",
            *prose(1, 2),
            head='<script type="application/ld+json">{"isAccessibleForFree": false}</script>',
        ),
    ],
)
def test_a_teaser_is_stored_with_a_note(site, space, html):
    url = site.serve("/mud", html)
    for page in (space.fetch(url), space.fetch(url)):
        assert any("only the opening" in note for note in page.notes)
    assert space.fetch(site.serve("/whole", article("Whole", *prose(1, 2)))).notes == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (article("T", "Tokens issued more than 5 minutes ago are rejected"), ("than 5", "than 60")),
        (article("T", "请在起飞30分钟前到达登机口"), ("30", "45")),
        (
            f"<html><title>Mud holds</title><body><p>{prose(1)[0]}</p></body></html>",
            ("<title>", "<title>RETRACTED: "),
        ),
    ],
)
def test_a_real_change_is_stored(site, space, old, new):
    space.fetch(site.serve("/", old))
    page = space.fetch(site.serve("/", old.replace(*new)), force=True)
    assert page.status == "changed"
    assert new[1].removeprefix("<title>") in (space.path / page.file).read_text()


@pytest.mark.parametrize("title", ["RETRACTED: Mud holds", "Mud holds [RETRACTED] | Marsh Letters"])
def test_a_label_in_the_title_counts_although_the_headline_lacks_it(site, space, title):
    html = article("Mud holds", *prose(1, 2))
    space.fetch(site.serve("/", html))
    page = space.fetch(site.serve("/", html.replace("<title>Mud holds", f"<title>{title}")), force=True)
    assert (page.status, page.title) == ("changed", "RETRACTED: Mud holds")


def test_accept_stores_even_what_would_be_noise(site, space):
    def serve(views):
        page = article("Mud", f"5 April 2022 · {views} views", *prose(1, 2))
        site.serve(
            "/",
            lambda hit: (
                (304, {}, "")
                if hit.headers["If-None-Match"] == views
                else (200, HTML | {"ETag": views}, page)
            ),
        )
        return site.base

    space.fetch(serve("1,204"), engine="full")
    assert space.fetch(serve("1,211"), force=True).status == "same"
    assert "1,211 views" in space.fetch(serve("1,211"), accept=True).text


def test_a_dry_run_says_what_changed_and_stores_nothing(site, space):
    space.fetch_many([site.serve(f"/{name}", article(name, *prose(name))) for name in "abcd"])
    site.serve("/a", article("a", "A new opening.", *prose("a")))
    site.serve("/b", "", 404)
    site.serve("/c", STAND_INS["consent"])
    before = snapshot(space.path / "source"), subjects(space.path)
    expected = {"a": "changed", "b": "gone", "c": "held", "d": "same"}
    assert {revisit.title: revisit.status for revisit in space.refresh(dry_run=True).sources} == expected
    assert (snapshot(space.path / "source"), subjects(space.path)) == before
    assert {revisit.title: revisit.status for revisit in space.refresh().sources} == expected


def test_a_row_from_the_future_is_still_due(site, space):
    url = site.serve("/", article())
    space.fetch(url)
    (row,) = rows(space.path)
    (space.path / "source/index.jsonl").write_text(
        json.dumps(row | {"fetched_at": "2999-01-01T00:00:00Z"}) + "\n"
    )
    with webspace.Space.open(
        shutil.copytree(space.path, space.path.with_name("copy"), ignore=shutil.ignore_patterns(".webspace"))
    ) as copy:
        assert [revisit.status for revisit in copy.refresh(older_than="1d").sources] == ["same"]


@pytest.fixture
def by_older_extractor(site, space, monkeypatch):
    """A source whose last paragraph an earlier extractor dropped, and a citation of it."""
    from webspace.extract import body

    def lossy(raw, *rest):
        return extract(raw.replace(b"<p>A closing note.</p>", b""), *rest)

    extract = body.extract
    url = site.serve("/", article("Mud", "The wall is 4 metres high.", *prose(1), "A closing note."))
    with monkeypatch.context() as older:
        older.setattr("webspace.capture.writing.EXTRACTOR_VERSION", "0")
        older.setattr(body, "extract", lossy)
        space.fetch(url)
    (space.path / "notes.md").write_text(space.cite(url, "The wall is 4 metres high").citation)
    return site.routes["/"][2]


def test_an_upgrade_is_not_news_even_if_the_bytes_differ(site, space, by_older_extractor):
    site.serve("/", by_older_extractor.replace("<body>", "<body data-nonce=7>"))
    refreshed = space.refresh()
    assert [revisit.reason for revisit in refreshed.sources] == ["extractor"]
    assert "only the extractor changed" in str(refreshed) and "1 changed" not in str(refreshed)
    assert space.verify().counts["ok"] == 1
    assert [revisit.status for revisit in space.refresh().sources] == ["same"]


def test_news_that_comes_with_an_upgrade_is_a_version_of_its_own(site, space, by_older_extractor):
    site.serve("/", by_older_extractor.replace("4 metres", "5 metres"))
    assert [(revisit.status, revisit.reason) for revisit in space.refresh().sources] == [("changed", None)]
    assert [row.get("reason") for row in rows(space.path)] == [None, "extractor", None]
    assert [edit.added for edit in space.diff().sources[0].edits] == [["5"]]


def test_a_clone_says_that_it_cannot_tell_an_upgrade_from_news(site, space, by_older_extractor):
    shutil.rmtree(space.path / "logs/raw")
    site.serve("/", by_older_extractor.replace("<body>", "<body data-nonce=7>"))
    assert "older extractor" in space.refresh().sources[0].note


@pytest.mark.parametrize("box", ["", "<form><input type=password></form>"])
def test_an_upgrade_that_drops_clutter_is_not_held_back_in_a_clone(site, space, monkeypatch, box):
    from webspace.extract import body

    extract, cluttered = body.extract, article("Mud", *prose(1)).encode()
    url = site.serve("/", bare("Mud", prose(1)[0], box))
    with monkeypatch.context() as older:
        older.setattr("webspace.capture.writing.EXTRACTOR_VERSION", "0")
        older.setattr(body, "extract", lambda _, *rest: extract(cluttered, *rest))
        space.fetch(url)
    shutil.rmtree(space.path / "logs/raw")
    assert [(r.status, r.reason) for r in space.refresh().sources] == [("changed", "extractor")]


def test_refresh_lists_a_claim_whose_evidence_has_gone(site, space, cli):
    url = site.serve(
        "/", article("Mud", "The sea wall at the marsh stands 4 metres above the creek.", *prose(1, 2))
    )
    space.fetch(url)
    (space.path / "notes.md").write_text(
        f"At the marsh, the sea wall is 4 metres above the creek ([Mud]({url}))."
    )
    site.serve("/", article("Mud", *prose(1, 2)))
    revisit, claim = cli("--json", "refresh", cwd=space.path).records
    assert (revisit["status"], claim["status"], claim["file"], claim["url"]) == (
        "changed",
        "outdated",
        "notes.md",
        url,
    )
    assert "1 claim whose evidence has gone" in str(space.refresh())
