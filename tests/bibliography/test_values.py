"""Titles, years and authors come out the same from every format."""

import json

import pytest
from libraries import write

from webspace.bibliography.formats import detection
from webspace.text.names import in_sorting_order


def read(text):
    path = write("export", text)
    return [entry.fields for entry in detection.reader_for(path)(detection.open_text(path), "")]


def in_each_format(title="Sleep", authors="Ek, Bo"):
    return {
        "RIS": f"TY  - JOUR\nTI  - {title}\nAU  - {authors}\nER  - \n",
        "CSL": json.dumps([{"type": "book", "title": title, "author": authors}]),
        "CSV": f'Title,Authors\n"{title}","{authors}"\n',
        "EndNote": f"%0 Book\n%T {title}\n%A {authors}\n",
        "Web of Science": f"PT J\nAU {authors}\nTI {title}\nER\n",
        "BibTeX": f"@book{{a, title = {{{title}}}, author = {{{authors}}}}}",
    }


@pytest.mark.parametrize(
    ("written", "title"),
    [
        (r"10\textsuperscript{8} cells", "10⁸ cells"),
        ("10<sup>8</sup> cells in H<sub>2</sub>O", "10⁸ cells in H₂O"),
        (r"$\sim$20 men at p$<$0.05", "∼20 men at p<0.05"),
        (r"$10^{-3}$ M Ca$^{2+}$", "10⁻³ M Ca²⁺"),
        ("From $5 to $10, if p<0.05 and n>3", "From $5 to $10, if p<0.05 and n>3"),
        ("<i>E. coli</i> and 2<sup>n</sup>", "E. coli and 2^n"),
        ("Spin <mml:math><mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac></mml:math>", "Spin 1/2"),
        (
            "<math><msubsup><mi>H</mi><mn>2</mn><mo>+</mo></msubsup><msqrt><mn>2</mn></msqrt></math>",
            "H₂⁺√(2)",
        ),
        ("<math><msup><mrow><mn>10</mn></mrow><mrow><mo>-</mo><mn>8</mn></mrow></msup></math>", "10⁻⁸"),
    ],
)
def test_a_title_keeps_its_meaning(written, title):
    found = {name: read(text)[0]["title"] for name, text in in_each_format(title=written).items()}
    assert found == dict.fromkeys(found, title)


@pytest.mark.parametrize(
    ("tex", "title"),
    [
        (r"10\^{}8 and \~{}20", "10^8 and ~20"),
        (r"{\$}5 or \$10 {\textendash} 20\%", "$5 or $10 – 20%"),
        (r"$\geq$65 years, $\pm$2, $>$50\%", "≥65 years, ±2, >50%"),
        (r'$\less$emph type="1"$\greater$Us$\less$/emph$\greater$ {\&}amp$\mathsemicolon$ them', "Us & them"),
        (r"{\em In vivo} {\textless}i{\textgreater}Mus{\textless}/i{\textgreater}", "In vivo Mus"),
    ],
)
def test_tex_in_bibtex(tex, title):
    assert read(f"@book{{a, title = {{{tex}}}}}")[0]["title"] == title


@pytest.mark.parametrize(
    ("written", "people"),
    [
        ("Lind A, Ek B, van der Berg JH", "Lind, A.|Ek, B.|van der Berg, J. H."),
        ("Lind, A., Ek, B., & Orr, C. D.", "Lind, A.|Ek, B.|Orr, C. D."),
        ("Lind, Ada K., Ek, Bo, and Orr, Cy", "Lind, Ada K.|Ek, Bo|Orr, Cy"),
        ("Lind, Ada; Ek, Bo", "Lind, Ada|Ek, Bo"),
        ("Lind, Ada, Ek, Bo & Orr, Cy", "Lind, Ada|Ek, Bo|Orr, Cy"),
        ("Lind, Ada, Bo Ek, and Cy Orr", "Lind, Ada|Ek, Bo|Orr, Cy"),
        ("Ada Lind, Bo Ek and Cy Orr", "Lind, Ada|Ek, Bo|Orr, Cy"),
        (
            "Lind, Ada and van Dam, Jo Ann and García López, Ana Sol",
            "Lind, Ada|van Dam, Jo Ann|García López, Ana Sol",
        ),
        ("A. Lind, B. Ek, C. Orr", "Lind, A.|Ek, B.|Orr, C."),
        ("Иванов И.И., Петров П.П.", "Иванов, И. И.|Петров, П. П."),
    ],
)
def test_a_list_of_authors_is_read_alike_in_every_format(written, people):
    found = {
        name: "|".join(map(in_sorting_order, read(text)[0]["author"]))
        for name, text in in_each_format(authors=written).items()
    }
    assert found == dict.fromkeys(found, people)


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ('Item Type,Title,Author\nbook,T,"García López, Ana María"', "García López, Ana María"),
        ('Title,Authors\nT,"Lind, Ada\nEk, Bo"', "Lind, Ada|Ek, Bo"),
        ('Title,Authors\nT,"Lind, Ada | Ek, Bo"', "Lind, Ada|Ek, Bo"),
        ('PMID,Title,Authors\n1,T,"Lind A, Ek B; Sleep Study Group."', "Lind, A.|Ek, B.|Sleep Study Group"),
        (
            'PMID,Title,Authors,Journal/Book\n1,T,"SMITH JA, Bank A, Sa ABCD.",J',
            "SMITH, J. A.|Bank, A.|Sa, A. B. C. D.",
        ),
        ('BibliographyType,Title,Author\n7,T,"Ek, Bo & van Dam, Jo Ann"', "Ek, Bo|van Dam, Jo Ann"),
        ("@book{a, author = {Berg, A., {van Dahl}, C., Fors, E.}}", "Berg, A.|van Dahl, C.|Fors, E."),
        ("Titel;Autor;Jahr\nT;Ek, Bo;2019", "Ek, Bo"),
        ("PMID- 1\nTI  - T.\nFAU - King, Martin L Jr\nAU  - King ML Jr\n", "King, Martin L, Jr"),
    ],
)
def test_a_vendors_own_way_with_names(text, people):
    assert "|".join(map(in_sorting_order, read(text)[0]["author"])) == people


@pytest.mark.parametrize(
    "issued",
    [
        '{"date-parts": [[2019.0]]}',
        '{"date-parts": [["2019.0", NaN]]}',
        '{"date-parts": [2019]}',
        '{"raw": "2019.0"}',
        '{"year": 2019}',
        "2019.0",
    ],
)
def test_a_csl_year_however_it_is_written(issued):
    assert read(f'[{{"type": "book", "title": "T", "issued": {issued}}}]')[0]["issued"] == "2019"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "TY  - JOUR\nT1  - T\nY1  - 2020//\nA2  - Abel, Brook\nM1  - (Sayer) Leeds\nER  - \n",
            {"editor": None, "number": None},
        ),
        ("TY  - JOUR\nTI  - T\nA2  - Abel, Bo\nER  - \n", {"editor": [{"family": "Abel", "given": "Bo"}]}),
        ("PT J\nTI T\nBP 12\nEP &\nER\n", {"page": "12"}),
        ("@article{a,\nTitle = {{T}},\nArticle Number = {{e12}}}", {"number": "e12"}),
        ("Authors,Title,Year,DOI\n[No author name available],T,2015,\n", {"title": "T", "author": None}),
        ("Title,Year,Journal\nT,2015,Birds\n", {"container-title": "Birds"}),
        (
            "BibliographyType,Author,Title,Month,Year\n1,Bo Ek,T,mar,2019\n",
            {"type": "book", "issued": "2019-03"},
        ),
    ],
)
def test_a_vendors_own_fields(text, wanted):
    (fields,) = read(text)
    assert {name: fields.get(name) for name in wanted} == wanted


def test_crossrefs_wrapped_record_with_a_subtitle_and_jats():
    work = {"title": ["Water"], "subtitle": ["New data"], "abstract": "<jats:p>It is wet.</jats:p>"}
    for message in (work, {"items": [work]}):
        (fields,) = read(json.dumps({"status": "ok", "message": message}))
        assert (fields["title"], fields["abstract"]) == ("Water: New data", "It is wet.")


def test_endnote_fields_before_the_type_belong_to_their_own_record():
    first, second = read("%A Lind, Ada\n%0 Book\n%T Sleep\n\n%T Naps\n%A Ek, Bo\n%0 Thesis\n%D 2021\n")
    assert (first["title"], len(first["author"])) == ("Sleep", 1)
    assert (second["title"], second["author"][0]["family"], second["type"]) == ("Naps", "Ek", "thesis")


@pytest.mark.parametrize(
    "text",
    [
        "PMID- 1\nTI\xa0\xa0-\xa0Sleep.\nAU  – Ek B\x00\n",
        "%0\xa0Book\n%T\xa0Sleep\n%A Ek, B.\n",
        "PT J\nAU Ek, B.\nTI\xa0Sleep\nER\n",
        'pt;au;ti;My notes\nJ;"Ek, B.";Sleep;good\n',
        "PT\tAU\tTI\tCR\nJ\tEk, B.\tSleep\t" + "Lind A, 2020; " * 20_000,
    ],
    ids=["PubMed", "EndNote", "Web of Science", "through a spreadsheet", "a long list of references"],
)
def test_an_export_that_was_pasted_or_saved_again(text):
    (fields,) = read(text)
    assert (fields["title"], fields["author"]) == ("Sleep", [{"family": "Ek", "given": "B."}])
