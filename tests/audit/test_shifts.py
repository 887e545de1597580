"""Claims that keep a source's words and change its meaning, and what the audit says of them."""

import tomllib
from pathlib import Path

import pytest

from webspace.audit.quotes.matching import QuoteFinder
from webspace.audit.support import SentenceIndex, weigh

SOURCES = tomllib.loads(Path(__file__).with_name("shifts.toml").read_text(encoding="utf-8"))["source"]
PAIRS = {error: (source["text"], twin, error) for source in SOURCES for _, twin, error in source["claims"]}
INSTALLERS = "Britain had 9,300 trained installers at the end of 2024 and will need 33,700 by 2028."


def weighed(claim, text):
    return weigh(claim, [SentenceIndex(QuoteFinder(text).sentences)])


@pytest.fixture
def audit_against(space, capture_markdown):
    def run(claim, text):
        (found,) = space.audit(text=f"{claim} [source]({capture_markdown('/a', text).url})").claims
        return found

    return run


@pytest.mark.parametrize(("text", "twin", "error"), PAIRS.values(), ids=PAIRS)
def test_an_error_is_doubted_and_its_twin_is_not(text, twin, error):
    right, wrong = weighed(twin, text), weighed(error, text)
    assert right.is_found and right.unsupported == []
    assert not wrong.is_found and wrong.score < right.score
    assert wrong.unsupported and all(words in error for words in wrong.unsupported)


@pytest.mark.parametrize(
    ("source", "twin", "error"),
    [
        (
            "The study did not find that age affected efficiency.",
            "The study did not find an effect of age on efficiency.",
            "The study found that age affected efficiency.",
        ),
        (
            "Smoking status did not modify the association.",
            "The researchers found that smoking did not modify the association.",
            "The researchers found that smoking status modified the association.",
        ),
        (
            "These figures do not include people living in care homes or prisons.",
            "The figures exclude people living in care homes.",
            "The figures include people living in care homes.",
        ),
        (
            "Unlike its predecessor, the library no longer depends on OpenSSL.",
            "The library does not depend on OpenSSL any more.",
            "The library still depends on OpenSSL.",
        ),
        (
            "The treaty was signed in 1648 but was never ratified by the Spanish crown.",
            "The Spanish crown never ratified the treaty.",
            "The Spanish crown ratified the treaty.",
        ),
    ],
)
def test_a_dropped_negation_is_doubted_whatever_the_score(source, twin, error):
    assert weighed(twin, source).is_found
    assert weighed(error, source).negation and not weighed(error, source).is_found


@pytest.mark.parametrize(
    ("claim", "source", "words", "reason"),
    [
        ("The drug reduces night pain.", "The drug may reduce night pain.", "reduces", 'says "may"'),
        ("All farms lost their crop.", "Some farms lost their crop.", "All", 'says "Some"'),
        ("Noise caused poor sleep.", "Noise was associated with poor sleep.", "caused", "only a link"),
        ("Sales fell because of the strike.", "Sales fell after the strike.", "because", "does not"),
    ],
)
def test_the_reason_and_the_marked_words_name_the_change(audit_against, claim, source, words, reason):
    found = audit_against(claim, source)
    assert (found.status, found.unsupported) == ("doubtful", [words])
    assert reason in found.reason and f"⟦{words}⟧" in str(found)


@pytest.mark.parametrize(
    ("claim", "status", "reason"),
    [
        ("Britain will need 33,700 installers by 2028.", "found", None),
        ("Britain had 9,300 installers in 2024.", "found", None),
        ("Britain will need 31,100 installers by 2028.", "doubtful", "31,100 where the source has 33,700"),
        ("Britain has 450 training centres.", "doubtful", "450 is not in or near"),
    ],
)
def test_another_figure_is_offered_only_if_it_measures_the_same_thing(audit_against, claim, status, reason):
    found = audit_against(claim, INSTALLERS)
    assert found.status == status
    assert found.reason is None if reason is None else reason in found.reason


def test_a_country_mentions_its_adjective(audit_against):
    found = audit_against(
        "German exports of steel fell in spring.", "Exports of steel from Germany fell in spring."
    )
    assert (found.status, found.reason) == ("found", None)
