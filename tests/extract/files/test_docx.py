import zipfile

import pytest

from webspace.errors import WebspaceError
from webspace.extract.files import package, read_file

NAMESPACES = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="urn:r"'


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def par(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def item(text, level):
    return par(run(text), f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>')


def write_docx(path, body, prolog=""):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:numFmt w:val="{form}"/><w:lvlText w:val="%{n + 1}."/></w:lvl>'
        for n, form in enumerate(["decimal", "lowerRoman"])
    )
    parts = {
        "document.xml": f"<w:body>{body}</w:body>",
        "styles.xml": '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
        "numbering.xml": f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        "footnotes.xml": f'<w:footnote w:id="5">{par(run("A note."))}</w:footnote>',
        "_rels/document.xml.rels": '<Relationship Id="a" Target="https://e.com/a b"/>',
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(f"word/{name}", f"{prolog}<w:root {NAMESPACES}>{content}</w:root>")
    return path


def test_structure(tmp_path):
    row = "<w:tr>" + "".join(f"<w:tc>{par(run(text))}</w:tc>" for text in ("a|b", "c")) + "</w:tr>"
    body = [
        par(run("Study"), '<w:pStyle w:val="berschrift1"/>'),
        par(
            f'{run("# See ")}<w:del>{run("not ")}</w:del><w:hyperlink r:id="a">{run("*this*")}</w:hyperlink>'
            '<w:r><w:footnoteReference w:id="5"/></w:r>'
        ),
        item("one", 0) + item("inner", 1) + item("two", 0),
        f"<w:sdt><w:sdtContent><w:tbl>{row}</w:tbl></w:sdtContent></w:sdt>",
    ]
    document = read_file(write_docx(tmp_path / "a.docx", "".join(body)))
    assert document.title == "Study"
    assert document.markdown.split("\n\n") == [
        "# Study",
        "\\# See [\\*this\\*](https://e.com/a%20b)[^1]",
        "1. one\n   - i. inner\n2. two",
        "| a\\|b | c |\n| --- | --- |",
        "[^1]: A note.\n",
    ]


def test_entities_are_refused(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden")
    prolog = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(WebspaceError, match=r"broken_document.*DTD"):
        read_file(write_docx(tmp_path / "a.docx", par(run("&e;")), prolog))


def test_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(WebspaceError, match="too_large"):
        read_file(write_docx(tmp_path / "a.docx", par(run("a" * 20_000))))
