"""Turn stored Markdown into HTML for people to read. Nothing in the Markdown can become markup of its own."""
