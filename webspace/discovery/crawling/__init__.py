"""The parts of a crawl: where it may go, what it starts from, what is left, and how fast it goes."""
