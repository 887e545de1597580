"""The audit with a real entailment model. The first run downloads it from Hugging Face."""

import os
import subprocess
import sys

import pytest

import webspace
from spaces import fails_with
from webspace.audit.support.model_files import RECOMMENDED, find_model
from webspace.settings import Network

SOURCE = "Oxycodone caused more nausea than tramadol.\n\nMost patients went home within ten days."
TRUE = "Nausea was more common with oxycodone than with tramadol"
SWAPPED = "Nausea was more common with tramadol than with oxycodone"
IN_A_NEW_PROCESS = """
import sys, webspace
with webspace.Space.open(sys.argv[1]) as space:
    print(*(claim.status for claim in space.audit().claims), "torch" in sys.modules)
"""


@pytest.fixture(scope="module")
def model_folder():
    try:
        return find_model(RECOMMENDED, Network()).folder
    except webspace.WebspaceError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(error.message)


@pytest.fixture
def report(space, capture_markdown):
    url = capture_markdown("/trial", SOURCE).url
    (space.path / "report.md").write_text(f"{TRUE} ({url}).\n\n{SWAPPED} ({url}).\n")


def audited_with(model, space, **options):
    with webspace.Space.open(space.path, settings={"audit.model": str(model)}) as opened:
        return opened.audit(**options)


def test_it_reads_who_did_what_and_a_second_audit_needs_no_torch(model_folder, space, report):
    assert [(claim.status, claim.judge) for claim in space.audit().claims] == [("found", "words")] * 2
    steps = []
    true, swapped = audited_with(RECOMMENDED, space, progress=lambda *step: steps.append(step[:2])).claims
    assert (true.status, swapped.status, swapped.judge) == ("found", "doubtful", f"words + {RECOMMENDED}")
    assert swapped.support < true.support and swapped.unsupported and "entailment model" in swapped.reason
    assert steps[-1] == (2, 2)
    again = subprocess.run(
        [sys.executable, "-c", IN_A_NEW_PROCESS, space.path],
        env=os.environ | {"WEBSPACE_AUDIT_MODEL": RECOMMENDED},
        capture_output=True,
        text=True,
    )
    assert again.stdout.split() == ["found", "doubtful", "False"], again.stderr


@pytest.mark.parametrize(
    "sentence",
    ["该线路造成了沿线房屋沉降", "Die Patienten sind nach der Operation nicht in der Klinik geblieben"],
)
def test_it_is_not_asked_about_a_language_that_it_does_not_know(
    model_folder, space, capture_markdown, sentence
):
    url = capture_markdown("/a", f"{sentence}.").url
    (claim,) = audited_with(RECOMMENDED, space, text=f"{sentence} ({url}).").claims
    assert (claim.status, claim.judge) == ("found", "words")


@pytest.mark.parametrize("weights", ["model.safetensors", "pytorch_model.bin"])
def test_a_model_that_cannot_be_loaded_is_an_error(model_folder, space, report, tmp_path, weights):
    for name in ("config.json", "tokenizer_config.json", "tokenizer.json"):
        (tmp_path / name).write_bytes((model_folder / name).read_bytes())
    (tmp_path / weights).write_bytes(b"not weights")
    with fails_with("model_error"):
        audited_with(tmp_path, space)


def test_a_space_cannot_choose_the_model(space, report, cli):
    with (space.path / "webspace.toml").open("a") as settings:
        settings.write('\n[audit]\nmodel = "someone/else"\n')
    run = cli("audit", cwd=space.path)
    assert run.code == 0 and "Judged by words." in run.out and "Ignored audit.model" in run.err
