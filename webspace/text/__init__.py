"""Primitives on text, one of each. Nothing here touches a file, the network or a space."""
