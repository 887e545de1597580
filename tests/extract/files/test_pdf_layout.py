"""Reading order, tables and headings."""

import random

import pytest
from pdf_files import rule, text, write_pdf

from webspace.extract.files import read_file

LEFT = [
    "The marsh at the mouth of the river has been",
    "sinking for sixty years, and all of the gauges",
    "along its edge now record a tide that reaches",
    "the old sea wall twice a month in the winter.",
]
RIGHT = [
    "Plots behind the brushwood fences gained up",
    "to eleven millimetres in a year, while the open",
    "plots gained four, a gap that held through both",
    "the calm summer and all of the winter storms.",
]
ROWS = [
    ["Plot", "Gain", "Soil"],
    ["North creek", "11.5", "silt"],
    ["South", "4.0", "sand"],
    ["East", "7.2", "clay"],
]
TABLE = "| Plot | Gain | Soil |\n| --- | --- | --- |\n" + "\n".join(
    f"| {' | '.join(row)} |" for row in ROWS[1:]
)


@pytest.fixture
def blocks(tmp_path):
    return lambda *pages, **more: (
        read_file(write_pdf(tmp_path / "a.pdf", *pages, **more)).markdown.strip().split("\n\n")[1:]
    )


def cells(rows, top=600):
    return "".join(
        text(cell, left=80 + 100 * x, top=top - 20 * y)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )


@pytest.mark.parametrize("seed", ["columns", "rows", "backwards", 1, 2, 3])
def test_columns_are_read_in_order_however_they_were_drawn(blocks, seed):
    lines = [
        text(line, left=left, top=680 - 12 * n)
        for left, column in ((72, LEFT), (310, RIGHT))
        for n, line in enumerate(column)
    ]
    drawn = {
        "columns": lines,
        "rows": [lines[n // 2 + 4 * (n % 2)] for n in range(8)],
        "backwards": lines[::-1],
    }
    page = "".join(drawn.get(seed) or random.Random(seed).sample(lines, 8))
    title = text("A title that runs right across the two columns", size=18, top=720)
    assert blocks(page + title)[1:] == [" ".join(LEFT), " ".join(RIGHT)]


def test_a_footnote_does_not_cut_a_sentence_that_goes_on_in_the_next_column(blocks):
    left = [*LEFT[:3], "the old sea wall twice a month, and it is found"]
    right = ["that plots behind brushwood fences gained up", *RIGHT[1:]]
    page = text(*left) + text("1 Measured at the sluice.", size=8, top=640) + text(*right, left=310)
    assert blocks(page) == [" ".join(left + right), "1 Measured at the sluice."]


def test_a_manuscripts_line_numbers_stay_out_of_its_sentences(blocks):
    page = "".join(
        text(str(n + 40), left=40, top=700 - 12 * n) + text(LEFT[1], top=700 - 12 * n) for n in range(20)
    )
    assert blocks(page) == [" ".join([LEFT[1]] * 20)]


def test_a_line_that_sticks_out_of_its_column_does_not_mix_the_columns(blocks):
    left = [LEFT[0], "sinking for sixty years, and all of the tide-gauge-houses", *LEFT[2:]]
    assert blocks(text(*left) + text(*RIGHT, left=310))[-1].endswith(" ".join(RIGHT))


def test_a_drop_cap_joins_its_word(blocks):
    page = text("T", size=34, top=676) + text(
        "HE rapid expansion of the fences along the creek",
        "has changed the way in which the silt settles on",
        "the marsh in winter.",
        left=95,
    )
    assert blocks(page)[0].startswith("THE rapid expansion of the fences along the creek has changed")


def test_a_tall_symbol_leaves_the_spaces_of_its_line(blocks):
    page = "BT /F 10 Tf 72 700 Td (the sum ) Tj /F 24 Tf -4 Ts ([) Tj /F 10 Tf 0 Ts (of all the plots) Tj ET"
    assert blocks(page) == ["the sum \\[of all the plots"]


def test_accents_that_are_drawn_apart_stay_on_their_letters(blocks):
    page = (
        "BT /F 10 Tf 72 700 Td [(Schr) -111 (\xa8) 444 (odinger and Poincar) -111 (\xb4) 444 (e, ~ 5)] TJ ET"
    )
    assert blocks(page) == ["Schrödinger and Poincaré, \\~ 5"]


def test_text_that_is_cropped_away_is_left_out(blocks):
    assert blocks(text("Seen") + text("Unseen", left=400), page="/CropBox[0 0 300 792]") == ["Seen"]


def test_a_page_on_its_side(blocks):
    assert blocks(f"0 1 -1 0 792 0 cm {text(*LEFT)}", page="/Rotate 90") == [" ".join(LEFT)]


ACROSS = [rule(72, y, 372, y) for y in range(614, 533, -20)]
DOWN = [rule(x, 614, x, 534) for x in range(72, 373, 100)]


@pytest.mark.parametrize(
    "rules",
    [ACROSS + DOWN, ACROSS, [ACROSS[0], ACROSS[1], ACROSS[-1]], []],
    ids=["grid", "rows", "three", "none"],
)
def test_a_table(blocks, rules):
    assert blocks(text(*LEFT) + cells(ROWS) + "".join(rules) + text(*RIGHT, top=500)) == [
        " ".join(LEFT),
        TABLE,
        " ".join(RIGHT),
    ]


def test_a_wrapped_cell_is_one_cell_and_a_spanning_one_is_repeated(blocks):
    rules = [*ACROSS[:2], rule(172, 574, 372, 574), *ACROSS[3:], *DOWN]
    page = cells([ROWS[0], ROWS[1], ["", "4.0"], ROWS[3]]) + text(
        "fine and", "wet sand", size=7, left=280, top=566
    )
    assert "\n| North creek | 4.0 | fine and wet sand |\n" in blocks(page + "".join(rules))[0]


def test_a_chart_and_a_contents_page_are_not_tables(blocks):
    bars = "".join(f"{100 + 60 * n} 534 20 {height} re f " for n, height in enumerate([15, 47, 33, 71]))
    chart = cells([["80", "", "71"], ["60", "47"], ["40", "", "33"], ["20", "15"]]) + "".join(ACROSS) + bars
    contents = cells([["Methods", "", "3"], ["Results", "", "7"], ["Discussion", "", "12"]])
    assert not any("|" in block or "#" in block for block in blocks(chart, contents))


def test_headings_by_size_weight_and_number(blocks):
    page = text("Silt on the marsh", size=18, top=740) + text("1 Methods", font="B", top=716) + text(*LEFT)
    page += (
        text("1.1 Tiles", font="B", top=636)
        + text(*RIGHT, top=620)
        + text("Figure 1. A tile", font="B", top=550)
    )
    assert [block for block in blocks(page) if "#" in block] == [
        "# Silt on the marsh",
        "## 1 Methods",
        "### 1.1 Tiles",
    ]


def test_bookmarks_make_the_outline(blocks):
    contents = text("Methods . . . . . . . . . . . . 2", "Tiles . . . . . . . . . . . . . . 2", size=14)
    body = (
        text("1 Methods", top=716)
        + text(*LEFT)
        + text("Not a heading", size=14, top=620)
        + text(*RIGHT, top=590)
    )
    outline = [
        "<</First 9 0 R/Last 9 0 R>>",
        "<</Title(Methods)/Parent 8 0 R/Dest[6 0 R/Fit]/First 10 0 R/Last 10 0 R>>",
        "<</Title(Tiles)/Parent 9 0 R/Dest[6 0 R/XYZ 0 605 0]>>",
    ]
    found = blocks(contents, body, catalog="/Outlines 8 0 R", more=outline)
    assert [block for block in found if "#" in block] == ["## 1 Methods", "### Tiles"]
    assert found[-2:] == ["### Tiles", " ".join(RIGHT)]


def test_filled_fields_stand_beside_their_labels(blocks):
    fields = [
        "<</Subtype/Widget/FT/Tx/T(name)/V(Ada Lind)/Rect[130 696 300 712]>>",
        "<</Subtype/Widget/FT/Btn/T(agree)/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>/Rect[56 658 68 670]>>",
        "<</Subtype/Widget/FT/Tx/T(remarks)/V(None so far.)/Rect[72 560 300 610]>>",
    ]
    page, listed = (
        text("Surveyor:") + text("I agree", top=660) + text("Remarks", top=620),
        "[6 0 R 7 0 R 8 0 R]",
    )
    found = blocks(page, page=f"/Annots{listed}", catalog=f"/AcroForm<</Fields{listed}>>", more=fields)
    assert found == ["Surveyor: Ada Lind", "☒ I agree", "Remarks", "None so far."]


def test_no_word_is_lost_wherever_it_stands(blocks):
    rng = random.Random(3)
    for _ in range(40):
        words = [f"w{number}x" for number in range(60)]
        places = rng.sample([(x, y) for x in range(50, 500, 50) for y in range(400, 750, 14)], 60)
        page = "".join(
            text(word, size=rng.choice([7, 10, 10, 16]), left=x, top=y)
            for word, (x, y) in zip(words, places, strict=True)
        )
        page += "".join(rng.sample(ACROSS + DOWN, rng.randrange(10)))
        found = " ".join(blocks(page))
        assert [word for word in words if word not in found] == []


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("https://doi.org/10.1111/j.1468-0084.", "1987.x", "https://doi.org/10.1111/j.1468-0084.1987.x"),
        ("https://example.org/data/tide-", "gauges", "https://example.org/data/tide-gauges"),
        ("https:", "//example.org", "https://example.org"),
        ("https://example.org/", "data/tides", "https://example.org/data/tides"),
        ("https://example.org/", "and", "https://example.org/ and"),
        ("https://example.org.", "J.R. Lind", "https://example.org. J.R. Lind"),
        ("the gauges at the marsh/", "river edge", "the gauges at the marsh/river edge"),
        ("the gauges with short-", "and long-term", "the gauges with short- and long-term"),
        ("the gauges of a thous-", "and years", "the gauges of a thousand years"),
    ],
)
def test_what_a_line_end_cuts_is_joined_as_it_was_written(blocks, end, start, joined):
    page = text(f"The records are all kept by {end}", f"{start} for the public.")
    assert blocks(page) == [f"The records are all kept by {joined} for the public."]


def test_a_raised_o_before_celsius_is_a_degree_sign(blocks):
    page = "BT /F 10 Tf 72 700 Td (Keep it at 37) Tj /F 6 Tf 4 Ts (o) Tj /F 10 Tf 0 Ts (C overnight.) Tj ET"
    assert blocks(page) == ["Keep it at 37°C overnight."]


def test_an_accent_that_comes_at_the_end_of_the_line_goes_back_to_its_letter(blocks):
    page = text("Institut fur Biometrie und Epidemiologie") + text("\\250", left=109.5)
    assert blocks(page) == ["Institut für Biometrie und Epidemiologie"]


def test_the_abstract_follows_authors_who_stand_side_by_side(blocks):
    authors = text("Ada Lind", "Leiden", left=180) + text("Bo Chen", "Beijing", left=380)
    page = (
        authors + text("Abstract", left=285, top=650) + text(*[f"{LEFT[0]} {LEFT[1]}"] * 3, left=110, top=630)
    )
    assert " ".join(blocks(page)).startswith("Ada Lind Leiden Bo Chen Beijing Abstract The marsh")


def test_a_sideways_label_stays_with_its_figure_and_a_stamp_comes_last(blocks):
    label = "BT /F 8 Tf 0 1 -1 0 100 600 Tm (Gain in mm) Tj ET "
    stamp = "BT /F 8 Tf 0 1 -1 0 30 500 Tm (Downloaded on Monday) Tj ET "
    page = text(*LEFT) + text("Figure 1. Gains", top=570) + text(*RIGHT, top=530) + label + stamp
    assert blocks(page) == [
        " ".join(LEFT),
        "Gain in mm",
        "Figure 1. Gains",
        " ".join(RIGHT),
        "Downloaded on Monday",
    ]


def test_two_columns_in_a_frame_with_a_rule_between_are_prose(blocks):
    rules = [rule(66, y, 526, y) for y in (714, 654)] + [rule(x, 654, x, 714) for x in (66, 296, 526)]
    page = "".join(rules) + text(*LEFT) + text(*RIGHT, left=302)
    assert blocks(page) == [" ".join(LEFT), " ".join(RIGHT)]
