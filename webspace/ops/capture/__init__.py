"""From a URL to a stored source: plan, retrieve, save, present."""
