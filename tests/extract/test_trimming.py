"""Rules that settle what the model is unsure of. Each gets the model's chances from the test."""

from turbohtml import parse

from webspace.extract.elements.links import Addresses
from webspace.extract.normalise import normalise
from webspace.extract.select.outline import Outline
from webspace.extract.select.structure import choose_by_model, keep_standfirst
from webspace.extract.select.trimming import (
    drop_comments,
    drop_empty_labels,
    drop_second_copies,
    drop_teasers,
)

A, B, C = (
    f"In week {n} the surveyors lifted the tiles, dried them in the shed by the sluice, and weighed the silt."
    for n in range(3)
)


def outline_of(html):
    page = parse(html)
    return Outline(normalise(page, Addresses(page, None)))


def paragraphs(*texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def without_second_copies(*texts):
    keep = [True] * len(texts)
    drop_second_copies(outline_of(paragraphs(*texts)), keep)
    return [text for text, kept in zip(texts, keep, strict=True) if kept]


def test_a_passage_printed_twice_in_a_row_is_kept_once():
    assert without_second_copies(C, "Ann", A, "Bo", B, "Ann", A, "Bo", B) == [C, "Ann", A, "Bo", B]


def test_a_refrain_and_short_repeats_stay():
    for texts in (["open()", A, "close()", A], [A, "No.", "No.", B]):
        assert without_second_copies(*texts) == texts


def test_a_label_goes_with_what_it_introduces():
    keep = [True, True, True, False]
    drop_empty_labels(outline_of(paragraphs("We found:", A, "More topics:", B)), keep, None)
    assert keep == [True, True, False, False]


def test_a_standfirst_stays_unless_the_text_repeats_it():
    for standfirst, stays in ((C, True), (A, False)):
        keep = [True, False, True, True]
        outline = outline_of("<h1>Forty plots</h1>" + paragraphs(standfirst, A, B))
        keep_standfirst(outline, keep, [0.9, 0.3, 0.9, 0.9], 0)
        assert keep[1] is stays


def test_the_text_under_a_standfirst_is_not_taken_for_teasers():
    cards = "".join(
        f"<div><p><a href='/{n}'>What we found on plot number {n}</a></p><p>{A}</p></div>" for n in range(3)
    )
    header = f"<header><h1>Forty plots</h1><p>{C}</p></header>"
    outline = outline_of(f"<article>{header}<div>{paragraphs(A, B)}{cards}</div></article><div>{cards}</div>")
    keep = [True] * 16
    drop_teasers(outline, keep, 0)
    assert keep == [True] * 10 + [False] * 6


def test_comments_go_unless_the_model_is_sure_of_them():
    outline = outline_of(f"<h1>Forty plots</h1><p>{A * 6}</p><div id='comments'>{paragraphs(B, C)}</div>")
    for chance, stays in ((0.7, False), (0.95, True)):
        keep = [True] * 4
        drop_comments(outline, keep, [0.9, 0.9, chance, chance], 0)
        assert keep == [True, True, stays, stays]


def test_what_is_more_likely_content_than_not_stays_in_an_article():
    outline = outline_of(f"<div><p>{A * 30}</p></div><div>{paragraphs(B, C)}</div>")
    for chance, stays in ((0.53, True), (0.3, False)):
        keep = [True] * 3
        choose_by_model(outline, keep, [1.0, chance, chance], is_article=True)
        assert keep == [True, stays, stays]
