from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand

if TYPE_CHECKING:
    from webspace.audit.claim_results import Claim


@subcommand()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--older-than", metavar="AGE", help="Only sources last seen longer ago than this, such as 7d.")
@click.option("--offline", is_flag=True, help="Extract again from logs/raw, with no network.")
@options.accept
@click.option("--dry-run", is_flag=True, help="Say what has changed, and store nothing.")
@options.timeout(30)
@options.batch
def command(terminal: Terminal, scheduler: str | None, **chosen: Any) -> None:
    """Revisit sources the way that each was captured, then list the citations that have become outdated."""
    with options.cluster(scheduler) as executor, terminal.progress("Refreshing") as progress:
        result = terminal.space.refresh(executor=executor, progress=progress, **chosen)
    if terminal.as_json:
        terminal.show_all([*result.sources, *result.outdated])
        for claim in result.outdated_claims:
            terminal.print_json(_as_citation(claim) | claim.to_dict())
        for verdict in result.lapsed_verdicts:
            terminal.print_json({"status": "lapsed"} | verdict.to_dict())
    else:
        terminal.show(result, result.describe())


def _as_citation(claim: Claim) -> dict[str, Any]:
    """Programs expect a citation's fields in every record whose status is `outdated`."""
    from webspace.audit.quote_checker import Verdict

    blank = dict.fromkeys(part.name for part in fields(Verdict) if not part.name.startswith("_"))
    source_id = claim.evidence[0].id if claim.evidence else None
    return blank | {"quote": claim.text, "url": claim.urls[0], "id": source_id, "nearest": claim.now}
