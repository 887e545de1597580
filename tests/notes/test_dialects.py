"""Each dialect's own examples, and the small reports in cases/, through the audit."""

import json
from pathlib import Path

import pytest

from webspace.notes.dialects import DIALECTS

CASES = sorted((Path(__file__).parent / "cases").glob("*/case.json"))
EXAMPLES = {
    f"{dialect.name} {number}": example
    for dialect in DIALECTS
    for number, example in enumerate(dialect.examples, 1)
}


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_a_dialect_reads_its_examples(space, tmp_path, example):
    for name, text in {"report.txt": example.report, **example.files}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    claims = space.audit(tmp_path / "report.txt").claims
    assert {claim.text: claim.urls for claim in claims} == example.claims
    assert all(claim.dangling and claim.reason for claim in claims if not claim.urls)


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
def test_a_repair_keeps_every_line_in_its_place(dialect):
    assert dialect.examples
    for example in EXAMPLES.values():
        assert dialect.repair(example.report).count("\n") == example.report.count("\n")


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.parent.name)
def test_a_case_gives_its_claims_and_no_others(space, file):
    case = json.loads(file.read_text(encoding="utf-8"))
    audited = space.audit(file.parent / case["input"])
    assert len(audited.claims) == len(case["claims"]), [claim.text for claim in audited.claims]
    for claim, wanted in zip(audited.claims, case["claims"], strict=True):
        assert wanted["text"] in claim.text
        assert sorted(claim.urls) == sorted(wanted["urls"])
    assert audited.skipped == []
