"""Show what has changed, and what a reviewer should see: refresh, diff and report."""
