import html

import pytest
from loopback import long_article
from playwright.sync_api import expect

from spaces import fails_with, git
from webspace import config
from webspace.review.reporting import html as report_html
from webspace.store import files


def address(space):
    return (space.path / "report.html").as_uri()


def many_sources(space, count):
    with (space.path / "source/index.jsonl").open("wb") as ledger:
        for n in range(count):
            url = f"https://site{n % 50}.example/{n}" if n else "javascript:alert(1)"
            title = {1: "Red kites", 2: "Reduced fares", 3: "东京的天气"}.get(n, f"Page no{n}x")
            row = {"v": 1, "event": "added", "id": f"{n:012x}", "url": url, "title": title}
            ledger.write(
                files.json_line(row | {"file": f"source/{n}.md", "fetched_at": f"2025-{n % 12 + 1:02}-15"})
            )


def test_what_it_shows_and_that_page_text_is_inert(space, site, capture, visit):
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
    report = visit(address(space), viewport={"width": 340, "height": 700}, color_scheme="dark")
    assert report.locator("img, [onerror], [onfocus]").count() == 0 and report.locator("script").count() == 1
    assert markup in report.inner_text("#sources") and "{{7*7}}" in report.inner_text("#changes")
    assert report.locator("#citations li .badge").all_inner_texts() == ["↻ Outdated", "! Not captured"]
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


def test_five_thousand_sources(space, visit):
    many_sources(space, 5000)
    assert space.report().sources == 5000
    report = visit(address(space))
    assert report.locator("a[href^=javascript]").count() == 0
    assert "25 of 5,000" in report.inner_text("#sources .pager")
    report.select_option("#sources [name=site]", "site7.example")
    report.click("#sources button")
    assert "75 of 100" in report.inner_text("#sources .pager")
    report.fill("#sources input", "no4957x")
    assert "No record here" in report.locator("#sources li.on").inner_text()


def test_search_focus_back_and_print(space, visit):
    many_sources(space, 60)
    space.report()
    report = visit(address(space))
    rows = report.locator("#sources li:visible")
    report.press("#sources button", "Enter")
    expect(rows.nth(25)).to_be_focused()
    for _ in range(20):
        report.keyboard.press("Shift+Tab")
        bar = report.locator("nav").bounding_box()
        assert report.locator(":focus").bounding_box()["y"] >= bar["y"] + bar["height"]
    for typed, count in (
        ("Red", 1),
        ("redu", 1),
        ("ites", 0),
        ("captured", 0),
        ("天气", 1),
        ("[", 0),
        ("red k", 1),
    ):
        report.fill("#sources input", typed)
        assert rows.count() == count, typed
    report.goto("about:blank")
    report.go_back()
    expect(report.locator("#sources input")).to_have_value("red k")
    expect(rows).to_have_count(1)
    report.emulate_media(media="print")
    assert "Filtered by “red k”: this is 1 of 60." in report.inner_text("#sources")
    assert report.locator("#timeline li:visible").count() == 60


def test_each_claim_leads_to_its_passage_and_back(space, ferry, visit):
    assert space.report().to_dict().items() >= {"claims": 7, "citations": 4, "texts": 2}.items()
    report = visit(address(space))
    fare, dogs = (report.locator("#citations li", has_text=words) for words in ("It is cheap", "Pets are"))
    assert "now says" in fare.inner_text() and "now says" not in dogs.inner_text()
    assert "removed from the page" in dogs.inner_text()
    assert "#:~:text=The%20fare%20is%2012" in fare.locator("text=live page").get_attribute("href")
    assert report.locator("#citations a[href$='harbour#:~:text=granite']").count() == 1
    fare.get_by_role("link", name="The ferry").click()
    passage = report.locator("mark.current")
    expect(passage).to_have_text("The fare is 12 euros for an adult passenger.")
    expect(passage).to_be_in_viewport()
    assert "pier number 29" in report.inner_text("#texts")
    report.select_option("#citations select", "quoted")
    report.click("mark.current + a")
    expect(fare).to_be_in_viewport()
    dead = "[...document.querySelectorAll('a[href^=\"#\"]')].filter(a => !document.querySelector(a.hash))"
    assert report.evaluate(dead) == []


def test_which_texts_it_holds(space, ferry, capture_markdown, monkeypatch):
    capture_markdown("/other", f"# Other\n\n{'Filler words. ' * 50}\n\nThe uncited ending.\n")

    def written(**options):
        result = space.report(**options)
        page = (space.path / "report.html").read_text()
        return result.texts, "pier number 29" in page, "The uncited ending" in page

    assert (written(), written(texts="all"), written(texts="none")) == (
        (2, True, False),
        (3, True, True),
        (0, False, False),
    )
    monkeypatch.setattr(report_html, "MAX_TEXT_BYTES", 100)
    assert "1 cited source did not fit" in str(space.report())
    assert "There was no room for" in (space.path / "report.html").read_text()
    assert written(texts="all") == (3, True, True)


def test_a_change_is_shown_whole_and_can_be_copied(space, capture_markdown, visit):
    text = "# A\n\nWarranty: {} years.\n\nSee [the terms](https://e.com/{}).\n\n```\nif a:\n{}b()\n```\n\n{}"
    capture_markdown("/a", text.format(10, "old", "", ""))
    capture_markdown("/a", text.format(7, "new", "    ", "".join(f"Clause {n}.\n\n" for n in range(400))))
    space.report()
    report = visit(address(space))
    assert report.locator("#changes li ins").all_inner_texts()[:3] == ["7", "https://e.com/new", "····"]
    assert [time.count(":") for time in report.locator("#changes time").all_inner_texts()] == [2, 2]
    copied = report.locator(".diff").first.evaluate(
        "p => (getSelection().selectAllChildren(p), `${getSelection()}`)"
    )
    assert copied.strip() == "Warranty: [-10-]{+7+} years."
    edits = report.locator(".edits")
    assert (
        edits.evaluate("box => box.scrollHeight > box.clientHeight") and "Clause 399." in edits.inner_text()
    )
    report.click("text=Show the whole change")
    assert edits.evaluate("box => box.scrollHeight === box.clientHeight")


def test_the_dashboard_keeps_figures_whole_and_bars_level(tmp_path, visit):
    page = (config.bundled_templates() / "pages/dashboard.html").read_text()
    page = (
        page.replace("[0,000]", "12,480,000,000").replace("[20]", "12,480,000").replace("[Y2]", "First half")
    )
    (tmp_path / "d.html").write_text(page)
    dashboard = visit((tmp_path / "d.html").as_uri(), viewport={"width": 360, "height": 700})
    lines = (
        "b => { const text = new Range(); text.selectNodeContents(b); return text.getClientRects().length }"
    )
    assert [figure.evaluate(lines) for figure in dashboard.locator("b", has_text="12,480").all()] == [1, 1, 1]
    assert (
        len(
            {
                round(bar.evaluate("i => i.getBoundingClientRect().bottom"))
                for bar in dashboard.locator(".columns i").all()
            }
        )
        == 1
    )
    assert dashboard.evaluate("document.documentElement.scrollWidth") == 360


def test_git_ignores_it_or_the_user_is_told(space):
    assert ".gitignore" not in str(space.report()) and git(space.path, "status", "--porcelain") == ""
    (space.path / ".gitignore").write_text("/logs/\n")
    assert "add /report.html to the space's .gitignore" in str(space.report())


def test_an_empty_space_and_a_file_in_the_way(space, cli):
    (space.path / "report.html").write_text("My own page")
    with fails_with("invalid_argument"):
        space.report()
    assert (space.path / "report.html").read_text() == "My own page"
    assert cli("report", "-o", "out/r.html", cwd=space.path).code == 0
    assert "nothing was checked" in (space.path / "out/r.html").read_text()
    (space.path / "out/r.html").replace(space.path / "report.html")
    assert space.report().sources == 0


def test_a_report_whose_writing_was_cut_short_can_be_written_again(space, capture_markdown):
    capture_markdown("/a", "# Fares\n\nThe fare is 12 euros.\n")
    space.report()
    first = (space.path / "report.html").read_bytes()
    capture_markdown("/b", "# Tides\n\nThe tide is high.\n")
    space.report()
    # As a kill leaves it, after the new report was recorded and before it took the old one's place.
    (space.path / "report.html").write_bytes(first)
    space.report()
    assert "Tides" in (space.path / "report.html").read_text()


@pytest.mark.parametrize("command", [["report", "--format", "markdown"], ["report"], ["export"]])
def test_output_replaces_only_what_webspace_wrote(space, cli, capture_markdown, command):
    def write(name):
        return cli(*command, "-o", name, cwd=space.path)

    capture_markdown("/a", "# Fares\n\nThe fare is 12 euros.\n")
    (space.path / "draft.md").write_text("My own words.\n")
    assert write("draft.md").code == 2 and (space.path / "draft.md").read_text() == "My own words.\n"
    assert write("out").code == 0
    capture_markdown("/b", "# Tides\n\nThe tide is high.\n")
    assert write("out").code == 0
    edited = (space.path / "out").read_text() + "A line of mine.\n"
    (space.path / "out").write_text(edited)
    assert write("out").code == 2 and (space.path / "out").read_text() == edited
