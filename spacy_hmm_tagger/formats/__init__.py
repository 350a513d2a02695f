"""A reader for each format, which yields batches, and for some a writer, which takes them."""
