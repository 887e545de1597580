"""A report's lists of references: where they are, their entries, and the entry that a mark means."""
