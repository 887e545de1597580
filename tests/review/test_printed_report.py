"""A report that a browser has printed keeps its links behind words, and the audit follows them."""

from webspace.extract.files import read_file

REPORT = """
<body style="width: 26em">
<h1>Cells</h1>
<p>The K2 keeps 90% of its capacity (<a href="{cell}">maker</a>). I like it.</p>
<p>I went there. In the maker's tests the cell <a href="{cell}">keeps 80% of its capacity after 4,000
cycles, which is a lot</a>.</p>
<p>The electrolyte is not flammable.<sup><a href="{cell}">1</a></sup></p>
<p>Write to <a href="mailto:a@example.org">the author</a>.</p>
<table border=1 style="border-collapse: collapse" cellpadding=6>
<tr><th>Plant<th>Cells made<th>Source
<tr><td>Skarvik<td>3,214,567<td><a href="{plant}">annual report</a>
<tr><td>Tromsund<td>12,000<td>none
</table>
"""


def test_links_behind_words_are_citations(space, capture, browser, tmp_path):
    life = "In the maker's tests the K2 cell keeps 80% of its capacity after 4,000 cycles."
    cell = capture("/cell", "K2 cell", life, "The electrolyte is not flammable.").url
    plant = capture("/plant_(north)", "Plant", "The plant in Skarvik has made 3,214,567 cells.").url
    with browser.new_page() as page:
        page.set_content(REPORT.format(cell=cell, plant=plant))
        page.pdf(path=tmp_path / "report.pdf")
    claims = space.audit(tmp_path / "report.pdf").claims
    assert [(claim.text, claim.urls, claim.status) for claim in claims] == [
        ("The K2 keeps 90% of its capacity.", [cell], "doubtful"),
        (
            "In the maker's tests the cell keeps 80% of its capacity after 4,000 cycles, which is a lot.",
            [cell],
            "found",
        ),
        ("The electrolyte is not flammable.", [cell], "found"),
        ("Skarvik | 3,214,567", [plant], "found"),
    ]
    assert "](" not in read_file(tmp_path / "report.pdf").markdown
