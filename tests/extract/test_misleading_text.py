"""Text that would read as something that the page does not say."""

import pytest

from webspace.extract.convert import convert


def line(html, head=""):
    return convert(f"{head}<p>{html}</p>", "https://example.org/", engine="full").markdown.strip()


@pytest.mark.parametrize(
    ("sheet", "attribute"),
    [
        ("", 'style="color:red; TEXT-DECORATION: underline line-through"'),
        ("", 'style="text-decoration-line:line-through"'),
        ("", 'class="text-sm line-through"'),
        ("a{color:red} p .was, .old:hover {color:grey;text-decoration:line-through}", 'class="was"'),
    ],
)
def test_struck_text_is_marked(sheet, attribute):
    assert (
        line(f"It costs <span {attribute}>ninety</span> twelve.", f"<style>{sheet}</style>")
        == "It costs ~~ninety~~ twelve."
    )


@pytest.mark.parametrize("sheet", [".a:hover{%s}", "@media print{.a{%s}}", ".b{%s}", ".a >>> ]{%s}"])
def test_a_rule_that_does_not_apply_strikes_nothing(sheet):
    assert (
        line(
            'It costs <span class="a">ninety</span>.',
            f"<style>{sheet % 'text-decoration:line-through'}</style>",
        )
        == "It costs ninety."
    )


@pytest.mark.parametrize(
    "marker",
    [
        '<span class="footnote-ref">12</span>',
        '<span style="vertical-align:super">12</span>',
        '<span class="sup">12</span>',
        '<span class="fn-ref">12</span>',
        '<button class="footnote-button">12</button>',
        '<a href="#n12">12</a>',
    ],
)
def test_a_marker_is_not_read_as_digits(marker):
    assert line(f"We counted 140{marker} nests.") == "We counted 140<sup>12</sup> nests."


def test_digits_in_other_spans_stay_in_their_figure():
    assert line('Order 140<span class="suffix preferred supply">12</span>.') == "Order 14012."


def test_text_raised_by_a_style_sheet_is_not_read_as_digits():
    sheet = "<style>.c9{color:#000;vertical-align:super}</style>"
    assert line('About 10<span class="c9">6</span> cells.', sheet) == "About 10<sup>6</sup> cells."


def test_a_reference_keeps_its_number_after_others_became_footnotes():
    references = "".join(f'<li id="r{n}">Work {n}.</li>' for n in (1, 2, 3))
    text = line(f'Silt builds up<sup><a href="#r1">1</a>–<a href="#r3">3</a></sup>.<ol>{references}</ol>')
    assert "\n2. Work 2.\n" in text


@pytest.mark.parametrize("style", ["", "display:none"])
def test_a_note_inside_a_sentence_moves_to_the_end(style):
    note = f'<span class="footnote"><sup>12</sup><span style="{style}">3 were empty.</span></span>'
    assert line(f"We counted 140{note} nests.") == "We counted 140[^12] nests.\n\n[^12]: 3 were empty."


@pytest.mark.parametrize(
    "note", ["<d-footnote>Or so.</d-footnote>", '<span role="doc-footnote">Or so.</span>']
)
def test_a_short_note_is_set_apart_from_its_sentence(note):
    assert line(f"We counted 140{note} nests.") == "We counted 140 (Or so.) nests."


def test_a_masked_address_is_shown_and_a_broken_mask_is_left():
    link = (
        '<a href="/cdn-cgi/l/email-protection#01604163"><span data-cfemail="{}">[email protected]</span></a>'
    )
    assert line(link.format("01604163")) == "[a@b](mailto:a@b)"
    assert "email protected" in line(link.format("zz"))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x = <del>1</del>2", "x = ~~1~~2"),
        ('x = <span style="text-decoration:line-through">1</span><ins>2</ins>', "x = ~~1~~2"),
        ("<s>if a:\n  <b>go</b>(<del>1</del>)\n</s>stop()<del></del>", "~~if a:~~\n  ~~go(1)~~\nstop()"),
    ],
)
def test_struck_code_is_marked(code, expected):
    assert convert(f"<pre>{code}</pre>").markdown == f"```\n{expected}\n```\n"


def test_cdata_in_xhtml_is_text():
    html = (
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body><script>//<![CDATA[\nx()//]]></script>'
        "<pre><![CDATA[if (a < b && c > d) go(<T>);]]></pre></body></html>"
    )
    assert convert(html).markdown == "```\nif (a < b && c > d) go(<T>);\n```\n"
