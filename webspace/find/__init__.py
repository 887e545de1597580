"""Ask the space a question: the query, the index, ranking, snippets and meaning."""
