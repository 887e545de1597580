"""Find a quotation in a text, word for word."""
