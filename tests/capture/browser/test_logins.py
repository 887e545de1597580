import json
import stat
import time

import pytest
from loopback import HTML, article

from webspace import WebspaceError
from webspace.net.browser.cookies import is_sent_to, parse_cookies_txt

COOKIE = "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tabc123"


def last_row(space, folder="source"):
    return json.loads((space.path / folder / "index.jsonl").read_text().splitlines()[-1])


def is_locked_out(space, members):
    try:
        space.browse(members.base + "/private", scroll=0)
    except WebspaceError as error:
        return error.code == "login_required"
    return False


def test_a_form_login_survives_a_restart(members, space, cli, tmp_path):
    steps = ["--fill", "Name", "ada", "--fill", "Password", "tide-pool-77", "--click", "Sign in"]
    assert "dredge the harbour" in cli("browse", members.base + "/login", *steps).out
    run = cli("browse", members.base + "/private", "--json", cwd=space.path)
    assert "dredge the harbour" in run.json["text"]
    assert run.json["signed_in"] is last_row(space, "source/.private")["signed_in"] is True
    assert not any(b"abc123" in path.read_bytes() for path in space.path.rglob("*") if path.is_file())
    assert stat.S_IMODE((tmp_path / "home/browser-profile/webspace-cookies.json").stat().st_mode) == 0o600


def test_two_browsers_share_a_login_and_a_logout(members, open_space, tmp_path):
    first, second = open_space(), open_space()
    wrong = [members.sign_in[0], {"fill": "Password", "value": "wrong"}, members.sign_in[2]]
    assert not first.browse(members.base + "/login", actions=wrong).signed_in
    assert second.browse(members.base + "/login", actions=members.sign_in).signed_in
    assert len(list((tmp_path / "home/cache/spare-profiles").iterdir())) == 1
    assert not is_locked_out(first, members)
    assert not second.browse(members.base + "/logout").signed_in
    assert is_locked_out(first, members)
    second.close()
    assert not list((tmp_path / "home/cache/spare-profiles").iterdir())


def test_two_processes_at_once_both_succeed(members, space, cli):
    space.browse(members.base + "/login", actions=members.sign_in)
    assert "dredge the harbour" in cli("browse", members.base + "/private").out
    assert "dredge the harbour" in space.browse().text


def test_a_login_in_local_storage_lasts_and_reaches_a_second_browser(site, open_space, tmp_path):
    app = """<p id=state></p><script>
    const draw = () => state.innerHTML = localStorage.key1 ? 'Welcome back.' :
      '<input type=password onchange="localStorage.key1 = 1; draw()">';
    draw()</script>"""
    url = site.serve("/", article("App", app))
    settings = {"browser.profile": str(tmp_path / "elsewhere")}
    with open_space(settings=settings) as space:
        space.browse(url, actions=[{"fill": "input", "value": "pw"}, {"press": "Tab"}])
    for space in (open_space(settings=settings), open_space(settings=settings)):
        page = space.browse(url)
        assert ("Welcome back." in page.text, page.signed_in) == (True, True)
    assert not (tmp_path / "home/browser-profile").exists()


def test_an_ordinary_cookie_is_not_a_login(site, space):
    url = site.serve("/", article(), headers=HTML | {"Set-Cookie": "session=anonymous; HttpOnly"})
    assert not space.browse(url).signed_in
    assert "signed_in" not in last_row(space)


def test_a_profile_inside_a_space_is_refused(site, open_space, tmp_path):
    space = open_space(settings={"browser.profile": str(tmp_path / "space/input/profile")})
    with pytest.raises(WebspaceError) as caught:
        space.browse(site.serve("/", article()))
    assert caught.value.code == "invalid_config"


def test_imported_cookies_sign_in_pages_and_downloads(members, space, cli, tmp_path):
    refused = ".bad.example\tTRUE\t/\tFALSE\t0\t__Secure-x\tnot secure"
    (tmp_path / "cookies.txt").write_text(f"{refused}\n{COOKIE}\nold.example\tFALSE\t/\tFALSE\t5\ta\tb\n")
    run = cli("login", "--cookies", tmp_path / "cookies.txt", "--json", cwd=space.path)
    assert run.json == {
        "sites": ["127.0.0.1", "bad.example"],
        "cookies": 2,
        "notes": ["Left out 1 expired cookie."],
    }
    assert space.browse(members.base + "/private").signed_in
    assert "dredge" in (space.path / space.download(members.base + "/private", render=True).file).read_text()
    archive = (200, {"Content-Type": "application/zip"}, b"PK\3\4 minutes")
    url = members.serve(
        "/m.zip", lambda r: archive if "abc123" in r.headers.get("Cookie", "") else (403, {}, "")
    )
    assert (space.path / space.download(url, render=True).file).read_bytes() == archive[2]
    assert "abc123" not in (space.path / "logs/webfetch-history.jsonl").read_text()


def test_a_url_limits_an_import_to_its_site(space, tmp_path):
    lines = (f"{host}\tFALSE\t/\tTRUE\t0\ta\tb" for host in (".a.example", "id.a.example", "nota.example"))
    (tmp_path / "c.txt").write_text("\n".join(lines))
    assert space.login("https://www.a.example", cookies=tmp_path / "c.txt").sites == [
        "a.example",
        "id.a.example",
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"# Netscape HTTP Cookie File\n\n{COOKIE}\n",
        f"\r\n{COOKIE}  \r\n",
        COOKIE.replace("\t", "    "),
        COOKIE.replace("FALSE", "false"),
        COOKIE.replace("\t0\t", "\t\t"),
        f"Cookies from my laptop\n{COOKIE}",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cookie_files_as_people_save_them(space, tmp_path, text, encoding):
    (tmp_path / "c.txt").write_bytes(text.encode(encoding))
    assert space.login(cookies=tmp_path / "c.txt").cookies == 1
    assert space._context.browser.jar.header_for("http://127.0.0.1/x") == "sid=abc123"


@pytest.mark.parametrize(
    ("text", "why"), [("", "no cookies"), ('[{"name": "a"}]', "JSON"), ("a=b", "line 1")]
)
def test_a_file_that_is_not_cookies_says_why(text, why):
    with pytest.raises(WebspaceError, match=why):
        parse_cookies_txt(text)


def test_where_a_cookie_is_sent():
    (cookie,), _ = parse_cookies_txt(f".a.example\tTRUE\t/docs\tTRUE\t{time.time() + 99:.0f}\tk\t")
    assert cookie["value"] == ""
    assert all(is_sent_to(cookie, url) for url in ("https://a.example/docs", "https://x.a.example/docs/1"))
    elsewhere = ("http://a.example/docs", "https://nota.example/docs", "https://a.example/docs2")
    assert not any(is_sent_to(cookie, url) for url in elsewhere)
