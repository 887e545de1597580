"""URL to bytes: the address guard, the HTTP client and the browser."""
