"""How good webspace is, measured on public data. README.md says how to run each scorer."""
