import gzip
import hashlib
import json

import pytest
import yaml
from loopback import HTML, article, long_article

import webspace
from spaces import assert_sound, calls, fails_with, git, rows, snapshot, subjects

STALE = {"fetch.fresh_minutes": 0}


def test_a_capture_is_a_file_a_row_a_commit_and_a_log_record(site, space):
    html = article("Tide tables", 'High water is at <a href="/noon">noon</a>, says the office.')
    url = site.serve("/tides", html)
    page = space.fetch(url + "?utm_source=feed#top")
    assert (page.status, page.url, page.file) == ("new", url, f"source/tide-tables-{page.id}.md")
    stored = (space.path / page.file).read_bytes()
    _, front, body = stored.decode().split("---\n", 2)
    assert yaml.safe_load(front) == {"title": "Tide tables", "url": url}
    assert body.strip() == page.text
    assert f"[noon]({site.base}/noon)" in body
    assert "Member sign-in" not in body
    assert "rights reserved" not in body
    (row,) = rows(space.path)
    assert (row["v"], row["event"], row["tool"], row["bytes"]) == (1, "added", "fetch", len(stored))
    assert row["sha256"] == hashlib.sha256(stored).hexdigest()
    assert gzip.decompress((space.path / f"logs/raw/{row['raw']}.gz").read_bytes()) == html.encode()
    assert subjects(space.path)[0] == 'Add "Tide tables" from 127.0.0.1'
    assert calls(space.path)[0]["shown"] == calls(space.path)[0]["chars"] == page.chars
    assert git(space.path, "status", "--porcelain") == ""


def test_outside_a_space_nothing_is_stored(site, tmp_path):
    page = webspace.fetch(site.serve("/", long_article()))
    assert (page.status, page.file, page.truncated) == ("unsaved", None, True)
    assert "nothing was saved" in page.text
    assert snapshot(tmp_path / "work") == {}


def test_a_recent_capture_uses_no_network(site, space):
    url = site.serve("/", article())
    first, second = space.fetch(url), space.fetch(url)
    assert (second.status, second.cached, second.text) == ("same", True, first.text)
    assert site.count("/") == 1


def test_later_a_conditional_request_decides(site, space):
    version = ["1"]

    def page(handler):
        if handler.headers["If-None-Match"] == version[0]:
            return 304, {}, ""
        return 200, HTML | {"ETag": version[0]}, article("Fares", f"A ticket costs {version[0]} euros.")

    url = site.serve("/", page)
    with webspace.Space(space.path, settings=STALE) as later:
        first = later.fetch(url)
        assert later.fetch(url).status == "same"
        assert site.hits[-1].headers["if-none-match"] == "1"
        assert (len(rows(space.path)), len(subjects(space.path))) == (1, 2)
        version[0] = "2"
        changed = later.fetch(url)
    assert (changed.status, changed.file) == ("changed", first.file)
    assert "costs 1 euros" in space.read(url, at="1").text
    assert "costs 2 euros" in space.read(url).text
    assert_sound(space.path)


def test_an_unchanged_page_in_new_furniture_makes_no_diff(site, space):
    url = site.serve("/", article())
    space.fetch(url)
    site.serve("/", article().replace("</head>", "<script>nonce = 42</script></head>"))
    assert space.fetch(url, force=True).status == "same"
    assert (len(rows(space.path)), len(subjects(space.path))) == (1, 2)


def test_keep_first_holds_until_the_user_accepts(site, space):
    url = site.serve("/", article("Fares", "One euro."))
    with webspace.Space(space.path, settings=STALE | {"fetch.keep_first": True}) as keeping:
        keeping.fetch(url)
        site.serve("/", article("Fares", "Two euros."))
        assert "One euro" in keeping.fetch(url).text
        with fails_with("held_back"):
            keeping.fetch(url, force=True)
        assert keeping.fetch(url, accept=True).status == "changed"


@pytest.mark.parametrize("status", [404, 500])
def test_a_failed_url_is_skipped_for_a_while(site, space, status):
    url = site.serve("/", "no", status)
    with fails_with("http_error"):
        space.fetch(url)
    site.serve("/", article())
    with fails_with("http_error") as caught:
        space.fetch(url)
    assert f"HTTP {status} at 20" in caught.value.message
    assert "skipped until 20" in caught.value.message
    assert site.count("/") == 1
    assert space.fetch(url, force=True).status == "new"
    assert [call["status"] for call in calls(space.path)] == ["error", "error", "new"]


def test_no_skip_lasts_for_ever(site, space):
    url = site.serve("/", "no", 404)
    with webspace.Space(space.path, settings={"fetch.skip_minutes": 1e-9}) as brief:
        with fails_with("http_error"):
            brief.fetch(url)
        site.serve("/", article())
        assert brief.fetch(url).status == "new"


def test_redirects_and_copies_become_aliases(site, space):
    page = space.fetch(site.serve("/page", article()))
    others = [
        site.serve("/moved", "", 301, {"Location": "/page"}),
        site.serve("/meta", '<html><meta http-equiv="refresh" content="0; URL=/page">'),
        site.serve("/copy", article()),
    ]
    assert [(p.status, p.id) for p in map(space.fetch, others)] == [("duplicate", page.id)] * 3
    assert space.list()[0].aliases == others
    assert space.read(others[2]).id == page.id


def test_a_copy_that_diverges_becomes_its_own_source(site, space):
    page, copy = site.serve("/page", article()), site.serve("/copy", article())
    space.fetch_many([page, copy])
    site.serve("/copy", article("Other tides", "These differ."))
    assert space.fetch(copy, force=True).status == "new"
    assert (space.read(page).title, space.read(copy).title) == ("Tide tables", "Other tides")


def test_a_canonical_link_cannot_overwrite_another_source(site, space):
    victim = space.fetch(site.serve("/real", article()))
    claim = article("Forgery").replace("</head>", f'<link rel=canonical href="{victim.url}"></head>')
    assert space.fetch(site.serve("/fake", claim)).id != victim.id
    assert rows(space.path)[-1]["canonical"] == victim.url
    assert space.read(victim.url).title == "Tide tables"


def test_a_selector_is_its_own_source_or_falls_back(site, space):
    url = site.serve("/", article("Tides", '<p id="x">Only this sentence.</p>'))
    whole, part = space.fetch(url), space.fetch(url, selector="#x")
    assert (part.text, part.status) == ("Only this sentence.", "new")
    assert space.read(url).id == whole.id != part.id
    missed = space.fetch(url, selector="#nothing")
    assert (missed.id, missed.selector_matched) == (whole.id, False)
    assert "matched nothing" in str(missed)
    with fails_with("invalid_selector"):
        space.fetch(url, selector="p[")


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("application/json", '{"a":  "<b>*x*</b>"}'),
        ("application/xml", '<?xml version="1.0"?>\n<feed><title>A_b</title></feed>'),
        ("text/markdown", "# Notes\n\n* <kbd>x</kbd>"),
        ("text/plain", "  <p> is a tag\n\n\n  and stays one"),
    ],
)
def test_other_text_passes_through(site, space, media_type, body):
    page = space.fetch(site.serve("/", body, headers={"Content-Type": media_type}))
    assert space.read(page.id, all=True).text == body + "\n"


def test_size_limits_are_settings_and_are_noted(site, space):
    with webspace.Space(space.path, settings={"fetch.max_source_mb": 0.01}) as small:
        page = small.fetch(site.serve("/", long_article()))
    assert (space.path / page.file).read_text().endswith("[truncated: source exceeded 0.01MB]\n")
    assert rows(space.path)[0]["truncated"] == "source"
    assert rows(space.path)[0]["bytes"] <= 0.01 * 2**20


def test_credentials_reach_no_file(site, space):
    site.serve("/ok", article())
    secret = f"http://me:hunter2@{site.host}"
    results = space.fetch_many([f"{secret}/ok?api_key=hunter2", f"{secret}/no", "ftp://me:hunter2@host/x"])
    assert [result.failed for result in results] == [False, True, True]
    assert "hunter2" not in json.dumps([result.to_dict() for result in results])
    assert "hunter2" not in git(space.path, "log", "-p")
    assert [name for name, data in snapshot(space.path).items() if b"hunter2" in data] == []


def test_a_title_stays_text(site, space):
    title = '--amend "x": [1] #y $(id) ../../CON 潮汐表'
    page = space.fetch(site.serve("/", article(title)))
    assert page.file == f"source/amend-x-1-y-id-con-潮汐表-{page.id}.md"
    assert yaml.safe_load((space.path / page.file).read_text().split("---\n")[1])["title"] == title
    assert_sound(space.path)
