"""Broken and extreme markup loses no text. Time and memory are in benchmarks/big_pages.py."""

import pytest
from hypothesis import given, settings, strategies as st

from webspace.extract.convert import convert

FIRST = "The river rose in the night, and by morning the lower meadow was under water again."
LAST = "By the weekend it had gone down, and the cattle were back on the grass."
HEAD = '<link rel="stylesheet" href="/a.css">' * 20


@pytest.mark.parametrize("engine", ["auto", "readability", "full"])
@pytest.mark.parametrize("head", ["", HEAD], ids=["plain", "site"])
@pytest.mark.parametrize("opening", ["<div>" * 10_000, "<span>" * 10_000, "<font size=2>" * 400], ids=len)
def test_depth_loses_nothing(opening, head, engine):
    markdown = convert(f"{head}<h1>Flood</h1><p>{FIRST}</p>{opening}<p>{LAST}</p>", engine=engine).markdown
    assert markdown == f"# Flood\n\n{FIRST}\n\n{LAST}\n"


@pytest.mark.parametrize(
    "tag", ["div", "font", "b", "blockquote", "ul><li", "table><tr><td", "section", "a href=/"]
)
def test_text_at_every_level_of_unclosed_tags(tag):
    markdown = convert("".join(f"<{tag}>Entry {n} was made. " for n in range(1000))).markdown
    assert markdown.count("was made.") == 1000


@pytest.mark.parametrize("head", ["", HEAD], ids=["plain", "site"])
def test_a_long_table_and_a_long_index_are_whole(head):
    table = "".join(f"<tr><td>{n}<td>north" for n in range(500))
    assert convert(f"{head}<h1>Log</h1><table>{table}</table>").markdown.count("| north |") == 500
    index = "".join(f"<li><a href='/{n}'>Page {n}</a>" for n in range(500))
    assert convert(f"{head}<h1>Index</h1><ul>{index}</ul>").markdown.count("- [Page ") == 500


FRAGMENTS = [
    *(
        "<div class=post>",
        "</div>",
        "<section role=doc-bibliography>",
        "</section>",
        "<figure>",
        "<li>",
        "<main>",
    ),
    *(
        "<table><tr><td>",
        "<h1>Flood</h1>",
        "<h2>References</h2>",
        f"<p>{FIRST * 7}</p>",
        f"<p>{LAST}",
        "<p>1",
    ),
    *(
        "<a href=/u/1>ann</a>",
        "<a href=/u/2>bo</a> 2024-05-12",
        "<p>By",
        "<p>作者：",
        "<dt><b>cy</b>",
        "<hr>",
    ),
    *("<span class=footnote><sup>1</sup>", "<math alttext=x></math>", "<iframe src=/a height=900></iframe>"),
    *("<shreddit-post author=di><h1>", "<shreddit-comment>", "<div slot=comment>", "<img src=/a.png>"),
    *("<a rel=next href=?page=2>2</a>", "<meta name=citation_title content=Flood>", "<a data-cfemail=01>"),
    '<script type=application/ld+json>{"@type":"Article","articleBody":"'
    + "\\ud800 tide " * 90
    + '"}</script>',
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["", HEAD]), st.lists(st.sampled_from(FRAGMENTS), max_size=25))
def test_any_mix_of_threads_papers_and_frames_converts(head, fragments):
    document = convert(head + "".join(fragments), "https://example.org/forum/1")
    assert document.markdown.encode().count(LAST.encode()) <= fragments.count(f"<p>{LAST}")
