"""Bring files into a space, and send raw requests: download, add and request."""
