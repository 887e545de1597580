"""Work with what a space holds: read, list, tag, remove, log, git and status."""
