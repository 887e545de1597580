import json
import os
import signal
import subprocess
from dataclasses import dataclass

import pytest
from loopback import Site
from programs import need

import webspace
from spaces import WEBSPACE

pytest_plugins = ["capture_fixtures", "git_formats", "reader_fixtures"]

# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No user config, git identity or proxy; loopback allowed and every other name refused unasked.

    The browser fallback, llms.txt and the soft-404 request are off. A test of them deletes the variable.
    """
    for name in list(os.environ):
        if name.startswith(("WEBSPACE_", "GIT_")) or name.lower().endswith("_proxy") or name == "DISPLAY":
            monkeypatch.delenv(name)
    monkeypatch.setenv("WEBSPACE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WEBSPACE_NETWORK_ALLOWED_HOSTS", "127.0.0.1")
    monkeypatch.setenv("WEBSPACE_NETWORK_ONLY_ALLOWED_HOSTS", "1")
    monkeypatch.setenv("WEBSPACE_FETCH_BROWSER", "never")
    monkeypatch.setenv("WEBSPACE_FETCH_LLMS_TXT", "0")
    monkeypatch.setenv("WEBSPACE_FETCH_DETECT_SOFT_404", "0")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "home").mkdir()
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture(scope="session")
def chromium():
    return need("chromium")


@pytest.fixture
def make_site():
    sites = []

    def make(**options):
        sites.append(Site(**options))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def space(tmp_path):
    with webspace.Space.create(tmp_path / "space") as made:
        yield made


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        (record,) = self.records
        return record


@pytest.fixture
def cli():
    """Run the installed command. `cwd=space.path` runs it inside a space."""

    def run(*arguments, cwd=None, stdin=b"", env=None):
        done = subprocess.run(
            [WEBSPACE, *map(str, arguments)],
            cwd=cwd,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            timeout=300,
        )
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return Run(done.returncode, done.stdout.decode(), done.stderr.decode())

    return run
