"""Bytes to text. Nothing here touches the network or the space."""
