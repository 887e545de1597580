"""Whatever the page says, a Markdown parser reads back the same text with the same emphasis."""

import html
import re

import turbohtml
from hypothesis import example, given, settings, strategies as st
from markdown_it import MarkdownIt

from webspace.extract.convert import convert
from webspace.extract.elements.links import Addresses
from webspace.extract.normalise import normalise
from webspace.extract.render.markdown import render
from webspace.extract.render.markdownify import render_with_markdownify

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
QUICK = settings(max_examples=300, derandomize=True, deadline=None, database=None)
PIECES = [
    *'*_~`[]()<>&\\!#-+=|:."a1 ',
    " ",
    "word",
    "amp;",
    "<b>",
    "1.",
    "中",
    "：",
    "「",
    "](x)",
    "---",
    "```",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(html.escape)
TAGS = ["strong", "em", "del", "code", "sup", "span", 'a href="https://example.org/a_(b)"']
INLINE = st.recursive(
    TEXT | st.just("<br>"),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag.split()[0]}>",
        st.sampled_from(TAGS),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=5,
)
LINE = st.lists(INLINE, min_size=1, max_size=4).map("".join)
FRAMES = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}</li></ul>",
    "<blockquote>{}</blockquote>",
    "<table><tr><th>A<th>B<tr><td>{}<td>z</table>",
]


def characters(markup):
    return "".join(turbohtml.parse(markup).text.split())


def letters_in(markup, tag):
    texts = (node for node in turbohtml.parse(markup).descendants if isinstance(node, turbohtml.Text))
    inside = (node.data for node in texts if node.parent.closest(tag) and not node.parent.closest("code"))
    return [character for character in "".join(inside) if character.isalpha()]


@QUICK
@given(st.sampled_from(FRAMES), LINE)
@example(FRAMES[0], "*<strong>* word</strong>")
@example(FRAMES[-1], "*<br><br>*")
def test_text_survives_a_round_trip(frame, line):
    page = frame.format(line)
    assert characters(GFM.render(convert(page, engine="full").markdown)) == characters(page)


@QUICK
@given(LINE)
def test_emphasis_and_links_cover_the_same_letters(line):
    rendered = GFM.render(convert(f"<p>{line}</p>", engine="full").markdown)
    for tag in ("strong", "em", "a"):
        assert letters_in(rendered, tag) == letters_in(line, tag)


@QUICK
@given(
    st.lists(st.sampled_from(["`", "```", "~~~", "a", " b", "\n", "\t*", "<", "&"]), max_size=12).map("".join)
)
def test_code_survives_a_round_trip(text):
    code = f"start{text}end"
    tokens = GFM.parse(convert(f"<ol><li><blockquote><pre>{html.escape(code)}</pre>", engine="full").markdown)
    assert [token.content for token in tokens if token.type == "fence"] == [code + "\n"]


LAYOUT = st.recursive(
    st.sampled_from(["<p>a *b*</p>", "<p>1. c<br>d</p>", "<pre>e\n\n  ```</pre>", "<h2>f #</h2>", "g"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "<div>{}{}</div>",
                "<blockquote>{}{}</blockquote>",
                "<div><ul><li>{}<li>{}</ul><p>h</div>",
                "<div><ol start=9><li>{}<li>{}</ol><p>h</div>",
                "<table><tr><th>A|<th>B<tr><td>{}<td>{}</table>",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


@settings(QUICK, max_examples=100)
@given(LAYOUT)
def test_markdownify_lays_out_the_same_document(layout):
    page = turbohtml.parse(layout)
    tree = normalise(page, Addresses(page, None))
    ours, theirs = (
        re.sub(r"</?p>|\n", "", GFM.render(write(tree))) for write in (render, render_with_markdownify)
    )
    assert theirs == ours
