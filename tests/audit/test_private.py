"""A private source can be audited and judged here, and nothing of it is handed on."""

import zipfile

import docx
import pytest
from loopback import article
from reviewed import DOUBTED

import webspace
from spaces import git

SECRET = "The zanzibar merger will close at a price of 412 million euros."
CLAIM = "The merger will close at a price of 500 million euros"


@pytest.fixture
def memo(space, site):
    return space.fetch(site.serve("/board-memo", article("Quillfeather", SECRET)), private=True)


def test_its_verdicts_stay_out_of_git_and_a_clone_says_why_it_cannot_check(space, cell, memo, tmp_path):
    text = f"{CLAIM} ({memo.url}).\n\n{DOUBTED} ({cell.url})."
    own, other = space.audit(text=text).claims
    assert space.verdict(own.id, "supported", evidence=SECRET).private
    assert space.verdict(other.id, "unsupported", evidence=SECRET, source=memo.url).private
    assert [claim.standing for claim in space.audit(text=text).claims] == [{"supported"}, {"unsupported"}]
    assert not (space.path / "private").exists()
    git(space.path, "add", "--all")
    history = git(space.path, "log", "--all", "-p") + git(space.path, "diff", "--cached")
    assert not any(word in history for word in ("zanzibar", "board-memo", own.id, other.id))
    git(tmp_path, "clone", space.path, "clone")
    with webspace.Space(tmp_path / "clone") as clone:
        claim = clone.audit(text=text, strict=True).claims[0]
    assert claim.failed and claim.verdict is None and "private or missing" in claim.reason


def test_word_comments_have_none_of_its_words(space, cell, memo):
    document = docx.Document()
    document.add_paragraph(f"{CLAIM} ({memo.url}).")
    document.add_paragraph(f"The merger will close at a price of 412 million euros ({cell.url}).")
    document.add_paragraph("The merger will close at a price of 412 million euros.")
    document.save("report.docx")
    audited = space.audit("report.docx", uncited=True)
    assert audited.claims[1].other_id == audited.uncited_sentences[0].evidence[0].id == memo.id
    space.verdict(audited.claims[0].id, "unsupported", evidence=SECRET, comment="See zanzibar.")
    space.audit("report.docx", uncited=True, output="checked.docx")
    with zipfile.ZipFile("checked.docx") as package:
        comments = package.read("word/comments.xml").decode()
    assert comments.count("<w:comment ") == 3 and "It cites a private source" in comments
    assert not any(word in comments for word in ("zanzibar", "Quillfeather", "board-memo", memo.id))
    assert "412" not in next(iter(docx.Document("checked.docx").comments)).text


def test_a_credential_in_a_sentences_own_words_is_in_no_result(space, cell):
    address = f"{cell.url}?share_token=Zx81kQpLm02aBcDe99Xy"
    text = (
        f'They say "open {address} to see the cell" ([source]({cell.url})).\n\n'
        f"Call `{address}` to get 12 cells ([source]({cell.url})).\n\nRun `curl {address}` 44 times."
    )
    audited = space.audit(text=text, uncited=True)
    recorded = [space.verdict(claim.id, "unsupported") for claim in audited.claims]
    assert len(recorded) == 2 and len(audited.uncited_sentences) == 1
    assert "Zx81" not in str(audited.to_dict()) + git(space.path, "log", "-p")


def test_a_private_entry_with_no_text_is_private_too(space, site, tmp_path):
    entry = f"@misc{{memo, author={{Bo Lind}}, year=2020, title={{Memo}}, url={{{site.base}/zanzibar}}}}"
    (tmp_path / "library.bib").write_text(entry)
    space.import_sources(tmp_path / "library.bib", private=True)
    (claim,) = space.audit(text=f"{CLAIM} (Lind, 2020).").claims
    assert "zanzibar" in str(claim) and "zanzibar" not in str(claim.public().to_dict())
    assert space.verdict(claim.id, "unsupported").private


def test_a_private_file_is_cited_and_audited_before_and_after_it_is_shared(space, tmp_path):
    (tmp_path / "memo.md").write_text(f"# Quillfeather\n\n{SECRET} The numbat signs.\n")
    (added,) = space.add(tmp_path / "memo.md", private=True)
    space.cite(added.id, "will close at a price of 412 million euros", to="n.md")
    (claim,) = space.audit().claims
    assert claim.status == "quoted" and claim.is_private
    space.report()
    space.audit(output=tmp_path / "checked.html")
    report, checked = (page.read_text() for page in (space.path / "report.html", tmp_path / "checked.html"))
    # The second shows the note itself, whose link has the title for its words.
    assert "Quillfeather" not in report and added.id not in report
    assert not any(word in report + checked for word in ("zanzibar", "numbat"))
    git(space.path, "add", "n.md")
    git(space.path, "commit", "-m", "Add a note")
    git(tmp_path, "clone", space.path, "clone")
    with webspace.Space(tmp_path / "clone") as clone:
        assert "private or missing" in clone.audit().claims[0].reason
    space.share(added.id)
    assert [claim.status for claim in space.audit().claims] == ["quoted"]
