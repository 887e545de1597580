"""The reader over HTTP: who may use it, and what each page holds."""

import json
import re
import signal
import subprocess

import httpx
import lxml.html
import pytest
from loopback import article

from spaces import WEBSPACE, git, snapshot
from webspace.store import files


def page_of(answer, status=200):
    assert answer.status_code == status, answer.text
    return lxml.html.fromstring(answer.text)


def texts(page, selector):
    return [" ".join(element.text_content().split()) for element in page.cssselect(selector)]


def titles(reader, **query):
    return texts(page_of(reader.get("", params=query)), ".title > a")


def test_the_command_prints_its_address_and_stops_cleanly(space, cli):
    command = [WEBSPACE, "serve", "--no-open", "--json"]
    with subprocess.Popen(command, cwd=space.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = httpx.URL(json.loads(server.stdout.readline())["url"])
            assert url.host == "127.0.0.1" and "Nothing has been captured" in httpx.get(url, timeout=120).text
            taken = cli("serve", "--no-open", "--json", "--port", url.port, cwd=space.path)
            assert (taken.code, taken.json["error"]["code"]) == (1, "port_unavailable")
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(60), server.stderr.read()) == (0, b"")
    assert cli("serve", "--no-open", "--json").json["error"]["code"] == "no_space"


def test_it_needs_the_token_its_own_host_and_its_own_origin(reader, ferry, space):
    root = reader.url.rsplit("/", 2)[0]
    tag = {"url": f"sources/{ferry.id}/annotate", "data": {"tags": "x"}}
    refused = [
        *(httpx.get(root + path) for path in ("/", "/wrong/", "/é/", f"/sources/{ferry.id}")),
        httpx.get(reader.url[:-2] + "/"),
        reader.get("", headers={"Host": "rebound.example"}),
        *(reader.post(**tag, headers={"Origin": origin}) for origin in ("null", "http://127.0.0.1:1")),
    ]
    assert [answer.status_code for answer in refused] == [403] * 8
    assert not any("ferry" in answer.text for answer in refused) and space.list()[0].tags == []
    assert reader.post(**tag, headers={"Origin": root}).status_code == 303
    policy = reader.get("").headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "http" not in policy


def test_following_every_link_changes_nothing(reader, ferry, space, site):
    before, asked = snapshot(space.path, skip=[".webspace"]), len(site.hits)
    waiting, seen = [reader.url, f"{reader.url}?q=fare"], set()
    while waiting:
        if (address := waiting.pop().partition("#")[0]) not in seen:
            seen.add(address)
            answer = reader.get(address)
            assert answer.status_code == 200, address
            links = re.findall(r'href="(/[^"]*)"', answer.text.replace("&amp;", "&"))
            waiting += [str(answer.url.join(link)) for link in links]
    assert len(seen) > 15
    for path in ("capture", "image", f"sources/{ferry.id}/annotate", f"sources/{ferry.id}/cite"):
        assert reader.get(path, params={"url": ferry.url, "tags": "x"}).status_code == 405
    assert snapshot(space.path, skip=[".webspace"]) == before and len(site.hits) == asked


def test_search_and_filters(reader, ferry, space, capture_markdown, tmp_path):
    bus = capture_markdown("/bus", "# The bus\n\nIts fares are low. 公交车很便宜。\n")
    space.remove(capture_markdown("/tram", "# The tram\n\nNo longer runs.\n").id)
    space.tag(bus.id, ["road"])
    (tmp_path / "mine.txt").write_text("My own fare table.")
    mine = space.add([tmp_path / "mine.txt"])[0].title
    assert titles(reader) == titles(reader, since="2020-01-01") == [mine, "The bus", "The ferry"]
    assert titles(reader, until="2020-01-01") == titles(reader, site="example.com") == []
    assert titles(reader, state="changed") == titles(reader, state="cited") == ["The ferry"]
    assert titles(reader, state="removed") == ["The tram"] and titles(reader, site="own files") == [mine]
    assert titles(reader, q="fare", tag="road") == ["The bus"] and len(titles(reader, q="fare")) == 3
    assert titles(reader, q="fare", state="cited") == ["The ferry"]
    assert texts(page_of(reader.get("?q=fare&tag=road")), ".excerpt mark") == ["fares"]
    assert texts(page_of(reader.get("?q=便宜")), ".excerpt mark") == ["便宜"]
    hit = page_of(reader.get("?q=bicycles")).cssselect(".title > a")[0].get("href")
    assert "Bicycles travel" in texts(page_of(reader.get(reader.base_url.join(hit))), "mark.hit")[0]


def test_the_library_is_paged(reader, space):
    with (space.path / "source/index.jsonl").open("wb") as ledger:
        for n in range(90):
            row = {
                "v": 1,
                "event": "added",
                "id": f"{n:012x}",
                "url": f"https://a.example/{n}",
                "title": f"P{n}",
            }
            ledger.write(files.json_line(row | {"file": f"source/{n}.md", "fetched_at": "2025-01-15"}))
    seen, address = [], reader.url + "?site=a.example"
    while address:
        page = page_of(reader.get(address))
        seen += texts(page, ".title > a")
        address = next((reader.base_url.join(a.get("href")) for a in page.cssselect("[rel=next]")), None)
    assert seen == [f"P{n}" for n in range(90)]


def test_versions_their_marks_and_the_diff_of_any_two(reader, ferry, capture_markdown):
    now, first = (page_of(reader.get(f"sources/{ferry.id}{query}")) for query in ("", "?version=1"))
    assert "14 euros" in texts(now, "#text")[0] and "12 euros" in texts(first, "#text")[0]
    assert texts(now, "mark.outdated") == [] and len(texts(first, "mark.outdated")) == 2
    assert "Bicycles travel free" in texts(now, "mark.quoted")[0]
    assert len(texts(now, ".outline li")) == 30
    capture_markdown("/ferry", "# The ferry\n\nThe fare is 16 euros for an adult passenger.\n")
    for old, new, expected in ((1, 3, ("12", "16")), (2, 1, ("14", "12"))):
        diff = page_of(reader.get(f"sources/{ferry.id}/diff?old={old}&new={new}"))
        assert (texts(diff, ".diff del")[0], texts(diff, ".diff ins")[0]) == expected
    assert len(texts(page_of(reader.get("changes")), ".cards > li")) == 2


def test_a_doubtful_claim_says_which_other_source_has_it(reader, space, capture_markdown):
    wrong = capture_markdown("/a", "# A\n\nGulls circle the pier.\n")
    right = capture_markdown("/b", "# B\n\nThe granite harbour wall was finished in 1850.\n")
    (space.path / "n.md").write_text(f"The granite harbour wall was finished in 1850 ([a]({wrong.url})).")
    badge = page_of(reader.get("notes/n.md")).cssselect("#note a.doubtful")[0]
    (remark,) = page_of(reader.get(reader.base_url.join(badge.get("href")))).cssselect("#elsewhere")
    assert right.url in reader.get(reader.base_url.join(remark.get("data-src"))).text


def test_a_note_shows_only_the_images_of_the_space(reader, space, tmp_path):
    for path in (space.path / "a chart.svg", space.path / ".hidden.svg", tmp_path / "outside.svg"):
        path.write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    (space.path / "link.svg").symlink_to(tmp_path / "outside.svg")
    refused = [".hidden.svg", "..%2Foutside.svg", "link.svg", "absent.png", "drafts/n.md", "%00.png"]
    (space.path / "drafts").mkdir()
    images = (f"![](../{name})" for name in ("a%20chart.svg", *refused))
    (space.path / "drafts/n.md").write_text(" ".join(images))
    (image,) = page_of(reader.get("notes/drafts/n.md")).cssselect("img")
    answer = reader.get(reader.base_url.join(image.get("src")))
    assert answer.text.startswith("<svg") and answer.headers["Content-Security-Policy"].startswith("sandbox")
    assert all(reader.get(f"images/{name}").status_code in (400, 404) for name in refused)


def test_a_sources_hits_stand_together(reader, capture_markdown):
    sections = (f"## Part {n}\n\nGulls nest on cliff {n}. " + f"Filler{n} " * 300 for n in range(3))
    capture_markdown("/long", "# Long\n\n" + "\n\n".join(sections))
    capture_markdown("/short", "# Short\n\nGulls are loud.\n")
    page = page_of(reader.get("?q=gulls"))
    assert sorted(texts(page, ".title > a")) == ["Long", "Short"]
    assert texts(page, "#results summary") == ["2 more passages"]
    assert len({link.get("href") for link in page.cssselect(".passage-link")}) == 4
    assert texts(page, "#count")[0].startswith("Passages 1–4, in 2 sources")


def test_a_hand_edit_is_named_and_not_shown_as_captured(reader, ferry, space):
    path = space.path / ferry.file
    path.write_text(path.read_text().replace("14 euros", "99 euros"))
    page = page_of(reader.get(f"sources/{ferry.id}"))
    assert "14 euros" in texts(page, "#text")[0] and "edited by hand" in texts(page, ".notice")[0]
    assert texts(page_of(reader.get(f"sources/{ferry.id}/diff")), ".diff ins") == ["99"]


def test_a_document_links_to_its_original(reader, space, pdf_of, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(pdf := pdf_of("The first page is here.", "The second page is here."))
    (tmp_path / "page.html").write_text(article("Saved", "<script>alert(1)</script>"))
    paper, saved = space.add([tmp_path / "paper.pdf", tmp_path / "page.html"])
    page = page_of(reader.get(f"sources/{paper.id}"))
    assert texts(page, ".page-break") == ["Page 1", "Page 2"] and "Stored original" in texts(page, ".tools a")
    assert "PDF" in texts(page_of(reader.get("")), ".title .badge")
    original = reader.get(f"sources/{paper.id}/file")
    assert (original.content, original.headers["Content-Type"]) == (pdf, "application/pdf")
    assert "html" not in reader.get(f"sources/{saved.id}/file").headers["Content-Type"]


def test_saving_tags_keeps_what_others_changed_meanwhile(reader, ferry, space):
    space.tag(ferry.id, ["keep", "drop", "by agent"], note="The agent's note")
    form = {"old_tags": "keep, drop", "tags": "#Keep，新", "old_note": "", "note": ""}
    reader.post(f"sources/{ferry.id}/annotate", data=form)
    assert (space.list()[0].tags, space.list()[0].note) == (["by agent", "keep", "新"], "The agent's note")
    reader.post(f"sources/{ferry.id}/annotate", data={"old_note": "The agent's note", "note": "One\r\nTwo"})
    assert space.list()[0].note == "One\nTwo"


def test_capture(reader, space, site):
    answer = reader.post("capture", data={"url": f" {site.serve('/a', article())} "}, follow_redirects=True)
    assert texts(page_of(answer), "h1, .notice.good") == ["Tide tables", "Captured."]
    assert git(space.path, "status", "--porcelain") == ""
    failed = page_of(reader.post("capture", data={"url": f"{site.base}/missing"}), 400)
    assert "404" in texts(failed, "[role=alert]")[0]
    assert failed.cssselect("[name=url]")[0].get("value") == f"{site.base}/missing"


def test_bad_requests_get_a_page_that_says_why(reader, ferry, space, tmp_path):
    (tmp_path / "outside.md").write_text("Private")
    (space.path / "link.md").symlink_to(tmp_path / "outside.md")
    missing = [
        "nowhere",
        "sources/ffffffffffff",
        f"sources/{ferry.id}?version=9",
        "evidence/notes.md?claim=x",
    ]
    missing += ["notes/..%2Foutside.md", "notes/link.md", "notes/webspace.toml", "notes/%00"]
    for path in missing:
        assert texts(page_of(reader.get(path), 404), "[role=alert]"), path
    for query in ("?offset=-1", "?since=soon", "?state=odd", "?q=%22", f"sources/{ferry.id}?q=fare&at=x"):
        page_of(reader.get(query), 400)


@pytest.mark.parametrize("to", ["../outside.md", "AGENTS.md", "source/x.md", ".git/config"])
def test_a_citation_goes_only_into_a_note(reader, ferry, space, to):
    before = snapshot(space.path.parent, skip=["space/.webspace", "space/logs", "home"])
    answer = reader.post(f"sources/{ferry.id}/cite", data={"quote": "Bicycles travel", "to": to})
    assert answer.status_code == 400
    assert snapshot(space.path.parent, skip=["space/.webspace", "space/logs", "home"]) == before
