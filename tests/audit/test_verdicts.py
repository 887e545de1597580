import json
import random
import shutil
import subprocess

import pytest
from loopback import article
from programs import need
from reviewed import DOUBTED, EVIDENCE, FOUND, LIFE, MISQUOTED, PAGE, WRONG

import webspace
from spaces import fails_with, git, snapshot, subjects
from webspace.audit.claim_ids import claim_id


def only_claim(space, *files, **options):
    (claim,) = space.audit(*files, **options).claims
    return claim


def test_the_whole_round_through_the_command(cli, space, write_report, tmp_path):
    (tmp_path / "gitconfig").write_text("[user]\nname = Ada Reader\nemail = ada@example.org\n")
    report = write_report(FOUND, DOUBTED, WRONG, path=tmp_path / "received.md")
    first = cli("audit", report, "--strict", cwd=space.path)
    assert first.code == 1 and "⟦90%" in first.out
    doubted = cli("audit", report, "--json", cwd=space.path).records[1]
    assert doubted["verdict"] is None and f"claim {doubted['id']}" in first.out
    write_report(FOUND, DOUBTED, WRONG.replace("90", "80"), path=report)
    run = cli(
        "verdict", doubted["id"][:6], "supported", "--evidence", EVIDENCE, "--comment", "Sum.", cwd=space.path
    )
    assert run.code == 0 and subjects(space.path)[0] == "Record 1 verdict by Ada Reader"
    assert DOUBTED in git(space.path, "show") and git(space.path, "status", "--porcelain") == ""
    last = cli("audit", report, "--strict", "--json", cwd=space.path)
    verdict = last.records[1]["verdict"]
    assert last.code == 0 and last.records[1]["status"] == "doubtful"
    shown = [verdict[key] for key in ("value", "by", "comment", "evidence", "lapsed")]
    assert shown == ["supported", "Ada Reader", "Sum.", EVIDENCE, False]
    assert cli("audit", report, "--reviewed", cwd=space.path).code == 1


def test_reviewed_needs_a_standing_verdict_on_every_claim(space, write_report):
    write_report(FOUND, DOUBTED)
    found, doubted = space.audit().claims
    space.verdict(doubted.id, "supported")
    assert space.audit(reviewed=True).failed
    space.verdict(found, "supported")
    assert not space.audit(reviewed=True).failed
    space.verdict(found.id, "unsupported")
    assert (
        space.audit().failed
        and only_claim(space, text=f"{FOUND} ({found.urls[0]}).").verdict.value == "unsupported"
    )


def test_what_is_refused_leaves_nothing_behind(space, write_report, capture):
    other = capture("/other", "Other", "The K2 lasts for 11 years, its rival says.")
    write_report(DOUBTED, MISQUOTED)
    doubted, misquoted = space.audit().claims
    with fails_with("quote_not_found") as caught:
        space.verdict(doubted.id, "supported", evidence="keeps 80% of its capacity after 11 years")
    assert "4,000 cycles" in caught.value.message
    for claim, options in [
        (misquoted, {"evidence": EVIDENCE}),
        (doubted, {"agent": True}),
        (doubted, {"by": "Agent Smith"}),
        (doubted, {"evidence": "lasts for 11 years", "source": other.id}),
    ]:
        with fails_with("verdict_refused"):
            space.verdict(claim.id, "supported", **options)
    with fails_with("unknown_claim"):
        space.verdict("0123456789ab", "supported")
    for claim, value in [("../x", "supported"), (doubted.id, "maybe"), (doubted.id, "")]:
        with fails_with("invalid_argument"):
            space.verdict(claim, value)
    assert not (space.path / "verdicts").exists()
    space.verdict(doubted.id, "unsupported", evidence="lasts for 11 years", source=other.id)
    assert space.audit().claims[0].standing == {"unsupported"}


def test_a_claim_in_no_file_can_be_judged(space, cell):
    text = f"{DOUBTED} ([source]({cell.url}?access_token=hunter2hunter2))."
    space.verdict(only_claim(space, text=text).id, "supported")
    assert not space.audit(text=text, strict=True).failed
    assert not any(b"hunter2" in data for data in snapshot(space.path).values())


@pytest.mark.parametrize("suffix", ["docx", "html"])
def test_a_verdict_survives_other_edits_another_format_and_a_clone(space, write_report, tmp_path, suffix):
    sentence = "The maker's well-known K2 -- at *one* cycle a day -- keeps 80% of its capacity for 11 years"
    write_report(sentence)
    space.verdict(only_claim(space).id, "supported", evidence=EVIDENCE)
    report, converted = write_report(FOUND, sentence), tmp_path / f"report.{suffix}"
    subprocess.run([need("pandoc"), report, "-o", converted], check=True)
    git(tmp_path, "clone", space.path, "clone")
    with webspace.Space(tmp_path / "clone") as clone:
        audited = clone.audit(converted, strict=True)
    assert not audited.failed and audited.claims[1].is_cleared


@pytest.mark.parametrize(
    "pair",
    [
        ("3.5 m", "35 m"),
        ("by -5%", "by 5%"),
        ("5%", "5"),
        ("$5", "€5"),
        ("5 MW", "5 mW"),
        ("10⁸", "108"),
        ("< 5", "> 5"),
    ],
)
def test_a_change_of_meaning_changes_the_id(pair):
    assert len({claim_id(f"It is {words} here.", ["https://example.org/"]) for words in pair}) == 2


def test_ids_never_change_and_ignore_spelling_and_the_order_of_links():
    links = ["https://example.org/a", "doi:10.1000/XY", "../source/a-0123456789ab.md"]
    others = ["source/a-0123456789ab.md", "https://doi.org/10.1000/xy", "https://example.org/a?utm_source=x"]
    assert (
        claim_id("It’s 3.5 m — “tall”.", links)
        == claim_id('It\'s 3.5\u00a0m --- "tall"', others)
        == "d5ca91b500fc"
    )


@pytest.mark.parametrize("evidence", [EVIDENCE, None])
def test_it_lapses_when_its_evidence_leaves_and_not_before(
    space, capture, write_report, tmp_path, site, evidence
):
    report = write_report(DOUBTED, path=tmp_path / "received.md")
    space.verdict(only_claim(space, report).id, "supported", evidence=evidence)
    capture("/cell", "K2 cell", *PAGE, "Parking is free on Sundays.")
    assert only_claim(space, report).is_cleared and space.refresh().lapsed_verdicts == []
    capture("/cell", "K2 cell", LIFE.replace("4,000", "2,000"), *PAGE[1:])
    claim = only_claim(space, report, strict=True)
    assert claim.verdict.lapsed and claim.failed and "lapsed verdict" in str(claim)
    assert f"1 verdict lapsed:\nclaim {claim.id}: {DOUBTED}" in str(space.refresh())


def test_it_lapses_on_the_reworded_claim_and_on_no_other(space, write_report):
    write_report(DOUBTED, WRONG)
    space.verdict(space.audit().claims[0].id, "supported", evidence=EVIDENCE)
    assert space.audit().claims[1].verdict is None
    write_report(WRONG, DOUBTED.replace("11", "21"))
    other, reworded = space.audit(strict=True).claims
    assert other.verdict is None and reworded.failed and "for 11 years" in reworded.verdict.lapsed_reason
    assert len(space.refresh().lapsed_verdicts) == 1


def test_two_clones_merge_and_a_disagreement_clears_nothing(space, write_report, tmp_path):
    report = write_report(DOUBTED)
    claim = only_claim(space)
    git(tmp_path, "clone", space.path, "clone")
    space.verdict(claim.id, "supported", by="Ada")
    with webspace.Space(tmp_path / "clone") as clone:
        clone.verdict(only_claim(clone, report).id, "unsupported", by="Bo", comment="Not daily.")
    git(space.path, "pull", "--no-rebase", tmp_path / "clone")
    claim = only_claim(space)
    assert claim.failed and [(each.by, each.value) for each in claim.verdicts] == [
        ("Bo", "unsupported"),
        ("Ada", "supported"),
    ]
    assert "disagree" in str(claim)
    space.verdict(claim.id, "supported", by="Bo", agent=True, evidence=EVIDENCE)
    assert only_claim(space).failed
    space.verdict(claim.id, "supported", by="bo")
    assert only_claim(space).is_cleared


def test_a_received_folder_brings_no_verdicts(space, write_report, tmp_path):
    report = write_report(DOUBTED)
    space.verdict(only_claim(space).id, "supported")
    received = space.path / "input/received"
    shutil.move(space.path / "verdicts", received / "verdicts")
    shutil.move(report, received)
    assert only_claim(space, received).verdict is None


def test_a_file_written_by_hand_is_checked_like_any_verdict(space, write_report):
    write_report(DOUBTED, MISQUOTED)
    doubted, misquoted = space.audit().claims
    file = space.path / space.verdict(doubted.id, "supported", evidence=EVIDENCE).file
    record = json.loads(file.read_text())
    for change in ({"evidence": "lasts 11 years"}, {"claim": misquoted.id}, {"evidence": "", "agent": True}):
        file.write_text(json.dumps(record | change))
        assert not any(claim.is_cleared for claim in space.audit().claims)
    chance = random.Random(1)
    for _ in range(40):
        damage = {chance.choice(list(record)): chance.choice([None, 7, [3], {"a": []}, "\ud800", ""])}
        file.write_text(json.dumps(record | damage)[: chance.choice([None, None, 50])])
        assert str(space.audit())


def test_many_are_one_commit_and_a_slip_costs_only_itself(space, write_report):
    write_report(FOUND, DOUBTED, WRONG)
    found, doubted, wrong = (claim.id for claim in space.audit().claims)
    before = len(subjects(space.path))
    result = space.record_verdicts(
        [
            {"claim": found, "value": "supported", "evidence": "invented words"},
            {"claim": doubted, "value": "supported", "evidence": f"“{EVIDENCE}”"},
            {"claim": wrong, "value": "unsupported"},
            {"claim": wrong, "value": "unsupported", "reason": "No such key."},
        ],
        agent=True,
    )
    assert [each.error.code for each in result.refused] == ["quote_not_found", "invalid_argument"]
    assert [each.by for each in result.recorded] == ["agent", "agent"] and len(
        subjects(space.path)
    ) == before + 1


def test_two_clones_may_disagree_under_one_name_until_that_reviewer_decides(space, write_report, tmp_path):
    report = write_report(DOUBTED)
    claim = only_claim(space)
    git(tmp_path, "clone", space.path, "clone")
    with webspace.Space(tmp_path / "clone") as clone:
        clone.verdict(only_claim(clone, report).id, "unsupported", agent=True)
    space.verdict(claim.id, "supported", agent=True, evidence=EVIDENCE)
    git(space.path, "pull", "--no-rebase", tmp_path / "clone")
    assert only_claim(space).standing == {"supported", "unsupported"}
    space.verdict(claim.id, "supported", agent=True, evidence=EVIDENCE)
    assert [each.value for each in only_claim(space).verdicts] == ["supported"]


def test_refresh_lists_a_reworded_claim_of_a_received_report_until_it_is_judged_again(
    cli, space, write_report, tmp_path
):
    report = write_report(DOUBTED, path=tmp_path / "received.md")
    before = only_claim(space, report)
    space.verdict(before.id, "supported", evidence=EVIDENCE)
    write_report(DOUBTED.replace("11", "10"), path=report)
    after = only_claim(space, report)
    last = cli("refresh", "--json", cwd=space.path).records[-1]
    assert (last["status"], last["claim"], last["lapsed"]) == ("lapsed", before.id, True)
    space.verdict(after.id, "supported", evidence=EVIDENCE)
    assert space.refresh().lapsed_verdicts == []


def test_the_id_from_an_audit_that_fetched_is_the_one_that_lasts(space, site, tmp_path):
    site.serve("/cell", article("K2 cell", *PAGE))
    moved = site.serve("/old", "", status=301, headers={"Location": "/cell"})
    (tmp_path / "refs.bib").write_text(f"@misc{{k2, title={{K2 cell}}, url={{{moved}}}}}")
    (tmp_path / "one.tex").write_text(f"\n{DOUBTED.replace('%', ' percent')} \\cite{{k2}}.\n")
    paper = tmp_path / "paper.tex"
    paper.write_text(
        "\\documentclass{article}\\begin{document}\n\\input{one}\n\\bibliography{refs}\\end{document}"
    )
    claim = only_claim(space, paper, fetch=True)
    assert claim.place == "one.tex:2" and "one.tex:2: doubtful" in str(claim)
    space.verdict(claim.id, "supported", evidence=EVIDENCE)
    assert only_claim(space, paper).is_cleared
