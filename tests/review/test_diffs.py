import random

import pytest

from webspace.review.word_diffs import diff_segments, diff_words


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("same", "same", []),
        ("It rose 2.5% today.", "It rose 2.7% today.", ["It rose [-2.5-]{+2.7+}% today."]),
        ("电池寿命很长", "电池寿命很短", ["电池寿命很[-长-]{+短+}"]),
        ("a big red car", "a small blue car", ["a [-big red-]{+small blue+} car"]),
        ("a\nc\n", "a\nb\nc\n", ["{+b\n+}"]),
        ("", "new", ["{+new+}"]),
    ],
)
def test_changed_words(old, new, marked):
    assert [hunk.marked() for hunk in diff_words(old, new)] == marked


def test_lines_and_context():
    old = "top\n\n" + "word " * 50 + "old" + " word" * 50
    _, hunk = diff_words(old, "first\n" + old.replace("old", "new"), context=12)
    assert (hunk.old_line, hunk.new_line) == (3, 4)
    assert hunk.marked() == "…word word [-old-]{+new+} word word…"


def test_segments_rebuild_both_texts():
    rng = random.Random(4)
    for _ in range(500):
        old, new = ("".join(rng.choices(["a", "b ", "\n", "中", "1.5", " ", "cd\n"], k=40)) for _ in range(2))
        segments = diff_segments(old, new)
        assert "".join(s.text for s in segments if s.kind != "added") == old
        assert "".join(s.text for s in segments if s.kind != "removed") == new
        assert all(hunk.old in old and hunk.new in new for hunk in diff_words(old, new, context=5))
