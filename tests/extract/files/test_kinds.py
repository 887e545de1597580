import pytest

from webspace.errors import WebspaceError
from webspace.extract.files import read_file
from webspace.extract.files.failures import MAX_TEXT_BYTES

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("a.txt", b"\x89PNG\r\n\x1a\n", "unsupported_document"),
        ("a.zip", b"PK\5\6" + bytes(18), "unsupported_document"),
        ("a.bin", bytes(range(256)), "unsupported_document"),
        ("a.doc", COMPOUND_FILE + "WordDocument\0".encode("utf-16-le"), "broken_document"),
        ("a.docx", COMPOUND_FILE + "EncryptedPackage\0".encode("utf-16-le"), "encrypted_document"),
        ("a.xls", COMPOUND_FILE, "broken_document"),
        ("a.docx", b"PK\3\4cut short", "broken_document"),
        ("a.pdf", b"%PDF-1.7 cut short", "broken_document"),
        ("a.pdf", b"", "broken_document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file(tmp_path, name, data, code):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(WebspaceError) as caught:
        read_file(tmp_path / "file", name)
    assert caught.value.code == code
    assert name in caught.value.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_kept(tmp_path, encoding):
    (tmp_path / "a.md").write_bytes("# Größe\r\n\r\n*a* mentions %PDF-1.4\r\n".encode(encoding))
    document = read_file(tmp_path / "a.md")
    assert (document.title, document.markdown) == ("Größe", "# Größe\n\n*a* mentions %PDF-1.4\n")


def test_content_outranks_the_name(tmp_path):
    (tmp_path / "a.pdf").write_text("<!doctype html><title>Page</title><p>Some <b>words</b> here.</p>")
    assert "Some **words** here." in read_file(tmp_path / "a.pdf").markdown


def test_an_empty_file_says_so(tmp_path):
    (tmp_path / "a.csv").touch()
    assert read_file(tmp_path / "a.csv").notes == ("the file holds no text",)


def test_too_large(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.write(b"text " * 1000)
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(WebspaceError, match=r"too_large.*50 MB"):
        read_file(tmp_path / "a.txt")
