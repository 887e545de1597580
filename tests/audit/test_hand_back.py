import itertools
import random
import subprocess
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml.parser import parse_xml
from programs import need
from reviewed import DOUBTED, EVIDENCE, FOUND, LIFE, MISQUOTED, WRONG

from spaces import fails_with

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def as_docx(markdown, path):
    subprocess.run([need("pandoc"), "-f", "markdown", "-o", path], input=markdown.encode(), check=True)
    return path


def in_libreoffice(path):
    profile = f"-env:UserInstallation={(path.parent / 'office').as_uri()}"
    subprocess.run([need("soffice"), profile, "--headless", "--convert-to", "fodt", path], check=True)
    return Path(f"{path.stem}.fodt").read_text()


def body_of(path):
    with zipfile.ZipFile(path) as package:
        return parse_xml(package.read("word/document.xml"))


def characters(path):
    """Each character with its formatting, and whether it is inserted, deleted or linked."""
    return [
        (
            character,
            text.getparent().getparent().tag,
            [each.tag for each in text.getparent().iterfind(f"{W}rPr/*")],
        )
        for text in body_of(path).iter(f"{W}t", f"{W}delText")
        for character in text.text
    ]


def comments(path):
    """The text of each comment, by the words that it is on."""
    covered, opened = {}, set()
    for element in body_of(path).iter():
        if element.tag == f"{W}commentRangeStart":
            opened.add(int(element.get(f"{W}id")))
            covered[int(element.get(f"{W}id"))] = ""
        elif element.tag == f"{W}commentRangeEnd":
            opened.remove(int(element.get(f"{W}id")))
        elif element.tag == f"{W}t":
            covered |= {number: covered[number] + element.text for number in opened}
    assert not opened
    return {covered[comment.comment_id]: comment.text for comment in docx.Document(str(path)).comments}


def test_the_document_is_unchanged_but_for_a_comment_on_each_claim_that_needs_one(space, cell, tmp_path):
    link = f"([source]({cell.url}))"
    report = as_docx(
        f"{WRONG}. That is the summary.\n\n"
        f'[Check this]{{.comment-start id="0" author="Bo"}}Details[]{{.comment-end id="0"}} follow.\n\n'
        f"{FOUND} {link}. {WRONG.replace('90%', '**90%**')} {link}. {DOUBTED} {link}.\n\n"
        f'[New words.]{{.insertion author="Bo"}} [Old words.]{{.deletion author="Bo"}}\n\n'
        f"| Claim | Source |\n|---|---|\n| {MISQUOTED} | {link} |\n",
        tmp_path / "report.docx",
    )
    before, checked = report.read_bytes(), tmp_path / "checked.docx"
    claims = space.audit(report).claims
    space.verdict(claims[1].id, "unsupported", by="Ada", comment="It is <b>80</b> & no more.")
    space.verdict(claims[2].id, "supported", evidence=EVIDENCE)
    space.audit(report, output=checked)
    assert report.read_bytes() == before and characters(checked) == characters(report)
    found = comments(checked)
    assert found.pop("Details") == "Check this" and len(found) == 2
    on_wrong, on_misquote = found.values()
    assert next(iter(found)) == WRONG.replace("'", "’") and on_misquote.startswith("Misquoted.")
    assert all(part in on_wrong for part in ("90%", LIFE, cell.url, "by Ada", "It is <b>80</b> & no more."))
    assert body_of(checked).find(f".//{W}p").find(f"{W}commentRangeStart") is None
    assert [claim.id for claim in space.audit(checked).claims] == [claim.id for claim in claims]

    read = subprocess.run([need("pandoc"), "--track-changes=all", checked], capture_output=True, check=True)
    assert read.stdout.count(b"comment-start") == 3 and b"deletion" in read.stdout
    assert in_libreoffice(checked).count("</office:annotation>") == 3


def test_each_comment_is_on_its_claim_however_the_runs_are_cut(space, cell, tmp_path):
    chance = random.Random(4)
    sentences = [
        f"Hall {name} of the plant in Skarvik has made {900 + n} cells" for n, name in enumerate("ABCDEFGHJK")
    ]
    document = docx.Document()
    for start in range(0, len(sentences), 2):
        text = " ".join(f"{each} ({cell.url})." for each in sentences[start : start + 2])
        paragraph = document.add_paragraph()
        cuts = [0, *sorted(chance.sample(range(1, len(text)), chance.randrange(6))), len(text)]
        for first, last in itertools.pairwise(cuts):
            paragraph.add_run(text[first:last]).font.name = chance.choice(["Arial", None])
    document.save(tmp_path / "report.docx")
    space.audit(tmp_path / "report.docx", output="checked.docx")
    assert list(comments("checked.docx")) == sentences
    assert characters("checked.docx") == characters(tmp_path / "report.docx")


def test_a_claim_in_a_footnote_is_marked_at_its_number(space, cell, tmp_path):
    report = as_docx(
        f"It lasts.[^1] More words.\n\n[^1]: {MISQUOTED} ({cell.url}).\n", tmp_path / "report.docx"
    )
    space.audit(report, output="checked.docx")
    assert "Misquoted." in comments("checked.docx")[""]


def test_the_page_has_the_report_with_text_as_text_and_nothing_else(space, capture, cell, tmp_path):
    capture("/other", "Unrelated walrus", "The walrus is no part of this report.")
    tricky = capture(
        "/tags", "Tags", "Write &lt;script&gt;alert(7)&lt;/script&gt; in 12 pages of the manual."
    )
    text = f"{WRONG} ([a]({cell.url}?access_token=hunter2hunter2)).\n\n"
    text += f"Write alert(7) in 13 pages of the manual ({tricky.url})."
    assert space.audit(text=text, output="checked.html").output == "checked.html"
    page = (tmp_path / "work/checked.html").read_text()
    assert "4,000 cycles" in page and "&lt;script&gt;alert(7)" in page
    assert not any(words in page for words in ("<script>alert", "walrus", "hunter2", "canteen"))


@pytest.mark.parametrize("output", ["report.html", "link.html", "mine.html", "checked.docx", "checked.pdf"])
def test_nothing_is_overwritten_and_a_wrong_name_costs_no_request(space, site, tmp_path, output):
    work, page = (
        tmp_path / "work",
        f'<meta name="generator" content="webspace"><p>{FOUND} ({site.base}/new).</p>',
    )
    (work / "report.html").write_text(page)
    (work / "mine.html").write_text("<p>Mine</p>")
    (work / "link.html").symlink_to("report.html")
    with fails_with("invalid_argument"):
        space.audit("report.html", fetch=True, output=output)
    assert (work / "report.html").read_text() == page and not site.hits


def test_a_document_that_comes_back_gets_no_comment_twice(space, cell, tmp_path):
    report = as_docx(f"{WRONG} ({cell.url}).\n\n{FOUND}.\n", tmp_path / "report.docx")
    space.audit(report, output="checked.docx")
    space.audit("checked.docx", uncited=True, output="again.docx")
    on_claim, on_uncited = (comment.text for comment in docx.Document("again.docx").comments)
    assert on_claim.startswith("Doubtful.") and f"It could cite {cell.url}" in on_uncited
    assert list(comments("again.docx")) == [WRONG.replace("'", "’"), f"{FOUND}."]


def test_footnotes_between_comments_keep_their_text(space, cell, tmp_path):
    claims = "".join(f"{WRONG}.[^{n}]\n\n[^{n}]: Datasheet, {cell.url}\n\n" for n in range(4))
    space.audit(as_docx(claims, tmp_path / "report.docx"), output=tmp_path / "checked.docx")
    opened = in_libreoffice(tmp_path / "checked.docx")
    assert opened.count("</office:annotation>") == opened.count("Datasheet") == 4


def test_a_link_in_a_reviewers_comment_is_no_citation(space, cell):
    document = docx.Document()
    document.add_comment(document.add_paragraph(f"{WRONG}.").runs, f"Compare {cell.url}", author="Bo")
    document.save("report.docx")
    assert space.audit("report.docx").claims == []


def test_what_was_not_read_is_said_at_the_top_of_both_forms(space, cell, tmp_path):
    markdown = f"{FOUND} ({cell.url}).\n\n## References\n\n"
    markdown += "".join(
        f"{n}. Marlow, I. (202{n}). Cells, part {n}. https://example.org/{n}\n" for n in range(1, 6)
    )
    report = as_docx(markdown, tmp_path / "report.docx")
    (skipped,) = space.audit(report, output="checked.docx").skipped
    space.audit(report, output="checked.html")
    (comment,) = docx.Document("checked.docx").comments
    assert comment.text.startswith("Part of this document was not checked")
    assert comment.text.splitlines()[1] in skipped and "Not checked: " in Path("checked.html").read_text()


def test_a_verdict_on_another_reports_sentence_is_not_handed_back(space, cell, tmp_path):
    (space.path / "other.md").write_text(f"{WRONG}, says our client Walrus ({cell.url}).\n")
    space.verdict(space.audit().claims[0].id, "unsupported", comment="Tell Narwhal.")
    report = as_docx(f"{WRONG} ({cell.url}).\n", tmp_path / "report.docx")
    assert space.audit(report, output="checked.docx").claims[0].verdict.lapsed
    space.audit(report, output="checked.html")
    for written in (*comments("checked.docx").values(), Path("checked.html").read_text()):
        assert "90%" in written and "Walrus" not in written and "Narwhal" not in written
