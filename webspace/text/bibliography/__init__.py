"""References: their fields, names, dates and keys, and one module for each format that holds them."""
