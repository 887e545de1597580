"""The parts of `report`: the HTML file, the review of what has changed, and that review as Markdown."""
