"""A strict audit passes only what it has checked."""

import pytest
from reviewed import FOUND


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
