"""The table of dialects. To add one, write it in a file of its own and add a row."""

from webspace.notes.dialects import (
    author_year,
    brackets,
    chatgpt,
    gemini,
    grok,
    latex,
    loose_links,
    pandoc,
    perplexity,
    raised,
    redirectors,
    round_numbers,
    storm,
)

#: The plainer a dialect's marks, the later it comes: it sees only what the others have left.
DIALECTS = (
    loose_links.DIALECT,
    redirectors.DIALECT,
    chatgpt.DIALECT,
    grok.DIALECT,
    perplexity.DIALECT,
    storm.DIALECT,
    latex.DIALECT,
    pandoc.DIALECT,
    brackets.DIALECT,
    raised.DIALECT,
    gemini.DIALECT,
    round_numbers.DIALECT,
    author_year.DIALECT,
)
