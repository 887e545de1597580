"""Pure functions on stored text: views, quotes and diffs."""
