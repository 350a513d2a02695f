"""Readers and writers for corpus formats, one module a format."""
