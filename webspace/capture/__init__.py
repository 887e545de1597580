"""Bring pages into a space: fetch, browse and login. `pipeline.py` is the path that every page takes."""
