import pytest

from webspace.hints import shell_word


@pytest.mark.parametrize(
    ("text", "posix", "windows"),
    [
        ("notes.md", "notes.md", "notes.md"),
        ("two words", "'two words'", '"two words"'),
        ("https://a.example/?a=1&b=2", "'https://a.example/?a=1&b=2'", '"https://a.example/?a=1&b=2"'),
        ('say "hi"', "'say \"hi\"'", '"say ""hi"""'),
    ],
)
def test_a_hint_can_be_pasted_into_either_shell(text, posix, windows):
    assert (shell_word(text, "posix"), shell_word(text, "nt")) == (posix, windows)
