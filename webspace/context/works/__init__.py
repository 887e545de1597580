"""The space's bibliography. A work is one entry of it: a paper's page and its PDF are one work."""
