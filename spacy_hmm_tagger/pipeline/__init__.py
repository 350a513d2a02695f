"""The spaCy component, its scorer and its corpus reader.

spaCy imports these modules whenever it makes any pipeline, so they import the model only on use.
"""
