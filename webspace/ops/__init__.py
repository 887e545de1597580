"""The operations, grouped by subject. Each takes a Context first; `Space` gives it one."""
