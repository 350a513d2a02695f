"""A full-form dictionary: what it lists for each word, in its own tags."""
