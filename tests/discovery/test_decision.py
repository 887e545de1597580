import json
import re
import threading

import pytest
from loopback import HTML

NOISE = "Subscribe to our newsletter today."
PAGE = (
    f"# Tide tables\n\nHigh water is at noon.\n\n{NOISE}\n\n```\nSubscribe()\n```\n\nLow water is at six.\n"
)


class Model:
    """Says no, with probability 1 - `doubt`, to whatever is about pasta or subscribing."""

    def __init__(self, doubt=0.05):
        self.doubt = doubt
        self.calls = []

    def decide(self, state, questions):
        self.calls.append((state, questions))
        return {
            name: {"type": "noul", "noul": self.answer(state, q["instructions"])}
            for name, q in questions.items()
        }

    def answer(self, state, question):
        subject = state.get("text", question)
        is_off = "Subscribe" in question or (
            "need" in state and ("Pasta" in subject) != (state["need"] == "dinner")
        )
        return self.doubt if is_off else 0.9


@pytest.fixture
def page(site):
    return site.serve("/tides.md", PAGE, headers={"Content-Type": "text/markdown"})


def titles(found):
    return [result.title for result in found.web + found.news]


@pytest.mark.parametrize(("doubt", "dropped"), [(0, 1), (0.3, 1), (0.31, 0)])
def test_a_title_is_dropped_at_a_confidence_of_seven_tenths(engines, open_space, doubt, dropped):
    model = Model(doubt)
    found = open_space(decision_model=model).search("tide")
    assert (found.dropped, "Pasta recipes" in titles(found)) == (dropped, not dropped)
    ((state, questions),) = model.calls
    assert (state, len(questions)) == ({"need": "tide"}, 3)


def test_the_cache_is_unfiltered_and_a_hit_is_filtered_again(engines, open_space):
    space = open_space(decision_model=Model())
    assert titles(space.search("tide")) == ["Tide tables", "Spring tide due"]
    assert titles(space.search("tide", need="dinner")) == ["Pasta recipes"]
    assert len(titles(open_space().search("tide"))) == 3
    assert len(engines.site.hits) == 2


def test_all_dropped_gives_a_hint_and_captures_nothing(engines, site, open_space):
    engines.web(("Pasta", site.serve("/", "x")))
    found = open_space(decision_model=Model()).search("tide", source="web", capture=1)
    assert (found.web, site.hits) == ([], []) and "Change the query" in str(found)


def test_questions_are_batched(engines, open_space):
    engines.news(*[(f"{'Pasta' if n % 2 else 'Tide'} {n}", f"https://paper.example/{n}") for n in range(100)])
    model = Model()
    found = open_space(decision_model=model).search("tide", source="news")
    assert [len(questions) for _, questions in model.calls] == [64, 36]
    assert titles(found) == [f"Tide {n}" for n in range(0, 100, 2)]


def test_noise_leaves_the_view_and_never_the_stored_text(page, open_space):
    space = open_space(decision_model=Model())
    fetched = space.fetch(page)
    assert fetched.text == PAGE.replace(f"{NOISE}\n\n", "").strip()
    assert "1 block of noise" in fetched.notes[0]
    assert (space.path / fetched.file).read_text().endswith(PAGE)
    assert NOISE in str(space.read(fetched.id))


@pytest.mark.parametrize("options", [{"keep_links": True}, {"format": "html"}, {"format": "json"}])
def test_other_views_keep_their_noise_but_the_page_is_judged(page, open_space, options):
    model = Model()
    assert NOISE in open_space(decision_model=model).fetch(page, need="tides", **options).text
    assert ["text" in state for state, _ in model.calls] == [True]


def test_noise_verdicts_are_cached_and_the_page_is_judged_every_time(site, page, open_space):
    model = Model()
    open_space(decision_model=model).fetch(page, need="tides")
    assert NOISE not in model.calls[1][0]["text"]
    space = open_space(decision_model=model)
    hidden = space.fetch(page, need="dinner")
    assert hidden.cached and "Try another source" in hidden.text and hidden.file in hidden.text
    assert "High water" not in str(hidden)
    assert [len(questions) for _, questions in model.calls] == [4, 1, 1]
    site.serve("/tides.md", f"{PAGE}\nSubscribe again.\n", headers={"Content-Type": "text/markdown"})
    assert "again" not in space.fetch(page, force=True).text
    assert len(model.calls[3][1]) == 1


def test_the_need_is_the_option_else_the_topic(page, open_space):
    model = Model()
    space = open_space(topic="dinner", decision_model=model)
    assert "Try another source" in space.fetch(page).text
    assert "High water" in space.fetch(page, need="tides").text
    assert "Low water" in space.fetch(page, offset=15).text


def test_verdicts_from_before_a_failure_are_kept(site, open_space):
    url = site.serve(
        "/a.md", "".join(f"Line {n}.\n\n" for n in range(70)), headers={"Content-Type": "text/markdown"}
    )
    model = Model()
    model.decide = lambda *asked: {} if model.calls else Model.decide(model, *asked)
    space = open_space(decision_model=model)
    assert "nothing was filtered" in space.fetch(url).notes[0]
    del model.decide
    assert not space.fetch(url).notes
    assert [len(questions) for _, questions in model.calls] == [64, 6]


def test_noise_in_a_focused_view_leaves_the_line_numbers(site, open_space):
    text = f"{'Filler words go here. ' * 200}\n\n# Other\n\n{NOISE} Ebb.\n\nThe ebb runs west.\n"
    url = site.serve("/a.md", text, headers={"Content-Type": "text/markdown"})
    plain = open_space().fetch(url, focus="ebb", max_chars=500).text
    view = open_space(decision_model=Model()).fetch(url, focus="ebb", max_chars=500).text
    assert NOISE in plain and NOISE not in view and "runs west" in view
    assert re.findall(r"\[line \d+\]", view) == re.findall(r"\[line \d+\]", plain) != []


def test_a_page_of_nothing_but_noise_is_shown(site, open_space):
    url = site.serve("/a.md", NOISE, headers={"Content-Type": "text/markdown"})
    assert open_space(decision_model=Model()).fetch(url).text == NOISE


def test_with_no_model_everything_comes_with_no_warning(engines, page, open_space):
    space = open_space(topic="dinner")
    fetched, found = space.fetch(page), space.search("tide")
    assert (fetched.text, fetched.notes, len(titles(found)), found.warnings) == (PAGE.strip(), [], 3, [])


@pytest.mark.parametrize(
    "decide",
    [
        lambda state, questions: 1 / 0,
        lambda state, questions: "yes",
        lambda state, questions: {},
        lambda state, questions: dict.fromkeys(list(questions)[1:], 0),
        lambda state, questions: dict.fromkeys(questions, -3),
        lambda state, questions: dict.fromkeys(questions, float("nan")),
        lambda state, questions: {name: {"noul": "no"} for name in questions},
    ],
)
def test_a_failing_model_filters_nothing_and_is_not_remembered(engines, page, open_space, decide):
    model = Model()
    model.decide = decide
    space = open_space(decision_model=model)
    fetched, found = space.fetch(page, need="dinner"), space.search("tide")
    assert (fetched.text, len(titles(found))) == (PAGE.strip(), 3)
    assert "nothing was filtered" in fetched.notes[0] and "nothing was filtered" in found.warnings[0]
    del model.decide
    assert NOISE not in space.fetch(page).text


def test_a_stalled_model_is_left_behind_and_rested(page, open_space):
    model, release = Model(), threading.Event()
    model.decide = lambda *asked: model.calls.append(asked) or release.wait()
    space = open_space({"decision.timeout": 0.3}, decision_model=model)
    notes = [space.fetch(page).notes[0] for _ in range(3)]
    release.set()
    assert "decision.timeout" in notes[0] and "stalled" in notes[2] and len(model.calls) == 1


def test_an_object_that_is_no_model(page, open_space):
    assert "decide(state, questions)" in open_space(decision_model=object()).fetch(page).notes[0]


@pytest.mark.parametrize("suffix", ["", "/v1/", "/v1/systemone"])
def test_system_one_from_the_users_config(engines, site, cli, tmp_path, as_json, suffix):
    def answer(handler):
        asked = json.loads(handler.body)
        return as_json({"answers": Model().decide(asked["state"], asked["questions"])})

    site.serve("/v1/systemone", answer)
    (tmp_path / "home/config.toml").write_text(f'[decision]\nurl = "{site.base}{suffix}"\nkey = "k-hush"\n')
    found = cli("search", "tide", "--need", "dinner", "--json").json
    assert ([result["title"] for result in found["web"]], found["news"]) == (["Pasta recipes"], [])
    (hit,) = site.hits
    body = json.loads(hit.body)
    assert (hit.headers["authorization"], body["model"]) == ("Bearer k-hush", "jev-latest")
    assert (body["questions"]["q1"]["type"], set(body["questions"]["q1"]["criteria"])) == (
        "noul",
        {"true", "false"},
    )


@pytest.mark.parametrize("takes_schema", [True, False])
def test_chat_on_a_local_server_needs_no_allowed_host(engines, site, open_space, as_json, takes_schema):
    def answer(handler):
        asked = json.loads(handler.body)
        if asked["response_format"]["type"] == "json_schema" and not takes_schema:
            return as_json({}, 400)
        lines = re.findall(r"^(q\d+): (.*)", asked["messages"][-1]["content"], re.MULTILINE)
        answers = json.dumps({name: 0.1 if "Pasta" in line else 1 for name, line in lines})
        return as_json(
            {"choices": [{"message": {"content": f"<think>{{hm}}</think>```json\n{answers}\n```"}}]}
        )

    site.serve("/v1/chat/completions", answer)
    settings = {"decision": {"url": site.base, "protocol": "chat", "model": "small"}}
    settings["network"] = {"only_allowed_hosts": False, "allowed_hosts": []}
    assert titles(open_space(settings).search("tide")) == ["Tide tables", "Spring tide due"]
    body = json.loads(site.hits[0].body)
    assert (body["model"], body["temperature"]) == ("small", 0)
    assert body["response_format"]["json_schema"]["schema"]["required"] == ["q1", "q2", "q3"]


@pytest.mark.parametrize("protocol", ["systemone", "chat"])
@pytest.mark.parametrize(
    "reply", [(500, {}, ""), (200, HTML, "<p>"), (200, {}, '{"answers": 3, "choices": []}'), None]
)
def test_a_failing_server_filters_nothing(make_site, page, open_space, protocol, reply):
    server = make_site()
    for path in ("/v1/systemone", "/v1/chat/completions"):
        server.routes[path] = reply or (lambda _: server.closing.wait() and None)
    space = open_space({"decision": {"url": server.base, "protocol": protocol, "timeout": 0.5}})
    fetched = space.fetch(page, need="dinner")
    assert fetched.text == PAGE.strip() and "nothing was filtered" in fetched.notes[0]


def test_a_model_with_no_address_is_a_warning(page, cli):
    run = cli("fetch", page, env={"WEBSPACE_DECISION_MODEL": "small"})
    assert (run.code, NOISE in run.out) == (0, True) and "decision.url is not set" in run.err


@pytest.mark.parametrize("names_it", [True, False])
@pytest.mark.parametrize(
    "refused", [[], ["temperature"], ["reasoning_effort"], ["temperature", "reasoning_effort"]]
)
def test_chat_gives_up_what_the_server_refuses(engines, site, open_space, as_json, refused, names_it):
    def answer(handler):
        asked = json.loads(handler.body)
        if wrong := next((name for name in refused if name in asked), None):
            message = f"Unsupported value: '{wrong}' does not support that." if names_it else "Bad request"
            return as_json({"error": {"message": message, "type": "invalid_request_error"}}, 400)
        return as_json({"choices": [{"message": {"content": '{"q1": 1, "q2": 0, "q3": 1}'}}]})

    site.serve("/v1/chat/completions", answer)
    space = open_space({"decision": {"url": site.base, "protocol": "chat", "model": "small"}})
    assert titles(space.search("tide")) == ["Tide tables", "Spring tide due"]
    first, last = (json.loads(site.hits[n].body) for n in (0, -1))
    assert (first["reasoning_effort"], first["temperature"]) == ("none", 0)
    if names_it:
        assert (set(first) - set(last), last["response_format"]["type"]) == (set(refused), "json_schema")


def test_the_servers_explanation_is_passed_on_without_the_key(engines, site, open_space, as_json):
    site.routes["/v1/chat/completions"] = as_json({"error": {"message": "k-hush has no model 'big'."}}, 404)
    space = open_space({"decision": {"url": site.base, "protocol": "chat", "model": "big", "key": "k-hush"}})
    assert "HTTP 404: [key] has no model 'big'. Check decision.key" in space.search("tide").warnings[0]
