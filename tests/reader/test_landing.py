"""A hit or a claim opens on its own words, in Chromium."""

import pytest
from looking import at_both_widths, is_seen, select
from pdf_files import text, write_pdf
from playwright.sync_api import expect

FILLER = "The tide rose and fell as it does on any day. "


@at_both_widths
@pytest.mark.parametrize("kind", ["prose", "code"])
def test_a_hit_opens_on_its_sentence_with_the_words_marked(reader, visit, capture_markdown, options, kind):
    answer = "Print trailing context after matching lines."
    blocks = {
        "prose": f"{FILLER * 150}{answer} {FILLER * 20}",
        "code": "```\n" + "".join(f"--flag{n}  Does thing {n}\n" for n in range(200)) + f"{answer}\n```",
    }
    capture_markdown("/grep", f"# Manual\n\n{blocks[kind]}\n")
    page = visit(f"{reader.url}?q=how to print context after a match", **options)
    page.click(".title > a")
    expect(page.locator("mark.current")).to_have_text(answer)
    expect(page.locator("mark.current .sought")).to_have_text(["Print", "context", "after", "matching"])
    page.wait_for_load_state()
    assert is_seen(page.locator("mark.current .sought").first)


@at_both_widths
def test_a_hit_in_a_wide_table_opens_on_the_column_that_was_asked_for(
    reader, visit, capture_markdown, options
):
    heads = ["Country", *(f"Sold in {2010 + n}" for n in range(12)), "Typical efficiency"]
    rows = [[name, *["1,234,567"] * 12, last] for name, last in (("Malta", "310%"), ("Latvia", "285%"))]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * 14, *rows))
    capture_markdown("/pumps", f"# Pumps\n\n{table}\n")
    page = visit(f"{reader.url}?q=typical efficiency in Latvia", **options)
    page.click(".title > a")
    marked = page.locator("mark.current .sought")
    expect(marked).to_have_text(["Latvia", "285%"])
    page.wait_for_load_state()
    assert all(map(is_seen, [*marked.all(), page.locator("#text th").last]))


def test_keys_step_through_the_hits_and_on_to_the_next_source(reader, visit, capture_markdown):
    parts = (
        f"## Part {n}\n\nPuffins nest on cliff {n}, puffins do.\n\n" + f"Word{n} " * 900 for n in range(2)
    )
    capture_markdown("/a", "# Birds\n\n" + "\n\n".join(parts))
    capture_markdown("/b", f"# Boats\n\n{FILLER * 10}A boat passes the puffins.\n")
    page = visit(f"{reader.url}?q=puffins")
    page.click("text=Birds")
    current, seen = page.locator("mark.current"), []
    for key, place in (("n", 2), ("p", 1)):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.locator("#hits")).to_contain_text(f"Hit {place} of 2")
        assert is_seen(current)
        seen.append(current.inner_text())
    assert sorted(seen) == [f"Puffins nest on cliff {n}, puffins do." for n in range(2)]
    page.keyboard.type("nn")
    expect(current).to_have_text("A boat passes the puffins.")


def test_the_right_words_are_marked_in_a_source_that_was_edited(space, reader, visit, capture_markdown):
    source = capture_markdown("/a", f"# Birds\n\n{FILLER}\n\nPuffins nest here.\n\nGulls are loud.\n")
    path = space.path / source.file
    path.write_text(path.read_text().replace("The tide", "Terns came.\n\nAnd went.\n\nThe tide"))
    for word, sentence, notice in (
        ("puffins", "Puffins nest here.", "as it was captured"),
        ("terns", "Terns came.", "shows the edited file"),
    ):
        page = visit(f"{reader.url}?q={word}")
        page.click(".title > a")
        expect(page.locator("mark.current")).to_have_text(sentence)
        expect(page.locator("main .notice")).to_contain_text(notice)


def test_of_two_like_places_the_one_that_was_cited_is_marked(space, reader, visit, capture_markdown):
    source = capture_markdown("/a", "# Fares\n\nIn May dogs ride free.\n\nIn June dogs ride free as well.\n")
    page = visit(f"{reader.url}sources/{source.id}")
    select(page, "dogs", "free", skip=1)
    page.click("#cite-bar [name=add]")
    page.click("#cite .primary")
    expect(page.locator("#text p:has(mark.quoted)")).to_contain_text("In June")
    assert space.verify().counts["ok"] == 1


@at_both_widths
def test_a_pdf_opens_on_its_printed_page(space, reader, visit, tmp_path, options):
    claim = "The harbour wall is 412 metres long"
    second = text("Boats are moored at the quay.") + text(f"{claim}.", left=153, top=198)
    (paper,) = space.add(
        [write_pdf(tmp_path / "paper.pdf", text("A study of the port and its uses."), second)]
    )
    (space.path / "n.md").write_text(f"{claim} ([paper]({paper.file})).")
    by_claim, by_hit = (visit(reader.url + path, **options) for path in ("notes/n.md", "?q=wall"))
    by_claim.keyboard.press("j")
    by_hit.click(".title > a")
    for page in (by_claim, by_hit):
        expect(page.locator(".printed")).to_contain_text("Page 2 of 2")
        picture, mark = page.locator(".sheet img"), page.locator(".sheet mark")
        expect(picture).to_have_js_property("naturalHeight", 2000)
        sheet, box = picture.bounding_box(), mark.bounding_box()
        place = ((box["x"] - sheet["x"]) / sheet["width"], (box["y"] - sheet["y"]) / sheet["height"])
        assert place == pytest.approx((153 / 612, 1 - 205 / 792), abs=0.015)
        assert is_seen(mark) and is_seen(page.locator(":is(#pane, #text) mark.current").first)
    by_hit.get_by_label("Previous page").click()
    expect(by_hit.locator(".printed")).to_contain_text("Page 1 of 2")
    assert reader.get(f"sources/{paper.id}/page.png?page=3").status_code == 404


def test_back_undoes_one_search_or_filter(space, reader, visit, capture_markdown):
    for name in ("Bus", "Tram", "Ferry"):
        source = capture_markdown(f"/{name}", f"# {name}\n\nThe {name} has {'a fare' * (name != 'Bus')}.\n")
    space.remove(source.id)
    page = visit(reader.url)
    titles = page.locator(".title > a")
    page.keyboard.type("/fare\n")
    expect(titles).to_have_text(["Tram"])
    page.select_option("[name=state]", "removed")
    expect(titles).to_have_text(["Ferry"])
    for shown, query in ((["Tram"], "fare"), (["Tram", "Bus"], "")):
        page.go_back()
        expect(titles).to_have_text(shown)
        assert (page.input_value("[name=q]"), page.input_value("[name=state]")) == (query, "")
    page.goto(f"{reader.url}?q=fare&state=removed")
    titles.click()
    expect(page.locator("mark.current")).to_have_text("The Ferry has a fare.")
