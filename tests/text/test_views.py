import random

from hypothesis import given, settings, strategies as st
from markdown_it import MarkdownIt

from webspace.text import views
from webspace.text.blocks import headings

WORDS = st.lists(st.sampled_from(["tide", "rose.", "潮が満ちる。", "x" * 40, "`a`"]), min_size=1, max_size=30)
LINE = WORDS.map(" ".join)
CODE = st.lists(st.one_of(LINE, st.sampled_from(["", "# no heading", "~~~"])), min_size=1, max_size=12)
BLOCK = st.one_of(LINE, LINE.map("## {}".format), CODE.map(lambda lines: "\n".join(["```py", *lines, "```"])))
TEXT = st.lists(BLOCK, min_size=1, max_size=12).map(lambda blocks: "\n\n".join(blocks) + "\n")


def pages(text, size):
    start = 0
    while start < len(text):
        window = views.window(text, start, size)
        assert start < window.end <= start + size
        yield window
        start = window.end


@settings(max_examples=200, derandomize=True, deadline=None)
@given(TEXT, st.integers(1, 600))
def test_pages_are_bounded_and_add_up(text, size):
    assert "".join(text[w.start : w.end] for w in pages(text, size)) == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(TEXT, st.integers(60, 600))
def test_no_page_leaves_a_fence_open(text, size):
    for window in pages(text, size):
        assert MarkdownIt().render(window.standalone(text) + "\n\nafter").endswith("<p>after</p>\n")


def test_a_page_ends_at_a_block_and_not_on_a_heading():
    text = "First paragraph.\n\n## Next\n\n" + "Second paragraph, which is longer.\n"
    assert text[: views.window(text, 0, 40).end] == "First paragraph.\n\n"


def test_a_comment_in_code_is_no_heading():
    assert [h.title for h in headings("# A\n\n```\n# b\n```\n\n## [C](x)\n")] == ["A", "C"]


def test_headings_are_the_same_with_the_parser_and_without():
    rng = random.Random(29)
    lines = [
        "# One",
        "## Two words?",
        "####### Seven",
        "#None",
        "#",
        "- item",
        "> # Quoted",
        "| a | b |",
        "Text",
    ]
    lines += ["", "", "---", "1. # Listed", "### *Marked* [up](x)", "[^a]: Note", "<!-- page 2 -->", "[a]: b"]
    for _ in range(500):
        text = "\n".join(rng.choices(lines, k=8)) + "\n"
        assert headings(text) == headings(text + "\n```\ncode\n```\n"), text
