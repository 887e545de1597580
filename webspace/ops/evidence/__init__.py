"""What find, cite, verify, diff and report share."""
