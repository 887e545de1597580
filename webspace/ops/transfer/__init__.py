"""The parts of `download`, `add` and `request`."""
