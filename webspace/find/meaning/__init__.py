"""Search by meaning, with an embedding model. Only `blend` can be imported without the `meaning` extra."""
