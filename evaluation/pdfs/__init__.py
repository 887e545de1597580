"""How well PDFs are read."""
