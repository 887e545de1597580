import os
import shutil
import subprocess
from pathlib import Path

from spaces import WEBSPACE, assert_sound, git, snapshot

EXAMPLE = Path(__file__).parents[2] / "spaces/example"


def test_it_ends_with_a_broken_citation_whatever_the_settings_and_can_be_run_again(cli, site):
    settings = {
        "WEBSPACE_NETWORK_ALLOWED_HOSTS": "",
        "WEBSPACE_FETCH_KEEP_FIRST": "1",
        "HTTP_PROXY": site.base,
    }
    git(".", "init")
    for _ in range(2):
        run = cli("demo", env=settings)
        assert (run.code, run.err) == (0, "") and "[-4,000-]{+2,500+}" in run.out
        assert "It says 13 hours where the source has 31 hours." in run.out
        steps = ("The strict audit fails.", "verdict: supported, by Ada", "audit passes.", "1 verdict lapsed")
        assert [run.out.index(step) for step in steps] == sorted(run.out.index(step) for step in steps)
        assert "1 ok, 1 outdated" in run.out.rpartition("$ webspace ")[2] and "Advertisement" not in run.out
    assert not site.hits and [path.name for path in Path("spaces").iterdir()] == ["demo"]
    assert_sound(Path("spaces/demo").absolute())
    assert git(".", "ls-files") == "" and Path("spaces/demo/report.html").is_file()


def test_it_leaves_alone_whatever_is_not_its_own(cli):
    demo = Path("spaces/demo")
    assert cli("demo", "--json").json["path"] == str(demo.absolute())
    (demo / "input/mine.txt").write_text("My own work")
    before = snapshot(demo)
    run = cli("demo")
    assert run.code == 0 and "demo-2" in run.err and "spaces/demo-2" in run.out
    for path in ("spaces/demo", "spaces/demo/input", "spaces/demo/notes.md", "."):
        refused = cli("demo", path)
        assert refused.code == 1 and "folder_in_use" in refused.err
    assert snapshot(demo) == before


def test_the_example_space_verifies_with_no_history(cli, tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "copy", ignore=shutil.ignore_patterns(".webspace", "logs"))
    run = cli("verify", "--strict", "--json", cwd=copy)
    assert run.code == 0 and len(run.records) >= 3 and {c["status"] for c in run.records} == {"ok"}
    assert cli("audit", "--strict", cwd=copy).code == 0
    assert cli("find", "cycle life", "--json", cwd=copy).records and not (copy / ".git").exists()


def test_the_manuals_whole_round_fails_and_then_passes():
    shutil.copytree(EXAMPLE, "spaces/example", ignore=shutil.ignore_patterns(".webspace", "logs"))
    manual = (EXAMPLE.parents[1] / "docs/verdicts.md").read_text()
    script = manual.partition("```sh\n")[2].partition("```")[0]
    path = f"{Path(WEBSPACE).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        ["sh", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert "2 doubtful" in run.stdout.partition("The strict audit fails.")[0]


def test_the_example_space_teaches_agents_what_a_new_one_does(space):
    assert (EXAMPLE / "AGENTS.md").read_text() == (space.path / "AGENTS.md").read_text()
