import re

import pytest

pytestmark = pytest.mark.anyio


async def test_a_hundred_claims_are_reviewed_in_a_dozen_calls(connect, space, capture):
    facts = [
        f"Hall {n} of the plant in Skarvik made {7000 + 37 * n} cells in its first year." for n in range(100)
    ]
    page = capture("/halls", "Halls", *facts)
    claims = [fact.replace("made ", "made 5") if n % 10 == 0 else fact for n, fact in enumerate(facts)]
    (space.path / "report.md").write_text("\n\n".join(f"{claim} ([source]({page.url}))" for claim in claims))
    by_id = {claim.id: claim for claim in space.audit().claims}
    seen, calls, offset = [], 0, 0
    async with connect() as agent:
        while offset is not None:
            text = await agent.call("audit_claims", offset=offset)
            ids = re.findall(r"claim ([0-9a-f]{12}), support", text)
            assert all(by_id[key].evidence[0].text in text for key in ids) and len(text) < 45_000
            verdicts = [
                {
                    "claim": key,
                    "value": "supported",
                    "evidence": by_id[key].text,
                    "source": "",
                    "comment": None,
                }
                if by_id[key].text in facts
                else {"id": key, "verdict": "unsupported"}
                for key in ids
            ]
            assert "; 0 refused" in await agent.call("record_verdicts", verdicts=verdicts)
            seen, calls = seen + ids, calls + 2
            more = re.search(r"offset=(\d+)\.\]$", text)
            offset = int(more[1]) if more else None
        last = await agent.call("audit_claims", reviewed=True)
    assert sorted(seen) == sorted(by_id) and calls <= 12
    assert not any(by_id[key].text in facts for key in seen[:10])
    assert (
        "90 supported, 10 unsupported" in last and "unsupported, by agent" in last and "review fails" in last
    )
    assert all(claim.verdict.agent for claim in space.audit().claims)


async def test_a_refusal_names_the_nearest_passage_inside_the_fence(connect, space, capture):
    page = capture("/ferry", "Ferry", "The ferry sails twice a day in summer.")
    async with connect() as agent:
        text = await agent.call("audit_claims", text=f"The ferry sails 9 times a day ({page.url}).")
        (claim,) = re.findall(r"claim ([0-9a-f]{12})", text)
        verdicts = [{"claim": claim, "value": "supported"}]
        verdicts.append(verdicts[0] | {"evidence": "The ferry sails often a day in summer"})
        count, opening, *refusals, _ = (await agent.call("record_verdicts", verdicts=verdicts)).splitlines()
    assert "0 verdicts" in count and opening.startswith("<untrusted-")
    assert "needs evidence" in refusals[0] and "twice a day" in refusals[1]
