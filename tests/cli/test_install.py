"""The package works away from the checkout. Its dependencies are borrowed, so no index is needed."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from loopback import article

from spaces import git

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_init_fetch_and_demo_once_installed(site, tmp_path, way):
    checkout, target = tmp_path / "checkout", tmp_path / "installed"
    checkout.mkdir()
    for name in ("webspace", "templates", "pyproject.toml", "README.md", ".gitignore"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, checkout / name)
    if way == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, checkout], check=True)
        (package,) = tmp_path.glob("webspace-*.whl")
    else:
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Release"]):
            git(checkout, *arguments)
        package = f"git+{checkout.as_uri()}"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", target, package], check=True)
    shutil.rmtree(checkout)
    assert (target / "webspace/py.typed").exists()

    def run(*arguments):
        # -S keeps an editable install of the checkout out of sight.
        path = {"PYTHONPATH": f"{target}{os.pathsep}{sysconfig.get_path('purelib')}"}
        command = [sys.executable, "-S", target / "bin/webspace", *arguments]
        return subprocess.run(
            command, env=os.environ | path, check=True, capture_output=True, text=True
        ).stdout

    run("init", "mine")
    assert "Status: new" in run("--space", "mine", "fetch", site.serve("/", article()))
    assert "{+" in run("demo")
    assert "research-brief" in run("templates")
    run("--space", "demo", "report")
