"""Text to disk: layout, ledger, history, indexes and logs."""
