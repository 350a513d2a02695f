"""The bytes of a model file: a checked envelope around sections of compressed arrays."""
