"""Noun chunks with no parser: a second HMM, over the first one's labels (Molina and Pla, 2002)."""
