import json
import subprocess

import pytest
from loopback import article
from programs import need

import webspace
from spaces import git, rows

LIFE = "In the maker's tests the K2 cell keeps 80% of its capacity after 4,000 cycles."
PAGE = (
    LIFE,
    "The electrolyte is not flammable.",
    "The plant in Skarvik opened on 5 March 2024 and has made 3,214,567 cells.",
    "Shipping is by sea. Orders take a week. Payment is by invoice. Returns are free.",
    "The canteen seats 2,500 guests.",
)
PARAPHRASE = "After 4000 cycles, the K2 still holds 80 percent of its capacity"


@pytest.fixture
def page(capture):
    return capture("/cell", "K2 cell", *PAGE)


@pytest.fixture
def audit_one(space, page):
    def run(sentence, url=page.url, **options):
        (claim,) = space.audit(text=f"{sentence} ([source]({url})).", **options).claims
        return claim

    return run


def test_a_paraphrase_is_set_beside_its_sentence(space, page, audit_one):
    claim = audit_one(PARAPHRASE)
    assert (claim.status, claim.text, claim.urls, claim.missing) == (
        "found",
        f"{PARAPHRASE}.",
        [page.url],
        [],
    )
    best = claim.evidence[0]
    assert (best.id, best.text) == (page.id, LIFE)
    assert (space.path / page.file).read_text().split("\n")[best.line - 1] == LIFE


@pytest.mark.parametrize(
    ("sentence", "status", "missing", "reason"),
    [
        ("The Skarvik plant has made 3.2 million cells since March 2024", "found", [], None),
        ("The K2 keeps 90% of its capacity after 4,000 cycles", "doubtful", ["90%"], "source has 80%"),
        ("The K2 keeps 80% of its capacity after 2,500 cycles", "doubtful", ["2,500"], "source has 4,000"),
        ("The Skarvik plant opened on 5 May 2024", "doubtful", ["5 May 2024"], "source has 5 March 2024"),
        ("The K3 keeps 80% of its capacity after 4,000 cycles", "doubtful", ["K3"], "source has K2"),
        ("The plant in Skarvik opened with three halls", "found", [], "Not confirmed: three."),
        ("BYD keeps 80% of its capacity after 4,000 cycles", "found", [], "does not mention BYD"),
        ("The electrolyte is flammable", "doubtful", [], "negation"),
        ("Regulators in Brazil approved it for aircraft", "doubtful", [], "does not mention Brazil"),
        ('The electrolyte is "not flammable"', "quoted", [], None),
        ('The electrolyte "is not flammable", so sea monsters ate it on Mars', "doubtful", [], "Mars"),
        ('The electrolyte is "completely fireproof"', "misquoted", [], "is not in the source"),
        ('It lasts 9,000 cycles and its electrolyte "is not flammable"', "doubtful", ["9,000"], "9,000"),
        ('The "Skarvik" plant cures gout, malaria and baldness', "doubtful", [], "No passage"),
        ('Sea monsters ate the "K2 cell" and fled to Mars', "doubtful", [], "No passage"),
        ('The plant at "Skarvik harbour" opened in March 2024', "found", [], None),
        ("Skarvik工厂已生产320万个电池", "found", [], "another language"),
        ("Skarvik工厂已生产420万个电池", "doubtful", ["420万"], "another language"),
        ("制造商称“这种电解液不会燃烧”", "doubtful", [], "could not be checked"),
    ],
)
def test_statuses(audit_one, sentence, status, missing, reason):
    claim = audit_one(sentence)
    assert (claim.status, claim.missing) == (status, missing)
    assert claim.reason is None if reason is None else reason in claim.reason


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Sales in Europe fell by 9%", "9% where the source has 3%"),
        ("Sales in Europe rose by 3%", "3% as a rise"),
        ("BYD has a share of 37.9%", "37.9% where the source has 17.2"),
        ("The trial enrolled 14 patients", "14 where the source has 1,204"),
        ("BYD has a share of 17%", None),
        ("About 1,200 patients were enrolled (Table 2)", None),
    ],
)
def test_a_figure_that_is_nearby_but_measures_something_else(capture_markdown, audit_one, sentence, reason):
    text = (
        "Sales in Europe fell by 3%. In Japan, sales grew 9%."
        "\n\nThe trial enrolled 1,204 patients at 14 sites."
        "\n\n| Maker | Share (%) |\n|---|---|\n| CATL | 37.9 |\n| BYD | 17.2 |\n"
    )
    claim = audit_one(sentence, capture_markdown("/market", text).url)
    assert claim.status == ("doubtful" if reason else "found") and (reason or "") in (claim.reason or "")


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ('The pier was "found to be sound"', "negation"),
        ('Sales rose by 3% "in the first year"', "3% as a rise"),
    ],
)
def test_a_true_quotation_does_not_excuse_the_opposite_around_it(
    capture_markdown, audit_one, sentence, reason
):
    text = "The pier was not found to be sound.\n\nSales fell by 3% in the first year."
    claim = audit_one(sentence, capture_markdown("/pier", text).url)
    assert claim.status == "doubtful" and reason in claim.reason


@pytest.mark.parametrize("corner", ["Maker", ""])
def test_a_figure_from_another_years_column(capture_markdown, audit_one, corner):
    table = f"Output:\n\n| {corner} | 2023 | 2024 |\n|-|-|-|\n| CATL | 259 | 339 |\n| BYD | 111 | 153 |\n"
    url = capture_markdown("/output", table).url
    assert audit_one("BYD had an output of 153 GWh in 2024", url).status == "found"
    assert "111 GWh where the source has 153" in audit_one("BYD had an output of 111 GWh in 2024", url).reason


def test_a_wrong_name_at_the_start_is_reported_and_listed_first(space, page):
    rest = f"keeps 80% of its capacity after 4,000 cycles [source]({page.url})."
    report = f"The K2 {rest}\n\nTesla {rest}\n\nI like Tesla."
    first, reason = str(space.audit(text=report)).split("\n")[:2]
    assert "found: Tesla" in first and reason.strip() == "The source does not mention Tesla."


def test_a_decision_model_adds_an_opinion_and_changes_no_status(space, page):
    class Model:
        def decide(self, state, questions):
            if any("sea" in q["instructions"].partition('evidence":')[0] for q in questions.values()):
                raise RuntimeError("down")
            return {name: 0.1 if "holds" in q["instructions"] else 0.5 for name, q in questions.items()}

    with webspace.Space.open(space.path, decision_model=Model()) as judged:
        result = judged.audit(text=f"{PARAPHRASE} ({page.url}). Returns are free ({page.url}).")
        assert [(c.status, c.opinion) for c in result.claims] == [
            ("found", "unsupported"),
            ("found", "unsure"),
        ]
        assert "The decision model's opinion: unsupported." in str(result)
        result = judged.audit(text=f"Shipping is by sea ({page.url}).")
        assert result.claims[0].status == "found" and "decision model failed" in result.warnings[0]


def test_keys_and_identifiers_resolve_through_the_bibliography(space, site):
    head = '<meta name="citation_doi" content="10.1234/k2"><meta name="citation_title" content="K2 cell">'
    page = space.fetch(site.serve("/paper", head + article("K2 cell", *PAGE)))
    key = space._context.works.named(page.id).key
    note = f'{PARAPHRASE} [@{key}].\n\nIt "is not flammable" (doi:10.1234/K2).\n\nIt flies [@nobody].'
    assert [claim.status for claim in space.audit(text=note).claims] == ["found", "quoted", "uncaptured"]
    assert [citation.status for citation in space.verify(text=note).citations] == ["ok"]


def test_chinese_and_japanese_sources(capture_markdown, audit_one):
    chinese = capture_markdown(
        "/zh", "该公司的钠离子电池在循环4000次后仍保持八成容量。去年用户达到320万人。"
    ).url
    japanese = capture_markdown(
        "/ja", "この工場は2024年3月に稼働し、年間1億2000万個の電池を生産している。"
    ).url
    assert audit_one("钠离子电池循环4,000次后容量保持80%", chinese).status == "found"
    assert audit_one("钠离子电池循环5,000次后容量保持80%", chinese).missing == ["5,000"]
    assert audit_one("政府已经禁止进口这种汽车", chinese).status == "doubtful"
    assert audit_one("工場は年間1.2億個の電池を生産する", japanese).status == "found"
    english = audit_one("The company has 3.2 million users", chinese)
    assert (english.status, english.other_language) == ("found", True) and "320万" in english.evidence[0].text


def test_a_date_may_follow_from_when_the_source_was_written(capture, audit_one):
    url = capture(
        "/news", "News", "By Ann Lee, March 2, 2017", "The panel named three finalists on Wednesday."
    ).url
    assert audit_one("On March 1, 2017 the panel named three finalists", url).status == "found"
    assert audit_one("On March 3, 2017 the panel named three finalists", url).status == "doubtful"


def test_any_link_may_supply_a_figure_and_another_source_is_named(space, page, capture, audit_one, site):
    price = capture("/price", "Prices", "A finished battery pack is sold for $70 to wholesale buyers.")
    both = f"The K2 keeps 80% of its capacity, and a pack is sold for $70 ({page.url}, {price.url})."
    (claim,) = space.audit(text=both).claims
    assert claim.status == "found" and {found.id for found in claim.evidence} == {page.id, price.id}
    for url, status in ((page.url, "doubtful"), (f"{site.base}/never", "uncaptured")):
        claim = audit_one("Wholesale buyers get a battery pack for $70", url)
        assert (claim.status, claim.other_id) == (status, price.id)


def test_evidence_that_has_changed_or_gone(capture, audit_one):
    new = LIFE.replace("4,000", "3,000")
    capture("/cell", "K2 cell", new, *PAGE[1:2], *PAGE[3:])
    changed, removed = audit_one(PARAPHRASE), audit_one("The Skarvik plant opened in March 2024")
    assert (changed.status, changed.evidence[0].text, changed.now) == ("outdated", LIFE, new)
    assert (removed.status, removed.now) == ("outdated", None) and "removed" in removed.reason
    assert not changed.failed and audit_one(PARAPHRASE, strict=True).failed


def test_exit_codes_and_bounded_output_worst_first(space, page, cli, site):
    doubtful = [f"The K2 keeps {n}% of its capacity ({page.url})." for n in range(1, 40)]
    (space.path / "a.md").write_text("\n\n".join([f"{PARAPHRASE} ({page.url}).", *doubtful, "I like it."]))
    assert cli("audit", "--strict", cwd=space.path).code == 1
    run = cli("audit", "a.md", "--json", cwd=space.path)
    assert run.code == 0 and [c["line"] for c in run.records] == list(range(1, 81, 2))
    absent = [f"It flies {n} miles ({site.base}/{n % 30})." for n in range(90)]
    (space.path / "b.md").write_text("\n\n".join([*absent, f'"It never burns" ({page.url})']))
    run = cli("audit", cwd=space.path)
    assert run.code == 1 and run.out.startswith("b.md:181: misquoted") and len(run.out) < 12_000
    assert ": doubtful: " in run.out and "1 misquoted, 90 uncaptured, 39 doubtful, 1 found" in run.out
    assert "1 sentence with no citation" in run.out and not site.hits[1:]


def test_fetch_captures_pages_and_documents_in_one_commit(space, site, pdf_of):
    page = site.serve("/cell", article("K2 cell", *PAGE))
    paper = site.serve(
        "/p.pdf", pdf_of("Intro.", "The yield was 42 percent."), headers={"Content-Type": "application/pdf"}
    )
    report = f"{PARAPHRASE} [1]. The yield was 42% [2]. It flies [3]. It swims [4].\n\n"
    report += f"[1] {page}\n[2] {paper}\n[3] {site.base}/made-up"
    before = int(git(space.path, "rev-list", "--count", "HEAD"))
    result = space.audit(text=report, fetch=True)
    assert [claim.status for claim in result.claims] == ["found", "found", "uncaptured", "uncaptured"]
    assert (
        result.claims[1].evidence[0].page == 2
        and int(git(space.path, "rev-list", "--count", "HEAD")) == before + 1
    )
    assert "dead (HTTP 404)" in result.claims[2].reason and "no address for [4]" in result.claims[3].reason
    assert (result.fetched, [link.url for link in result.dead_links]) == (2, [f"{site.base}/made-up"])
    site.serve("/made-up", article("Flight", "It flies."))
    assert space.audit(text=report, fetch=True).claims[2].status == "found"


@pytest.mark.parametrize("kind", ["docx", "html"])
def test_a_report_in_another_format(space, page, tmp_path, kind):
    report = (
        f"# Report\n\n{PARAPHRASE}.[^1]\n\nThe K2 keeps 90% of its capacity ([maker]({page.url})).\n\n"
        f"The electrolyte is not flammable [1].\n\n## References\n\n[1] {page.url}\n\n[^1]: <{page.url}>\n"
    )
    subprocess.run([need("pandoc"), "-s", "-o", tmp_path / f"r.{kind}"], input=report.encode(), check=True)
    assert [claim.status for claim in space.audit(tmp_path / f"r.{kind}").claims] == [
        "found",
        "doubtful",
        "found",
    ]


def test_a_report_as_a_pdf(space, page, tmp_path, pdf_of):
    (tmp_path / "r.pdf").write_bytes(
        pdf_of("Cover.", "The K2 keeps 90% of its capacity [1].", f"[1] {page.url}")
    )
    result = space.audit(tmp_path / "r.pdf")
    (claim,) = result.claims
    assert (claim.status, claim.missing, claim.page) == ("doubtful", ["90%"], 2)


def test_a_model_audits_only_files_in_the_space(space, tmp_path):
    (tmp_path / "private.md").write_text("A secret (https://e.com).")
    space._context.confined = True
    with pytest.raises(webspace.WebspaceError, match="unsafe_path"):
        space.audit(tmp_path / "private.md")


def test_fetch_resolves_an_identifier(space, site):
    site.serve("/doi/10.1234/k2", "", 302, {"Location": site.serve("/cell", article("K2 cell", *PAGE))})
    with webspace.Space.open(space.path, settings={"resolvers.doi_url": f"{site.base}/doi/"}) as resolving:
        (claim,) = resolving.audit(text=f"{PARAPHRASE} (doi:10.1234/k2).", fetch=True).claims
    assert (claim.status, claim.urls) == ("found", ["doi:10.1234/k2"])


def test_a_new_extractor_outdates_nothing(space, page, capture):
    cited = space.cite(page.id, LIFE)
    capture("/cell", "K2 cell", *PAGE[1:])
    *earlier, latest = rows(space.path)
    ledger = [*earlier, latest | {"reason": "extractor"}]
    (space.path / "source/index.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in ledger))
    result = space.audit(text=f"{cited}\n\n{PARAPHRASE} ({page.url}).", strict=True)
    assert [(claim.status, claim.evidence[0].text) for claim in result.claims] == [
        ("quoted", LIFE),
        ("found", LIFE),
    ]
    assert not space.verify(text=str(cited), strict=True).failed and "extracted differently" in str(result)


def test_a_tables_heads_are_evidence_only_after_a_row_of_it(space, capture_markdown):
    heads, row = "Country | Installers trained | Subsidy ceiling", "Spain | 23,877 | 71,391"
    prose = "Britain had 9,300 trained installers at the end of 2024."
    table = f"| {heads} |\n|-|-|-|\n| Malta | 18,192 | 65,706 |\n| {row} |"
    url = capture_markdown("/pumps", f"# Pumps\n\n{prose}\n\n{table}\n").url
    sentences = ("Spain's subsidy ceiling is 71,391", "Spain's subsidy ceiling is 58,213", prose[:-1])
    claims = space.audit(text="\n\n".join(f"{each} ({url})." for each in sentences)).claims
    right, wrong, in_prose = ([found.text for found in claim.evidence] for claim in claims)
    assert right[:2] == wrong[:2] == [row, heads]
    assert in_prose[0] == prose and in_prose[1:2] != [heads]
