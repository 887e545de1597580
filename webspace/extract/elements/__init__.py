"""One module per kind of element that needs more than a walk over its text."""
