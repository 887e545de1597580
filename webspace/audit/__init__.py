"""Check a report against its sources: audit, cite, verify and verdicts."""
