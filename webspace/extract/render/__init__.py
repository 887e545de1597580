"""The normalised tree to GitHub-flavoured Markdown."""
