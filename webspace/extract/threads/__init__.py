"""Threads: find the posts of a page, keep every one, and put its author and date above it."""
