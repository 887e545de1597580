import html
from contextlib import contextmanager

from loopback import long_article
from playwright.sync_api import sync_playwright
from programs import need

from spaces import fails_with
from webspace.store import files


@contextmanager
def opened(path, **options):
    """The report in Chromium. It may ask for nothing but itself, and raise no error."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=need("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page, requests, complaints = browser.new_page(**options), [], []
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.goto(path.as_uri())
        yield page
        assert (requests, complaints) == ([path.as_uri()], [])


def test_what_it_shows_and_that_page_text_is_inert(space, site, capture):
    markup = f'</script></style>"><img src={site.base}/leak onerror=alert(1)>{{{{7*7}}}}'
    page = capture("/a", html.escape(markup), "The fare is 12 euros.")
    quote = space.cite(page.id, "The fare is 12 euros.")
    (space.path / "notes.md").write_text(
        f'{quote}\n\n"{html.escape(markup[:17])} x" [a](https://e.com/"onfocus=x)'
    )
    capture("/a", html.escape(markup), "The fare is 14 euros.", html.escape(markup), "x" * 500)
    space.tag(page.id, [markup, "two words"], note=markup)
    long = space.fetch(site.serve("/long", long_article("Café life")), max_chars=3000)
    space.read(long.id, offset=1500, max_chars=3000)
    space.fetch_many([site.serve("/unseen", long_article("Unseen", 2))], brief=True)
    second_end = space.read(long.id, offset=1500, max_chars=3000).next_offset
    assert space.report().to_dict().items() >= {"sources": 3, "changes": 1, "citations": 2}.items()
    with opened(
        space.path / "report.html", viewport={"width": 340, "height": 700}, color_scheme="dark"
    ) as report:
        assert (
            report.locator("img, [onerror], [onfocus]").count() == 0 and report.locator("script").count() == 1
        )
        assert markup in report.inner_text("#sources") and "{{7*7}}" in report.inner_text("#changes")
        assert report.locator("#citations .badge").all_inner_texts() == ["Source not captured", "Outdated"]
        for section in ("#citations", "#changes"):
            assert [report.locator(f"{section} li {tag}").first.inner_text() for tag in ("del", "ins")] == [
                "12",
                "14",
            ]
        shown = ["0% shown", f"{round(100 * second_end / long.chars)}% shown", "100% shown"]
        assert [text.strip() for text in report.locator(".shown").all_inner_texts()] == shown
        assert report.locator("#timeline li").count() == 4
        assert report.evaluate("document.documentElement.scrollWidth") == 340
        assert report.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
        visible = report.locator("#sources li:visible")
        report.fill("#sources input", "CAFE")
        assert visible.count() == 1 and "Café life" in visible.inner_text()
        report.fill("#sources input", "")
        report.select_option("#sources [name=tags]", label="two words")
        assert visible.count() == 1 and page.id in visible.inner_text()
        report.select_option("#sources [name=state]", "unseen")
        assert visible.count() == 0 and "Nothing matches" in report.inner_text("#sources .pager")
    assert site.count("/leak") == 0


def test_five_thousand_sources(space):
    with (space.path / "source/index.jsonl").open("wb") as ledger:
        for n in range(5000):
            url = f"https://site{n % 50}.example/{n}" if n else "javascript:alert(1)"
            row = {"v": 1, "event": "added", "id": f"{n:012x}", "url": url, "title": f"Page no{n}x"}
            ledger.write(
                files.json_line(row | {"file": f"source/{n}.md", "fetched_at": f"2025-{n % 12 + 1:02}-15"})
            )
    assert space.report().sources == 5000
    with opened(space.path / "report.html") as report:
        assert report.locator("a[href^=javascript]").count() == 0
        assert "25 of 5,000" in report.inner_text("#sources .pager")
        report.select_option("#sources [name=site]", "site7.example")
        report.click("#sources button")
        assert "75 of 100" in report.inner_text("#sources .pager")
        report.fill("#sources input", "no4957x")
        assert "No record here" in report.locator("#sources li.on").inner_text()


def test_an_empty_space_and_a_file_in_the_way(space, cli):
    (space.path / "report.html").write_text("My own page")
    with fails_with("invalid_argument"):
        space.report()
    assert (space.path / "report.html").read_text() == "My own page"
    assert cli("report", "-o", "out/r.html", cwd=space.path).code == 0
    assert "nothing was checked" in (space.path / "out/r.html").read_text()
    (space.path / "out/r.html").replace(space.path / "report.html")
    assert space.report().sources == 0
