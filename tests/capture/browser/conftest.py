import os
import subprocess

import pytest
from loopback import HTML
from programs import need

import webspace
from webspace.context.context import Context


@pytest.fixture(autouse=True)
def fallback_on(chromium, isolated, monkeypatch):
    monkeypatch.delenv("WEBSPACE_FETCH_BROWSER")


@pytest.fixture(scope="session")
def one_browser(chromium, tmp_path_factory):
    from webspace.net.browser import Browser
    from webspace.settings import Browser as BrowserSettings, Network, Settings

    network = Network(allowed_hosts=("127.0.0.1",), only_allowed_hosts=True)
    profile = BrowserSettings(profile=str(tmp_path_factory.mktemp("profile")))
    browser = Browser(Settings(network=network, browser=profile))
    yield browser
    browser.close()


@pytest.fixture
def shared(one_browser, monkeypatch):
    """Every space uses one running browser. Not for tests of logins, the guard's rules or process life."""
    # A test that types a password would leave it signed in, and the next one's captures private.
    one_browser.jar._path.unlink(missing_ok=True)
    monkeypatch.setattr(Context, "browser", property(lambda _: one_browser))


@pytest.fixture
def open_space(tmp_path):
    """Opens the test's space, each time as a new program would."""
    opened = []

    def open_it(**options):
        opened.append(webspace.Space.create(tmp_path / "space", **options))
        return opened[-1]

    yield open_it
    for space in opened:
        space.close()


@pytest.fixture(scope="session")
def xvfb():
    read, write = os.pipe()
    command = [need("Xvfb"), "-displayfd", str(write), "-screen", "0", "1400x1100x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with open(read) as number:
            yield f":{number.readline().strip()}"
        server.terminate()


@pytest.fixture
def display(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)


@pytest.fixture
def members(site):
    """A site whose /private needs the session cookie that posting the form at /login sets."""
    from loopback import article

    form = """<title>Sign in</title><h1>Sign in</h1><form method=post action=/login>
    <label>Name <input name=user></label> <label>Password <input type=password name=pass></label>
    <button>Sign in</button></form>"""

    def login(request):
        if request.body == b"user=ada&pass=tide-pool-77":
            return 303, {"Location": "/private", "Set-Cookie": "sid=abc123; HttpOnly; Path=/"}, ""
        return 200, HTML, form

    def private(request):
        if "sid=abc123" in request.headers.get("Cookie", ""):
            return 200, HTML, article("Minutes", "The committee voted to dredge the harbour.")
        return 302, {"Location": "/login"}, ""

    site.serve("/login", login)
    site.serve("/private", private)
    site.serve("/logout", article("Goodbye"), headers=HTML | {"Set-Cookie": "sid=; Max-Age=0; Path=/"})
    site.sign_in = [
        {"fill": "Name", "value": "ada"},
        {"fill": "input[type=password]", "value": "tide-pool-77"},
        {"click": "Sign in"},
    ]
    return site
