"""Our speed beside that of the peers, on the same cores."""
