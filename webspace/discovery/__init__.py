"""Find new sources: search, crawl and apis."""
