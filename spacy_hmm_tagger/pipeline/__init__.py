"""The spaCy component, its scorer and its corpus reader.

spaCy imports `factory` whenever it makes any pipeline, so that module imports the others on use.
"""
