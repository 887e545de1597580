"""The full-text index. It can be deleted: before a search it indexes the files that have changed.

It holds terms, and where each passage is, but no text. What a search shows always comes from the files.
FTS5 keeps the terms and matches phrases. Ranking is left to the caller, who gets every match of a term.
"""
