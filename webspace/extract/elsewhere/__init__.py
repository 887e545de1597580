"""Text that is not in the page's markup: in its embedded data, or on its next page."""
