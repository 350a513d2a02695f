"""Lemmas. A known word's is looked up; an unknown word's is made by an edit at each of its ends."""
