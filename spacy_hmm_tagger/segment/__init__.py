"""Splits raw text into tokens, sentences and words.

    text -> characters -> tokens -> sentences -> words

At each gap, the two symbols beside it mostly settle whether a token or a sentence ends there. A
linear classifier is asked about the rest.
"""
