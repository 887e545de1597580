"""Archived copies of links that have died: the Wayback Machine, or another archive that speaks Memento."""
