"""Figures, equations, references, notes and endings stay with their text. The pages are model-written."""

# White space changes what HTML means, so the sample pages are not wrapped.
# ruff: noqa: E501

import pytest

from webspace.extract.convert import convert

HEAD = "<title>Forty plots</title>" + '<link rel="stylesheet" href="/a.css">' * 20
PAPER = '<meta name="citation_title" content="Forty plots">'
NAV = "<nav>" + "".join(f'<a href="/{n}">Section {n}</a> ' for n in range(20)) + "</nav>"


def prose(first, last):
    return "".join(
        f"<p>In week {n} the surveyors lifted the tiles, dried them in the shed by the sluice, and weighed the "
        "silt, which had settled more thickly behind the fences than on the open mud.</p>"
        for n in range(first, last)
    )


def markdown(middle="", after="", head=""):
    html = f"{HEAD}{head}{NAV}<main><h1>Forty plots</h1><div class='text'>{prose(0, 4)}{middle}{prose(4, 8)}</div>{after}</main>"
    return convert(html + "<footer><p>All rights reserved.</p></footer>", "https://example.org/").markdown


def figure(caption):
    return f'<figure><img src="/f.png" alt=""><figcaption>{caption}</figcaption><div><button>Open in viewer</button></div></figure>'


@pytest.mark.parametrize(
    ("head", "caption"),
    [(PAPER, "Silt by plot."), ("", "Figure 2: Silt by plot."), ("", "图2 各样地的淤积量")],
)
def test_a_figure_stays_with_its_caption(head, caption):
    text = markdown(figure(caption), head=head)
    assert f"![](https://example.org/f.png)\n\n{caption}\n" in text
    assert "viewer" not in text


NEWS = '<meta property="article:published_time" content="2024-05-12">'


@pytest.mark.parametrize(
    ("alt", "description"),
    [
        ("", "Ann Lee at the sluice."),
        ("Ann Lee", "Ann Lee at the sluice."),
        ("A gate", "A gate — Ann Lee at the sluice."),
    ],
)
def test_a_short_caption_in_news_describes_its_picture(alt, description):
    text = markdown(figure("Ann Lee at the sluice.").replace('alt=""', f'alt="{alt}"'), head=NEWS)
    assert f"![{description}](https://example.org/f.png)\n\nIn week 4" in text


def test_a_synopsis_above_the_text_stays_with_its_heading():
    synopsis = '<div class="tools"><h2>Synopsis</h2><pre>weigh [ TILE ]\n  [ --dry ]</pre></div>'
    html = f"{HEAD}{NAV}<main><h1>Forty plots</h1>{synopsis}<div class='text'>{prose(0, 80)}</div></main>"
    assert "## Synopsis\n\n```\nweigh [ TILE ]\n  [ --dry ]\n```" in convert(html).markdown


def entry(n):
    return f"C. Placeholder, Tiles as sediment traps, part {n}. Coastal Notes 4 (1998)."


@pytest.mark.parametrize(
    "frame",
    [
        '<section role="doc-bibliography"><div role="list">{}</div></section>',
        '<div class="ref-list">{}</div>',
        "<div><h2>References</h2><div>{}</div></div>",
        "<div><h2>参考文献</h2><div>{}</div></div>",
    ],
)
@pytest.mark.parametrize("head", ["", PAPER])
def test_references_stay_without_their_database_links(frame, head):
    items = "".join(
        f'<div role="listitem"><div>{entry(n)}</div><div><a href="https://doi.org/10.5555/{n}">Crossref</a> '
        f'<a href="https://example.com/{n}">Google Scholar</a></div></div>'
        for n in range(30)
    )
    text = markdown(after=frame.format(items), head=head)
    assert [
        n for n in range(30) if entry(n) not in text or f"(https://doi.org/10.5555/{n})" not in text
    ] == []
    assert "Google Scholar" not in text
    assert "reserved" not in text


def test_references_behind_a_show_all_button_stay():
    items = "".join(f'<div role="listitem" {"hidden" * (n > 3)}>{entry(n)}</div>' for n in range(9))
    assert markdown(after=f'<section role="doc-bibliography">{items}</section>').count("Placeholder") == 9


def test_a_long_essay_keeps_its_ending_and_its_notes():
    ending = "<p>Thanks to all who read drafts of this. Subscribe to the trust's newsletter if you want to follow the plots, and share it.</p>"
    notes = '<div class="footnotes"><p>1. Two tiles were lost to ice in the second winter of the survey.</p></div>'
    text = convert(
        f"{HEAD}{NAV}<main><h1>Forty plots</h1><div>{prose(0, 60)}{ending}</div>{notes}</main>"
    ).markdown
    assert text.count("surveyors lifted") == 60
    assert "read drafts" in text
    assert "lost to ice" in text


@pytest.mark.parametrize(
    ("marker", "is_kept"), [('<a href="#f1n">[1]</a>', True), ("[1]", True), ("", False)]
)
def test_closing_notes_and_thanks_stay_if_the_text_cites_one_note(marker, is_kept):
    notes = (
        '<p><a name="f1n">[1]</a> Mostly.</p><p>[2] See Okafor.</p><p><b>Thanks</b> to Dee for reading.</p>'
    )
    text = convert(
        f"<article><h1>Forty plots</h1>{prose(0, 8)}<p>It held.{marker}</p>{prose(8, 9)}</article>"
        f"<div>{notes}<p>Buy the book.</p></div>"
    ).markdown
    assert [words in text for words in ("Mostly", "See Okafor", "to Dee")] == [is_kept] * 3
    assert "Buy the book" not in text


def test_a_table_of_formulas_with_words_is_still_a_table():
    table = '<table><tr><th>Symbol<th>Meaning<tr><td><math alttext="r"><mi>r</mi></math><td>rate</table>'
    assert "| $r$ | rate |" in markdown(table)


def test_an_entry_is_one_line_with_its_number_and_doi():
    items = "".join(
        f'<div role="listitem"><div>{n}</div><div>{entry(n)}</div><div><a href="https://doi.org/10.5555/{n}">Crossref</a></div></div>'
        for n in range(1, 6)
    )
    text = markdown(after=f'<section role="doc-bibliography">{items}</section>', head=PAPER)
    assert f"\n[2] {entry(2)} [Crossref](https://doi.org/10.5555/2)\n" in text
