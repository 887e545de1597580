"""The reader: a front that shows a space in the browser."""
