"""Search engines. Each turns a Query into Hits, or raises: a failure is never an empty list."""
