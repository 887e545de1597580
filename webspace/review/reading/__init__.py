"""What the reader and the report show of a space. Nothing here writes to it, not even to the call log."""
