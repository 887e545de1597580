"""What leaves the machine in a report, and in a checked copy."""

import pytest
from loopback import article
from playwright.sync_api import expect
from reviewed import EVIDENCE, FOUND, PAGE, WRONG

SECRETS = ("zanzibar", "/memo", "quokka", "wombat", "numbat", "7,654")


def every_report(space, *files):
    written = ""
    for since in (None, "7d", "HEAD"):
        written += space.report(files, format="markdown", since=since).text
        space.report(files, since=since, texts="all")
        written += (space.path / "report.html").read_text()
    return written.lower()


def test_nothing_of_a_private_source(space, site, capture):
    public = capture("/cell", "K2 cell", *PAGE)
    for words in ("The quokka budget is 7,654 euros.", "The quokka budget is 7,654 euros. A wombat signs."):
        memo = space.fetch(site.serve("/memo", article("Zanzibar memo", words)), private=True, force=True)
    space.tag(memo.id, ["numbat"], note="Numbat")
    (space.path / "n.md").write_text(
        f"{space.cite(memo.id, 'The quokka budget')}\n\n"
        f"The budget is 9,000 euros, says [Zanzibar memo]({memo.url}).\n\n"
        f"The budget is 9,000 euros ([a]({public.url}), [b]({memo.url})).\n\n"
        f"As [Zanzibar memo]({memo.url}) repeats:\n\n{space.cite(public.id, EVIDENCE)}\n\n"
        f"```\nNever closed, so [this]({memo.url}) is not read.\n"
    )
    space.verdict(space.audit().claims[1], "unsupported", evidence="budget is 7,654", comment="The wombat")
    written = every_report(space)
    assert [secret for secret in (*SECRETS, memo.id) if secret in written] == []
    assert "1 private source" in written and "skarvik" in written


def test_a_private_source_is_not_named_as_the_one_that_has_a_claim(space, site, capture):
    cited = capture("/gulls", "Gulls", "Gulls circle the pier.")
    space.fetch(site.serve("/memo", article("Zanzibar memo", *PAGE)), private=True)
    (space.path / "n.md").write_text(f"{FOUND} ([a]({cited.url})).")
    assert space.audit().claims[0].other_url and "/memo" not in every_report(space)


def test_no_text_of_a_removed_source(space, capture_markdown):
    for animal in ("quokka", "wombat"):
        text = f"# Budget\n\nA {animal} signs.\n\n"
        text += "| Item | Cost | By |\n| - | - | - |\n| Rope | 7,654 | numbat |\n"
        source = capture_markdown("/a", text)
    (space.path / "n.md").write_text(f"The cost of rope is 9,000 ([a]({source.url})).")
    space.verdict(space.audit().claims[0], "unsupported", evidence="A wombat signs")
    assert all(secret in every_report(space) for secret in SECRETS[2:])
    space.remove(source.id)
    written = every_report(space)
    assert [secret for secret in SECRETS if secret in written] == []


@pytest.fixture
def sent(space, site, capture, tmp_path):
    """A report from outside the space, which has much that the report does not cite."""
    cited = capture("/cell", "K2 cell", *PAGE, "A quokka runs the gift shop by the gate.")
    capture("/memo", "Zanzibar memo", "The granite harbour wall was finished in 1850.")
    space.tag(cited.id, ["numbat"], note="Numbat")
    (space.path / "own.md").write_text(f"A wombat runs the shop ([a]({cited.url})).")
    path = tmp_path / "sent.md"
    claims = (FOUND, WRONG, "The granite harbour wall was finished in 1850")
    markup = "<img src=x onerror=alert(1)> is no picture."
    path.write_text(
        f"# Cells\n\n{markup}\n\n" + "".join(f"{each} ([a]({cited.url})).\n\n" for each in claims)
    )
    return path


def test_a_checked_copy_has_the_report_marked_and_nothing_else(space, sent, visit, tmp_path):
    space.audit(sent, output=tmp_path / "checked.html")
    written = (tmp_path / "checked.html").read_text().lower()
    assert [
        each for each in ("zanzibar", "/memo", "wombat", "numbat", str(tmp_path)) if each in written
    ] == []
    page = visit((tmp_path / "checked.html").as_uri())
    expect(page.locator("article")).to_contain_text("<img src=x onerror=alert(1)> is no picture.")
    expect(page.locator("article .badge")).to_have_text(["≈ Found", "? Doubtful", "? Doubtful"])
    expect(page.locator("#findings .head .badge")).to_have_text(["? Doubtful", "? Doubtful", "≈ Found"])
    expect(page.locator("article .unsupported").first).to_contain_text("90%")
    page.locator("article .badge").nth(1).click()
    expect(page.locator("li:target")).to_contain_text(EVIDENCE)


def test_a_report_of_named_files_leaves_out_the_spaces_notes(space, sent, cli, tmp_path):
    assert cli("--space", space.path, "report", sent, "-o", tmp_path / "r.html").code == 0
    written = (tmp_path / "r.html").read_text()
    assert "sent.md" in written and "wombat" not in written and str(tmp_path) not in written
    refused = cli("--space", space.path, "report", sent, "--format", "markdown", "-o", sent)
    assert refused.code and "# Cells" in sent.read_text()
