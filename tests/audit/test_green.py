"""A strict audit passes only what it has checked."""

import pytest
from reviewed import FOUND, WRONG


@pytest.mark.parametrize("flags", [["--strict"], ["--strict", "--json"], ["--reviewed"]])
def test_a_file_with_no_claims_fails_alone_and_beside_a_good_one(cli, space, write_report, flags):
    (space.path / "empty.md").write_text("Nothing here cites anything.\n")
    assert cli("audit", "empty.md", *flags, cwd=space.path).code == 1
    assert cli("audit", "empty.md", cwd=space.path).code == 0
    write_report(FOUND)
    assert space.audit(["empty.md", "report.md"], strict=True).failed
    assert not space.audit(strict=True).failed


@pytest.mark.parametrize(
    "rest", ["```\nIt is made of gold (https://example.org/gold).\n", "It is made of gold.[^7]\n"]
)
def test_what_was_not_read_fails(space, cell, rest):
    assert space.audit(text=f"{FOUND} ({cell.url}).\n\n{rest}", strict=True).failed


def test_a_second_link_is_captured_or_pointed_at_with_its_last_answer(space, site, cell):
    links = [site.serve(f"/{status}", "No.", status=status) for status in (404, 403)]
    text = f"{FOUND} ([a]({cell.url}), [b]({links[0]}), [c]({links[1]}))."
    before = space.audit(text=text, strict=True)
    assert before.failed and [link.state for link in before.claims[0].links] == [
        "captured",
        "untried",
        "untried",
    ]
    assert "2 not tried" in before.summary()
    space.audit(text=text, fetch=True)
    (claim,) = space.audit(text=text, strict=True).claims
    assert claim.status == "found" and claim.failed and not space.audit(text=text).failed
    assert [(link.state, link.http_status) for link in claim.links[1:]] == [("dead", 404), ("failed", 403)]
    assert f"{links[0]} is dead" in claim.reason and claim.links[1].answered_at[:10] in claim.reason


@pytest.mark.parametrize(
    "lead", ["Sources:\n\n- <{url}>\n\n", "**Sources:**\n1. [Maker]({url})\n", "Sources:\n{url}\n\n"]
)
def test_linked_prose_after_a_list_of_sources_is_checked(space, cell, lead):
    text = f"{FOUND} ({cell.url}).\n\n{lead.format(url=cell.url)}{WRONG} ([maker]({cell.url})).\n"
    assert [claim.status for claim in space.audit(text=text).claims] == ["found", "doubtful"]


def test_a_stray_byte_does_not_hide_a_quotation(space, cell):
    note = f"It “keeps all of its capacity after 4,000 cycles” ([maker]({cell.url})).\n\nCaf".encode()
    (space.path / "n.md").write_bytes(note + b"\xe9 notes.\n")
    assert [claim.status for claim in space.audit().claims] == ["misquoted"]
    assert space.verify().failed


def test_a_true_quotation_may_cross_a_link_that_is_defined_elsewhere(space, tmp_path):
    text = "# Notes\n\nGet the [latest release][1] from the harbour office.\n\n[1]: https://example.org/r\n"
    (tmp_path / "notes.md").write_text(text)
    (source,) = space.add(tmp_path / "notes.md")
    space.cite(source.id, "Get the latest release from the harbour office.", to="n.md")
    assert [claim.status for claim in space.audit().claims] == ["quoted"]


def test_a_list_of_references_that_nothing_cites_comes_first_and_fails(space, cell):
    listed = "".join(f"{n}. Page {n}, accessed May 3, 2026, https://example.org/{n}\n" for n in (1, 2, 3))
    audited = space.audit(text=f"{FOUND} ({cell.url}).\n\n## Works cited\n\n{listed}", strict=True)
    assert [claim.status for claim in audited.claims] == ["found"] and audited.failed
    assert "list of 3 references" in audited.summary().splitlines()[0]


def test_marks_of_an_unknown_kind_come_first_and_fail(space, cell):
    marked = "It is light⟦1⟧. It is cheap⟦2⟧. It is safe⟦3⟧."
    audited = space.audit(text=f"{FOUND} ({cell.url}).\n\n{marked}", strict=True)
    assert audited.failed and "3 marks" in audited.summary().splitlines()[0]
