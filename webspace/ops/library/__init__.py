"""Work with what a space holds: read, list, find, tag, remove, log, git and status."""
