"""An agent with no shell writes its report and audits it."""

import pytest
from loopback import article

pytestmark = pytest.mark.anyio


async def test_save_audit_correct_cite_and_tag(connect, site, space):
    url = site.serve("/cell", article("K2", "The K2 keeps 80% of its capacity after 4,000 cycles."))
    report = f"After 5,000 cycles the K2 still has 80% of its capacity ([maker]({url})).\n"
    async with connect() as agent:
        await agent.call("save_note", path="report.md", text=report)
        assert "fetch=true" in await agent.call("audit_claims")
        assert "5,000 where the source has 4,000" in await agent.call("audit_claims", fetch=True)
        corrected = report.replace("5,000", "4,000")
        assert await agent.refusal("save_note", path="report.md", text=corrected) == "file_exists"
        assert await agent.refusal("save_note", path="../report.md", text=corrected) == "unsafe_path"
        await agent.call("save_note", path="report.md", text=corrected, overwrite=True)
        await agent.call("cite", source=url, quote="after 4,000 cycles", to="report.md")
        assert "1 found, 1 quoted" in await agent.call("audit_claims", files=["report.md"])
        await agent.call("tag_source", source=url, tags=["key"])
    assert space.list()[0].tags == ["key"]
