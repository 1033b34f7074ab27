"""Language models: the keys to them, and what is spent."""
