import pytest

from webspace import WebspaceError
from webspace.discovery import apis as apis_operation

CATALOG = """\ufeff# Sponsor
### Sponsored
| [Paid](https://paid.example) | Buy this | No | Yes | Yes |
## Index
* [Animals](#animals)

### Animals
API | Description | Auth | HTTPS | CORS
|:---|:---|:---|:---|:---|
| [Cat Facts](https://cats.example/a_(b)) | Daily cat \\| kitten facts | No | Yes | No | |
[Fish](http://fish.example/ )   | Tide and fish data | `No` | No | Unknown
| [Dogs](https://dogs.example) | Dog pictures | `apiKey` | Yes | No |

**[Back to Index](#index)**
### Art & Design
| [Museum](https://art.example) | Paintings of the tide | No | Yes | Yes |
### Locked
| [Vault](https://vault.example) | Secrets | OAuth | Yes | Yes |
## License
| [Stray](https://stray.example) | Not an API | No | Yes | Yes |
""".replace("\n", "\r\n")
CATEGORIES = ["Animals", "Art & Design", "Locked"]


@pytest.fixture(autouse=True)
def catalog(site, monkeypatch):
    monkeypatch.setenv("WEBSPACE_APIS_CATALOG_URL", site.serve("/README.md", CATALOG, headers={}))


def test_no_category_lists_the_categories(cli, site):
    assert cli("apis").out.splitlines() == cli("apis", "--json").json["categories"] == CATEGORIES
    assert len(site.hits) == 1
    cli("apis", "--force")
    assert len(site.hits) == 2


def test_a_category_lists_its_keyless_apis(cli):
    assert [tuple(api.values()) for api in cli("apis", "aNIMALS", "--json").json["apis"]] == [
        ("Cat Facts", "Daily cat | kitten facts", True, "https://cats.example/a_(b)", "Animals"),
        ("Fish", "Tide and fish data", False, "http://fish.example/", "Animals"),
    ]
    assert "- Fish: Tide and fish data (HTTPS: no) http://fish.example/" in cli("apis", "animals").out


@pytest.mark.parametrize("typed", ["ART & DESIGN", " art and design ", "art-design"])
def test_a_category_as_people_type_it(space, typed):
    assert space.apis(typed).category == "Art & Design"


def test_an_unknown_category(cli):
    run = cli("apis", "Plants")
    assert (run.code, run.out.startswith("[Not found]"), run.out.splitlines()[1:]) == (1, True, CATEGORIES)
    record = cli("apis", "Plants", "--json").json
    assert (record["error"]["code"], record["categories"]) == ("unknown_category", CATEGORIES)


def test_keywords(space):
    assert [api.name for api in space.apis(keyword="TIDE").apis] == ["Fish", "Museum"]
    assert [api.name for api in space.apis("animals", keyword="data tide").apis] == ["Fish"]
    assert str(space.apis(keyword="dog")) == str(space.apis("locked")) == "No keyless API matches."


@pytest.mark.parametrize(
    "fault", [(500, {}, ""), (200, {}, "<html>Sign in to the wifi</html>"), lambda _: None]
)
def test_a_stale_copy_serves_when_the_catalog_cannot_be_had(site, open_space, fault):
    space = open_space({"apis.cache_hours": 0})
    good, site.routes["/README.md"] = site.routes["/README.md"], fault
    with pytest.raises(WebspaceError):
        space.apis()
    site.routes["/README.md"] = good
    assert not space.apis().stale
    site.routes["/README.md"] = fault
    listed = space.apis()
    assert (listed.stale, listed.categories) == (True, CATEGORIES) and "could not be renewed" in str(listed)


def test_a_stalled_download_ends_at_the_limit(site, space, monkeypatch):
    assert apis_operation.LIMIT_SECONDS == 30
    monkeypatch.setattr(apis_operation, "LIMIT_SECONDS", 0.3)
    site.serve("/README.md", lambda _: site.closing.wait() and None)
    with pytest.raises(WebspaceError, match="timeout"):
        space.apis()


def test_a_long_list_is_bounded(site, space):
    site.serve("/README.md", "### Many\n" + "| [A](https://a.example) | B | No | Yes | No |\n" * 500)
    listed = space.apis("many")
    assert len(listed.apis) == 500 and "[380 more. Narrow" in str(listed)
