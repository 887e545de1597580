"""Check notes against their sources, and show what changed: cite, verify, refresh, diff, report, export."""
