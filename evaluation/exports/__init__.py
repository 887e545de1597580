"""How well the citations of exported reports are read."""
