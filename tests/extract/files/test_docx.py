import zipfile

import pytest

from webspace.errors import WebspaceError
from webspace.extract.files import failures, read_file

R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{R}"'


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def par(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def item(text, level, list_id=1):
    return par(run(text), f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>')


def write_docx(path, body, prolog=""):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:numFmt w:val="{form}"/><w:lvlText w:val="%{n + 1}."/></w:lvl>'
        for n, form in enumerate(["decimal", "lowerRoman"])
    )
    parts = {
        "document.xml": f"<w:body>{body}</w:body>",
        "styles.xml": '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
        "numbering.xml": f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>',
        "footnotes.xml": f'<w:footnote w:id="5">{par(run("A note."))}</w:footnote>',
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            root = f"w:{name.removesuffix('.xml')}"
            archive.writestr(f"word/{name}", f"{prolog}<{root} {NAMESPACES}>{content}</{root}>")
        link = f'<Relationship Id="a" Type="{R}/hyperlink" Target="https://e.com/a" TargetMode="External"/>'
        namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
        archive.writestr(
            "word/_rels/document.xml.rels", f'<Relationships xmlns="{namespace}">{link}</Relationships>'
        )
    return path


def test_the_items_after_a_restart_go_on_from_it(tmp_path):
    body = item("a", 0) + item("b", 0) + par(run("Again:")) + item("c", 0, list_id=2) + item("d", 0)
    text = read_file(write_docx(tmp_path / "a.docx", body)).markdown
    assert text.startswith("1. a\n2. b\n\nAgain:\n\n1. c\n2. d\n")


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
        "\\# See [\\*this*](https://e.com/a)[^1]",
        *("1. one", "   - i. inner", "2. two"),
        "| a\\|b | c |\n| --- | --- |",
        "[^1]: A note.\n",
    ]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("<w:noBreakHyphen/><w:t>20</w:t>", "10-20"),
        ('<w:ptab w:alignment="right"/><w:t>20</w:t>', "10 20"),
        ('<w:rPr><w:position w:val="8"/></w:rPr><w:t>20</w:t>', "10<sup>20</sup>"),
        ('<w:rPr><w:position w:val="1"/></w:rPr><w:t>20</w:t>', "1020"),
    ],
)
def test_figures_do_not_fuse(tmp_path, content, shown):
    path = write_docx(tmp_path / "a.docx", par(f"{run('10')}<w:r>{content}</w:r>"))
    assert read_file(path).markdown.splitlines()[0] == shown


def test_drawings_leave_a_note(tmp_path):
    path = write_docx(tmp_path / "a.docx", par(run("Text")))
    with zipfile.ZipFile(path, "a") as archive:
        for part in ("charts/chart1.xml", "diagrams/data1.xml"):
            archive.writestr(f"word/{part}", "<drawing/>")
    assert read_file(path).notes == ("left out of the text: 1 chart drawing, 1 SmartArt drawing",)


def test_entities_are_refused(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden")
    prolog = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(WebspaceError, match=r"broken_document.*DTD"):
        read_file(write_docx(tmp_path / "a.docx", par(run("&e;")), prolog))


def test_unpacked_size_is_limited(tmp_path):
    data = bytearray(write_docx(tmp_path / "a.docx", par(run("a"))).read_bytes())
    size = data.index(b"PK\1\2") + 24  # in the directory's entry for the first part
    data[size : size + 4] = (failures.MAX_UNPACKED_BYTES + 1).to_bytes(4, "little")
    (tmp_path / "a.docx").write_bytes(data)
    with pytest.raises(WebspaceError, match=r"too_large.*unpacks"):
        read_file(tmp_path / "a.docx")


def test_text_cannot_pass_for_a_page_marker_or_a_script(tmp_path):
    link = "<w:fldSimple w:instr='HYPERLINK \"javascript:alert(1)\"'>" + run("here") + "</w:fldSimple>"
    body = par(run("&lt;!-- page 9 --&gt;")) + par(run("&lt;script&gt;")) + par(link)
    assert read_file(write_docx(tmp_path / "a.docx", body)).markdown.startswith(
        "\\<!-- page 9 -->\n\n\\<script>\n\nhere\n"
    )
