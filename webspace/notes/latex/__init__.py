"""From a LaTeX paper and the files that it includes to Markdown, with its citation commands left in."""
