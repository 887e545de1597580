"""The works that a space knows of: import, edit and export."""
