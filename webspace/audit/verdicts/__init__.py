"""What reviewers decided about claims: recording it, and telling whether it still stands."""
