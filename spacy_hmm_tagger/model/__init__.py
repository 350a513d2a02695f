"""A whole model: its stages, the counts that they came from, and its file."""
