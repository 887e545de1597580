import shutil

import pytest
from reviewed import DOUBTED, FOUND, LIFE, PAGE, WRONG

import webspace
from spaces import fails_with, git

SHIPPING = "Shipping is by sea, and orders take a week to arrive"
FERRY = "The ferry to Skarvik sails twice a day in summer."


@pytest.mark.parametrize("since", ["HEAD~1", "earlier.md"])
def test_only_what_changed_is_shown_and_the_rest_is_counted(space, capture, write_report, since):
    ferry = capture("/ferry", "Ferry", FERRY, "Tickets are sold on board.")
    of_ferry = f"{FERRY} ([ferry]({ferry.url}))\n"
    report = write_report(FOUND, WRONG)
    report.write_text(report.read_text() + of_ferry)
    shutil.copy(report, "earlier.md")
    git(space.path, "add", "report.md")
    git(space.path, "commit", "-m", "Draft")
    capture("/ferry", "Ferry", FERRY, "Tickets are sold ashore.")
    write_report(SHIPPING, LIFE[:-1], FOUND)
    report.write_text(report.read_text() + of_ferry)
    audited = space.audit(report, since=since, strict=True)
    assert [claim.change for claim in audited.claims] == ["new", "reworded", "source_changed"]
    assert audited.unchanged == 1 and "1 unchanged claim" in audited.summary() and not audited.failed


def test_an_unchanged_claim_that_fails_is_not_forgiven(space, write_report):
    shutil.copy(write_report(DOUBTED), "earlier.md")
    audited = space.audit("report.md", since="earlier.md", strict=True)
    assert audited.claims == [] and audited.failed and "1 still failing" in audited.summary()
    space.verdict(space.audit().claims[0], "supported")
    assert not space.audit("report.md", since="earlier.md", strict=True).failed


def test_a_renamed_report_in_a_project_around_the_space(capture, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    git(project, "init")
    with webspace.Space.create(project / "research") as space:
        page = capture("/cell", "K2 cell", *PAGE, into=space)
        (project / "draft.md").write_text(f"{FOUND} ({page.url}).\n")
        git(project, "add", ".")
        git(project, "commit", "-m", "Draft")
        final = (project / "draft.md").rename(project / "final.md")
        final.write_text(f"{final.read_text()}\n{SHIPPING} ({page.url}).\n")
        assert [claim.text for claim in space.audit(final, since="HEAD").claims] == [f"{SHIPPING}."]
        for unknown in ("no-such-branch", "--output=x", "earlier.md"):
            with fails_with("unknown_version"):
                space.audit(final, since=unknown)


def test_uncited_figures_dates_and_quotations_come_with_a_passage(cli, space, cell):
    sentences = [
        f"{FOUND}.",
        'The maker says that "orders take a week to arrive".',
        "Rival cells cost $45 each.",
        "There are two reasons to care, as Table 3 shows.",
        "That is good news.",
    ]
    run = cli("audit", "--uncited", "--json", "--text", "\n\n".join(sentences), cwd=space.path)
    assert [record["text"] for record in run.records] == sentences[:3]
    assert [[found["id"] for found in record["evidence"]] for record in run.records] == [
        [cell.id],
        [cell.id],
        [],
    ]
    assert f"could cite: {cell.url}" in str(space.audit(text=sentences[0], uncited=True))
