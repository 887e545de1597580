import gzip

import pytest
from loopback import HTML, article

from webspace import WebspaceError

pytestmark = pytest.mark.usefixtures("shared")

SEARCH = """<form action=/results><input name=q placeholder='Look for'>
<label>Port <select name=port><option value=d>Dover<option value=c>Calais</select></label>
<input type=hidden name=page value=1><button>Search</button></form>"""
TABS = """<p id=text>The summer timetable.</p>
<button onclick="setTimeout(() => text.textContent = 'The winter timetable.', 400)">Winter</button>"""


def everything_in(space):
    found = (path for path in space.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return b"".join(gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in found)


@pytest.fixture
def search(site):
    site.serve("/results", lambda request: (200, HTML, article("Results", f"Asked {len(request.path)}.")))
    return site.serve("/", article("Search", SEARCH))


def test_actions_run_in_order_and_the_page_is_stored_under_its_own_address(site, space, search):
    start = space.browse(search)
    steps = [{"fill": "Look for", "value": "neap tide"}, {"select": "Port", "value": "Calais"}]
    page = space.browse(search, actions=[*steps, {"press": "Enter", "on": "[name=q]"}, {"wait_for": "Asked"}])
    assert (page.status, page.url) == ("new", f"{site.base}/results?q=neap+tide&port=c&page=1")
    assert space.read(search).id == start.id != page.id
    assert "neap" not in (space.path / "logs/webfetch-history.jsonl").read_text()


def test_the_command_keeps_the_order_of_its_options(site, space, search, cli):
    steps = ["--fill", "[name=q]", "a", "--click", "Search", "--wait-for", "Asked", "--click", "Home"]
    run = cli(
        "browse", search, *steps, "--fill", "[name=q]", "b", "--press", "Enter", "--json", cwd=space.path
    )
    assert run.json["url"].endswith("?q=b&port=d&page=1")
    assert [hit.path[:12] for hit in site.hits if "results" in hit.path] == ["/results?q=a", "/results?q=b"]


def test_every_listed_target_can_be_acted_on_in_the_page_left_open(site, space):
    controls = """<p id=log>Pressed:</p><div><button>One</button><button>Two</button></div><div id=host></div>
    <button hidden>Unseen</button><script>
    host.attachShadow({mode: 'open'}).innerHTML = '<div><button>Three</button></div>';
    onclick = (event) => log.append(' ' + event.composedPath()[0].textContent);
    </script>"""
    page = space.browse(site.serve("/", article("Panel", controls, SEARCH)), elements=True)
    assert [(element.kind, element.label) for element in page.elements][:7] == [
        *(("button", "One"), ("button", "Two"), ("button", "Three")),
        *(("field", "Look for"), ("select", "Port"), ("button", "Search"), ("link", "Home")),
    ]
    assert page.elements[4].options == ["Dover", "Calais"]
    assert 'field "Look for": input[name="q"]' in str(page)
    for element in reversed(page.elements[:3]):
        page = space.browse(actions=[{"click": element.target}], scroll=0)
    assert "Pressed: Three Two One" in page.text
    assert site.count("/") == 1


def test_the_list_of_elements_is_bounded(site, space):
    links = "<p>" + " ".join(f"<a href=/n/{n}>Link {n}</a>" for n in range(1500)) + "</p>"
    page = space.browse(site.serve("/", article("Index", links, SEARCH)), elements=True, max_chars=3000)
    assert len(str(page)) < 8000
    assert page.elements[0].kind == "field"
    assert "more elements not listed" in page.notes[-1]


def test_a_page_changed_in_place_is_a_source_of_its_own(site, space):
    url = site.serve("/", article("Timetable", TABS))
    summer = space.browse(url)
    winter = space.browse(url, actions=[{"click": "Winter"}])
    assert (winter.status, "winter timetable" in winter.text) == ("new", True)
    assert space.browse(url, actions=[{"click": "Winter"}]).status == "same"
    assert space.fetch(url).id == space.read(url).id == summer.id
    assert [(revisit.id, revisit.status) for revisit in space.refresh().sources] == [(summer.id, "same")]
    assert {revisit.status for revisit in space.refresh(offline=True).sources} == {"same"}
    assert "summer timetable" in space.read(summer.id).text
    assert "winter timetable" in space.read(winter.id).text


def test_a_link_that_opens_a_window_is_followed(site, space):
    other = site.serve("/other", article("Elsewhere"))
    url = site.serve("/", article("Start", "<a href=/other target=_blank>Open it</a>"))
    assert space.browse(url, actions=[{"click": "Open it"}]).url == other


def test_a_link_to_a_file_says_so_and_leaves_the_page_usable(site, space):
    site.serve("/a.zip", b"PK\3\4", headers={"Content-Type": "application/zip"})
    url = site.serve("/", article("Start", "<a href=/a.zip>Archive</a>"))
    with pytest.raises(WebspaceError) as caught:
        space.browse(url, actions=[{"click": "Archive"}])
    assert (caught.value.code, "/a.zip" in caught.value.hint) == ("binary_blocked", True)
    assert space.browse().title == "Start"


def test_a_password_is_kept_nowhere_even_if_the_site_gives_it_back(site, space):
    form = """<form action=/in><input type=password name=k oninput="setAttribute('value', value)"></form>"""
    site.serve("/in", lambda request: (200, HTML, article("Welcome", f"You asked for {request.path}")))
    url = site.serve("/", article("Gate", form))
    space.browse(url, actions=[{"fill": "[name=k]", "value": "c0rrect h&rse"}])
    page = space.browse(actions=[{"press": "Enter"}], elements=True)
    assert "/in?k=c0rrect+h%26rse" in [hit.path for hit in site.hits]
    assert page.title == "Welcome"
    assert b"c0rrect" not in everything_in(space) + str(page).encode() + space.git("log").stdout.encode()


def test_a_secret_is_typed_only_on_its_own_hosts(site, make_site, open_space, search):
    space = open_space(settings={"secrets": {"word": {"value": "s3same-open", "hosts": [site.host]}}})
    steps = [{"fill": "[name=q]", "value": "{{secret:word}}"}, {"press": "Enter"}]
    page = space.browse(search, actions=steps)
    assert any("q=s3same-open" in hit.path for hit in site.hits)
    assert b"s3same" not in everything_in(space) + str(page).encode()
    with pytest.raises(WebspaceError) as caught:
        space.browse(make_site().serve("/", article("Other", SEARCH)), actions=steps)
    assert caught.value.code == "secret_refused"


@pytest.mark.parametrize(
    ("action", "why"),
    [
        ({"click": "#nothing"}, "nothing visible matched"),
        ({"click": "]] not a selector"}, "nothing visible matched"),
        ({"fill": "button", "value": "hunter22"}, "takes no text"),
        ({"select": "Port", "value": "hunter22"}, "no such option"),
        ({"press": "hunter22"}, "no such key"),
    ],
)
def test_a_failed_action_is_named_without_its_value(space, search, monkeypatch, action, why):
    monkeypatch.setattr("webspace.net.browser.actions.FIND_SECONDS", 1.5)
    with pytest.raises(WebspaceError) as caught:
        space.browse(search, actions=[{"wait_for": "form"}, action])
    assert (caught.value.code, caught.value.message[:8]) == ("action_failed", "Action 2")
    assert why in caught.value.message
    assert b"hunter22" not in everything_in(space) + str(caught.value).encode()
    assert space.browse().title == "Search"


@pytest.mark.parametrize(
    "action", ["click", {}, {"hover": "a"}, {"fill": "a"}, {"click": ""}, {"click": "a", "press": "b"}]
)
def test_a_malformed_action_is_refused_before_the_page_is_opened(site, space, search, action):
    with pytest.raises(WebspaceError) as caught:
        space.browse(search, actions=[action])
    assert (caught.value.code, site.hits) == ("invalid_argument", [])


def test_a_sign_in_wall_is_not_stored_but_its_fields_are_listed(members, space):
    url = members.base + "/private"
    with pytest.raises(WebspaceError) as caught:
        space.browse(url)
    assert caught.value.code == "login_required"
    page = space.browse(url, elements=True)
    assert (page.status, [element.kind for element in page.elements]) == (
        "unsaved",
        ["field", "password", "button"],
    )
    assert space.list() == []


def test_a_click_follows_a_new_window_whose_server_is_slow(site, space):
    site.serve("/slow", lambda _: site.closing.wait(1.5) or (200, HTML, article("Ferries")))
    url = site.serve("/", article("Links", "<p><a href=/slow target=_blank>Timetable</a></p>"))
    assert space.browse(url, actions=[{"click": "Timetable"}]).title == "Ferries"
