"""Formulas, changes and wide things, on a phone and on paper."""

import pypdfium2
import pytest
from looking import PHONE, fits, is_seen
from playwright.sync_api import expect

DOLLARS = 'If "$1" is "$service", it costs US$5/US$ or $x and y$ too.'
HEADS = ["Country", "Population", "Installers", "Manufacturers", "Subsidies", "Households", "Replacements"]


def tex(formula, display="inline"):
    annotation = f'<annotation encoding="application/x-tex">{formula}</annotation>'
    return f'<math display="{display}"><semantics><mi>x</mi>{annotation}</semantics></math>'


def table(last, columns=7):
    heads, cells = (HEADS * 3)[:columns], ["Norway", *["5,550,203,117"] * (columns - 2), last]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * columns, cells))


def printed_words(page):
    """Those that lie wholly on the sheets of A4."""
    document = pypdfium2.PdfDocument(page.pdf(format="A4"))
    return " ".join(sheet.get_textpage().get_text_bounded() for sheet in document).split()


def test_only_what_was_a_formula_is_set_as_one(reader, visit, capture):
    pictured = '<p>It is <span class="inline-formula"><img src="/e1.gif" alt=""></span> at most.</p>'
    code = "<p>Match a line with <code>^a$|^b$</code> in the shell.</p>"
    source = capture("/a", "Costs", DOLLARS, f"So {tex('a+b')} holds.", pictured, code)
    page = visit(f"{reader.url}sources/{source.id}")
    expect(page.locator("#text p", has_text="service")).to_have_text(DOLLARS)
    expect(page.locator("#text math")).to_have_text(["a+b"])
    expect(page.locator("#text .image")).to_contain_text("A formula")
    for query, words in (("", DOLLARS), ("service", DOLLARS), ("shell", "^a$|^b$")):
        page.goto(f"{reader.url}?q={query}")
        expect(page.locator(".excerpt")).to_contain_text(words)


def test_changes_and_excerpts_have_no_markup(space, reader, visit, capture_markdown):
    text = "# Sand\n\nA [bucket](https://e.com/b) has 10<sup>{0}</sup> grains, or $\\rho^{0}$ in all"
    text += "[<sup>20</sup>](https://e.com/#20).\n\n{1}\n"
    for power, cell in ((7, "11"), (8, "12")):
        source = capture_markdown("/a", text.format(power, table(cell)))
    page = visit(f"{reader.url}changes", **PHONE)
    expect(page.locator("p.diff ins").first).to_have_text("10⁸")
    expect(page.locator("p.diff ins math")).to_be_visible()
    expect(page.locator(".diff th")).to_have_text(HEADS)
    assert is_seen(page.locator("td ins")) and is_seen(page.locator("th").last) and fits(page)
    shown = page.inner_text("main")
    page.goto(f"{reader.url}?q=grains")
    expect(page.locator(".passage-link math")).to_be_visible()
    expect(page.locator(".passage-link")).to_contain_text("in all[20].")
    assert not any(markup in shown + page.inner_text("main") for markup in ("<sup", "\\rho", "]("))
    assert space.cite(source.id, "in all[20].").line


@pytest.mark.parametrize("columns", [7, 12])
def test_a_wide_table_and_the_legend_are_printed_whole(space, reader, visit, capture_markdown, columns):
    url = capture_markdown("/a", f"# Pumps\n\nPumps are common.\n\n{table('98,765,432', columns)}\n").url
    (space.path / "n.md").write_text(f"Pumps are common ([a]({url})).\n\n{table('98,765,432', columns)}\n")
    space.report()
    space.audit(output=space.path / "checked.html")
    report, checked = (visit((space.path / name).as_uri()) for name in ("report.html", "checked.html"))
    report.click("#texts summary")
    for page in (visit(f"{reader.url}notes/n.md"), report, checked):
        words = printed_words(page)
        assert {*HEADS, "98,765,432", "Misquoted"} <= set(words)
        assert words.count("5,550,203,117") == columns - 2


def test_what_scrolls_shows_it_and_the_tags_are_near(reader, visit, capture):
    formula = tex(" + ".join(f"a_{n}" for n in range(10)) * 3, "block")
    links = " ".join(f'<a href="/{n}">link {n}</a> and some words' for n in range(100))
    source = capture("/a", "Wide", f"<p>{formula}</p>", f"<pre><code>{'long_name ' * 30}</code></pre>", links)
    page = visit(f"{reader.url}sources/{source.id}", **PHONE)
    for wide in (page.locator("pre"), page.locator(".formula")):
        assert wide.evaluate("box => box.scrollWidth > box.clientWidth")
        assert "gradient" in wide.evaluate("box => getComputedStyle(box).backgroundImage")
    assert fits(page)
    page = visit(page.url)
    reached = set()
    for _ in range(20):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("document.activeElement.closest('section')?.id"))
    assert {"annotate", "versions"} <= reached
