"""From a note or a report to its claims, and what each one cites."""
