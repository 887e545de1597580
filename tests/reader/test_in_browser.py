"""The reader in Chromium, by mouse and by keyboard."""

import base64
import html

import pytest
from looking import fits, select
from loopback import article
from playwright.sync_api import expect

PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
PHONE = {"viewport": {"width": 340, "height": 640}, "color_scheme": "dark"}


def test_page_text_is_inert_and_an_image_waits_for_a_click(reader, visit, space, site, capture):
    markup = f'</textarea></title>"><img src={site.base}/leak onerror=alert(1)>{{{{7*7}}}}'
    picture = site.serve("/chart.gif", PIXEL, headers={"Content-Type": "image/gif"})
    wide = (
        "<table><tr>" + "<th>Heading</th>" * 12 + "</tr><tr>" + "<td>12,480,000</td>" * 12 + "</tr></table>"
    )
    code = f"<pre><code>{'long_name ' * 40}</code></pre>"
    parts = [html.escape(markup), f'<p><img src="{picture}" alt="A chart"></p>', wide, code, "x" * 300]
    source = capture("/a", html.escape(markup), *parts)
    space.tag(source.id, [markup], note=markup)
    page = visit(reader.url, **PHONE)
    assert (
        fits(page) and page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
    )
    page.click(".title > a")
    expect(page.locator("#text")).to_contain_text(markup)
    assert page.input_value("textarea[name=note]") == markup and fits(page)
    assert page.locator("img, [onerror]").count() == 0 and site.count("/chart.gif") == 0
    page.click("button.image")
    expect(page.locator("#text img")).to_have_js_property("naturalWidth", 1)
    assert (site.count("/chart.gif"), site.count("/leak")) == (1, 0)


def test_a_selection_is_copied_as_a_citation_or_added_to_a_note(reader, visit, space, capture_markdown):
    source = capture_markdown(
        "/a",
        "# Sand\n\nA bucket[^1] holds **about 10<sup>8</sup> grains**, so $m_0 = \\rho V$ gives 1,250 grams."
        "\n\n| Kind | Size |\n| --- | --- |\n| Fine | 0.2 mm |\n\n沙子的密度比水大。\n\n"
        "Sacks cost ~~$9~~ $7 each.\n\n"
        "Grade II[<sup>40</sup>](https://e.com/#40)<sup>,</sup>[<sup>41</sup>](https://e.com/#41) is dry.\n\n"
        "[^1]: A small one.\n",
    )
    page = visit(reader.url, permissions=["clipboard-read", "clipboard-write"])
    page.click(".title > a")
    expect(page.locator("#text math msub")).to_be_visible()
    for first, last, quote in (
        ("ucket", "gives 1,2", "gives 1,250"),
        ("Fine", "mm", "Fine 0.2"),
        ("Sacks", "each", "7 each"),
        ("Grade", "dry", "is dry"),
        ("密度", "水", "密度比水"),
    ):
        select(page, first, last)
        with page.expect_response("**/cite") as answer:
            page.click("#cite-bar [name=copy]")
        citation = answer.value.json()["citation"]
        assert quote in citation and space.verify(text=citation).counts["ok"] == 1
    expect(page.locator("#toast")).to_have_text("Citation copied.")
    assert page.evaluate("navigator.clipboard.readText()").strip() == citation

    page.evaluate("getSelection().removeAllRanges()")
    page.keyboard.press("j")
    page.keyboard.press("c")
    page.keyboard.type("Heavier than I thought")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#text mark.quoted").first).to_have_text("A bucket")
    assert "Heavier than I thought" in (space.path / "notes.md").read_text()
    assert [(c.status, c.id) for c in space.verify().citations] == [("ok", source.id)]

    page.click("#cite-open")
    page.fill("[name=quote]", "A bucket holds no grains")
    page.click("#cite .primary")
    expect(page.locator("#cite [role=alert]")).to_contain_text("not in source")


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
def test_a_claim_opens_its_source_at_the_evidence(reader, visit, ferry, options):
    page = visit(reader.url, **options)
    page.click("text=Notes")
    page.click("text=notes.md")
    badges = page.locator("#note a.badge")
    labels = [
        "↻ Outdated",
        "✓ Quoted",
        "↻ Outdated",
        "≈ Found",
        "? Doubtful",
        "✕ Misquoted",
        "! Not captured",
    ]
    expect(badges).to_have_text(labels)
    evidence = page.locator("#pane mark.current").first
    page.locator("#note mark.found").first.click()
    expect(evidence).to_contain_text("takes 45 minutes")
    expect(evidence).to_be_in_viewport()
    page.keyboard.press("k")
    expect(page.locator("#pane header")).to_contain_text("removed from the page")
    page.keyboard.press("k")
    # The current version has this quote too, but the first is the one that was cited.
    expect(evidence).to_have_text("Bicycles travel free")
    expect(page.locator("#pane .text")).to_contain_text("12 euros")
    page.reload()
    expect(evidence).to_be_in_viewport()
    assert fits(page)
    page.keyboard.press("Escape")
    expect(page.locator("#pane")).to_be_hidden()
    expect(badges.nth(1)).to_be_focused()


def test_the_filters_and_the_list_agree_after_back(reader, visit, ferry, capture_markdown):
    capture_markdown("/bus", "# The bus\n\nIts fare is low.\n")
    page = visit(reader.url)
    page.keyboard.press("/")
    page.keyboard.type("fare\n")
    expect(page.locator(".excerpt mark")).to_have_count(2)
    page.select_option("[name=state]", "changed")
    expect(page.locator(".title > a")).to_have_text(["The ferry"])
    page.click(".title > a")
    expect(page.locator("mark.hit")).to_be_in_viewport()
    page.go_back()
    expect(page.locator(".title > a")).to_have_text(["The ferry"])
    assert (page.input_value("[name=q]"), page.input_value("[name=state]")) == ("fare", "changed")


def test_stepping_from_problem_to_problem(reader, visit, ferry):
    page = visit(reader.url)
    page.goto(f"{reader.url}notes/notes.md")
    place = page.locator(".steps .place")
    for number in (1, 3, 5, 6, 7, 1):
        page.keyboard.press("n")
        expect(place).to_have_text(f"{number} of 7")
    page.get_by_label("Next claim").click()
    expect(place).to_have_text("2 of 7")
    page.click("main > header a.misquoted")
    expect(page.locator("#pane del")).to_have_text("never")


def test_a_notes_missing_links_are_captured_from_the_note(reader, visit, space, site):
    claim = "The granite harbour wall was finished in 1850"
    links = [site.serve(f"/{name}", article(name, f"{claim}.")) for name in ("One", "Two", "Three")]
    links.append(f"{site.base}/dead")
    (space.path / "n.md").write_text("".join(f"{claim} ([a]({link})).\n\n" for link in links))
    page = visit(reader.url)
    page.goto(f"{reader.url}notes/n.md")
    page.keyboard.press("j")
    page.click("#pane button")
    expect(page.locator("#pane mark.current")).to_contain_text(claim)
    page.click("text=Capture 3 missing links")
    expect(page.locator(".missing [role=alert]")).to_contain_text("1 failed")
    expect(page.locator("#note a.found")).to_have_count(3)
    page.click("#note a.uncaptured")
    expect(page.locator("#elsewhere")).to_contain_text("Another source has the passage")


def test_saving_tags_keeps_the_place_in_the_text(reader, visit, ferry, space):
    page = visit(reader.url, viewport={"width": 1300, "height": 1100})
    page.click(".title > a")
    page.click(".outline >> text=Stop 15")
    for tags in ("boats, fares", "boats"):
        page.fill("[name=tags]", tags)
        page.keyboard.press("Enter")
        expect(page.locator("#annotate [role=status]")).to_have_text("Saved.")
        assert ", ".join(space.list()[0].tags) == tags
    expect(page.locator("#text h2", has_text="Stop 15")).to_be_in_viewport()


def test_a_long_change_is_folded(reader, visit, capture_markdown):
    for count in (1, 200):
        capture_markdown("/a", "# A\n\n" + "".join(f"Clause {n}.\n\n" for n in range(count)))
    page = visit(reader.url)
    page.click("nav >> text=Changes")
    expect(page.locator(".edits.folded")).to_contain_text("Clause 199.")
    page.click("text=Show the whole change")
    expect(page.locator(".edits.folded")).to_have_count(0)
