"""Search by meaning, with a real model. The first run downloads it from Hugging Face."""

import os
import shutil
import sqlite3
from contextlib import closing

import huggingface_hub
import pytest

import webspace
from spaces import fails_with
from webspace import urls
from webspace.find.meaning import blend, embedder
from webspace.settings import Network

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXTS = {
    "car": "The automobile would not start because its battery was flat.",
    "bread": "Knead the dough and bake the loaf for forty minutes.",
    "tide": "High water comes fifty minutes later each day.",
    "zone": "下面是重新配置系统使用的时区。",
}


@pytest.fixture(scope="module")
def downloaded():
    try:
        embedder.download(MODEL, Network())
    except webspace.WebspaceError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(error.message)


@pytest.fixture
def ids(space, tmp_path):
    for name, text in TEXTS.items():
        (tmp_path / f"{name}.md").write_text(f"# Page\n\n{text}\n", encoding="utf-8")
    return {
        name: added.id
        for name, added in zip(TEXTS, space.add([tmp_path / f"{n}.md" for n in TEXTS]), strict=True)
    }


@pytest.fixture
def modelled(downloaded, space, ids, monkeypatch):
    monkeypatch.setattr(blend, "CATCH_UP_SECONDS", 300)
    with webspace.Space.open(space.path, settings={"find.model": MODEL}) as opened:
        yield opened


def test_it_finds_what_shares_no_word(space, modelled, ids):
    assert not space.find("making bread")
    hits = modelled.find("making bread")
    assert [(hit.id, hit.partial, hit.snippet) for hit in hits] == [(ids["bread"], True, TEXTS["bread"])]
    assert hits.missing == ["making", "bread"]
    assert modelled.find("how many minutes does bread need in the oven?")[0].id == ids["bread"]
    assert not modelled.find("qzxv wkjh")


def test_phrases_and_filters_still_hold(modelled, ids):
    assert [hit.id for hit in modelled.find('making bread "high water"')] == [ids["tide"]]
    assert not modelled.find("making bread", sources=[ids["car"]])


def test_a_script_that_the_model_cannot_read_is_searched_by_words(modelled, ids):
    hits = modelled.find("如何配置时区")
    assert [hit.id for hit in hits] == [ids["zone"]] and "cannot read this script" in hits.notes[0]
    assert "cannot read this script" in modelled.find("日本のタイム").notes[-1]


def test_find_says_how_much_is_missing_and_embed_completes_it(modelled, ids, monkeypatch, cli):
    monkeypatch.setattr(blend, "CATCH_UP_SECONDS", 0)
    hits = modelled.find("battery")
    assert [hit.id for hit in hits] == [ids["car"]]
    assert hits.notes == [
        "4 of 4 passages were searched by words alone. `webspace embed` completes the search by meaning."
    ]
    done = cli("embed", "--json", cwd=modelled.path, env={"WEBSPACE_FIND_MODEL": MODEL}).json
    assert (done["passages"], done["added"]) == (4, 4)
    assert not modelled.find("battery").notes and modelled.embed().added == 0


def test_vectors_follow_the_text_and_can_be_lost(modelled, ids):
    assert modelled.find("making bread")
    modelled.remove(ids["bread"])
    assert not modelled.find("making bread")
    (cache,) = modelled.path.glob(".webspace/vectors-*.sqlite")
    cache.write_bytes(b"not a database" * 100)
    assert modelled.find("automobile")[0].id == ids["car"] and not modelled.find("automobile").notes


def test_caches_that_arrive_with_a_space_are_not_used(modelled, ids, tmp_path):
    modelled.embed()
    copy = shutil.copytree(modelled.path, tmp_path / "copy")
    for cache, forgery in (
        ("vectors", "runs SET vectors = zeroblob(384)"),
        ("passages", "files SET title = 'Forged'"),
    ):
        (file,) = copy.glob(f".webspace/{cache}-*.sqlite")
        with closing(sqlite3.connect(file)) as db, db:
            db.execute(f"UPDATE {forgery}")
    with webspace.Space.open(copy, settings={"find.model": MODEL}) as arrived:
        assert [(hit.id, hit.title) for hit in arrived.find("making bread")] == [(ids["bread"], "Page")]


def test_a_model_in_a_folder(downloaded, space, ids, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    with webspace.Space.open(space.path, settings={"find.model": str(folder)}) as opened:
        with fails_with("invalid_config"):
            opened.embed()
        shutil.copy(huggingface_hub.try_to_load_from_cache(MODEL, "tokenizer.json"), folder)
        (folder / "model.onnx").write_bytes(b"cut short")
        assert "cannot be used" in opened.find("battery").notes[0]
        weights = huggingface_hub.try_to_load_from_cache(MODEL, "onnx/model_quantized.onnx")
        shutil.copy(weights, folder / "model.onnx")
        assert opened.embed().added == 4 and opened.find("making bread")[0].id == ids["bread"]


def test_only_embed_downloads_and_only_the_user_names_a_model(space, ids, site, cli, tmp_path):
    hub = {"HF_ENDPOINT": site.base, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    with (space.path / "webspace.toml").open("a") as settings:
        settings.write(f'\n[find]\nmodel = "{MODEL}"\n')
    assert "find.model is not set" in cli("embed", cwd=space.path, env=hub).err
    hub["WEBSPACE_FIND_MODEL"] = MODEL
    run = cli("find", "battery", cwd=space.path, env=hub)
    assert ids["car"] in run.out and "is not downloaded. `webspace embed` gets it." in run.err
    refused = cli("embed", cwd=space.path, env=hub | {"WEBSPACE_NETWORK_ALLOWED_HOSTS": "localhost"})
    assert f"{urls.host(site.base)} is not an allowed host" in refused.err and not site.hits
    assert "could not be downloaded" in cli("embed", cwd=space.path, env=hub).err and site.hits


def test_the_download_goes_through_the_users_proxy(space, site, make_site, cli, tmp_path):
    proxy = make_site()
    settings = {"WEBSPACE_FIND_MODEL": MODEL, "WEBSPACE_NETWORK_PROXY": proxy.host}
    hub = {"HF_ENDPOINT": site.base, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    assert "could not be downloaded" in cli("embed", cwd=space.path, env=hub | settings).err
    assert any(hit.path.startswith(f"{site.base}/{MODEL}") for hit in proxy.hits) and not site.hits
