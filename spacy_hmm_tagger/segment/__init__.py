"""Splits raw text into sentences, tokens and words."""
