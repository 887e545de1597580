import pytest

from webspace.text.decoding import decode, read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It says “größer” — twice.", "utf-8"),
        ("It says “größer” — twice.", "utf-8-sig"),
        ("It says “größer” — twice.", "utf-16"),
        ("It says “größer” — twice.", "cp1252"),
        ("“CAFÉ” is “open”", "cp1252"),
        ("Уровень воды выше, чем ожидалось", "cp1251"),
        ("港口的潮位每天早晨测量", "gbk"),
        ("本日の満潮は正午ごろで", "cp932"),
        ('A note on `<meta charset="latin1">` says “größer”.', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_text_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["It says “cheap”.", "„Größer“ als erwartet.", "结果“比预期更高”。"])
@pytest.mark.parametrize("pasted", ["café", "“x”"])
def test_a_pasted_western_byte_garbles_nothing(text, pasted):
    assert decode(text.encode() + b" " + pasted.encode("cp1252")) == f"{text} {pasted}"


def test_a_mark_outranks_the_charset_and_the_charset_outranks_the_content():
    assert decode("é".encode("utf-8-sig"), "latin1") == "é"
    assert decode("é".encode(), "latin1") == "Ã©"
    assert decode("é".encode(), "no-such-charset") == "é"


def test_every_line_of_a_file_ends_alike(tmp_path):
    (tmp_path / "a").write_bytes(b"a\r\nb\rc\n")
    assert read_text(tmp_path / "a") == "a\nb\nc\n"
