import pytest
from loopback import article

import webspace
from spaces import fails_with
from webspace import config


def test_order_of_precedence(tmp_path, monkeypatch):
    (tmp_path / "home/config.toml").write_bytes(b"\xef\xbb\xbf[fetch]\r\nmax_chars = 1\r\n")
    from_space = {"fetch": {"max_chars": 2}}
    assert config.load().fetch.max_chars == 1
    assert config.load(from_space).fetch.max_chars == 2
    monkeypatch.setenv("WEBSPACE_FETCH_MAX_CHARS", "3")
    assert config.load(from_space).fetch.max_chars == 3
    assert config.load(from_space, {"fetch.max_chars": 4}).fetch.max_chars == 4


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[fetch]\nmax_char = 5", "fetch.max_char"),
        ("allowed_hosts = []", "network.allowed_hosts"),
        ("[fetch]\nmax_chars = 'many'", "fetch.max_chars"),
        ("[fetch]\nmax_body_mb = -1", "fetch.max_body_mb"),
        ("[fetch", "line 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, named):
    (tmp_path / "home/config.toml").write_text(text + "\n")
    with fails_with("invalid_config") as caught:
        config.load()
    assert named in str(caught.value)


def test_a_space_cannot_grant_itself_trust(site, space, cli, monkeypatch):
    monkeypatch.delenv("WEBSPACE_NETWORK_ALLOWED_HOSTS")
    with (space.path / "webspace.toml").open("a") as manifest:
        manifest.write('[network]\nallowed_hosts = ["127.0.0.1"]\n')
    url = site.serve("/", article())
    run = cli("fetch", url, "--json", cwd=space.path)
    assert run.json["error"]["code"] == "ssrf_blocked"
    assert "Ignored network.allowed_hosts" in run.err
    assert cli("fetch", url, "--allow-host", site.host, cwd=space.path).code == 0


def test_a_newer_format_is_refused_by_name(space):
    (space.path / "webspace.toml").write_text("format = 2\nsomething_new = true\n")
    with fails_with("newer_format") as caught:
        webspace.Space.open(space.path)
    assert "format 2" in caught.value.message
