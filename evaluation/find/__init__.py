"""How often `find` and a focused view show the answer."""
