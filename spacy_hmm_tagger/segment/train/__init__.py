"""Learns to split text from counts of neighbouring tokens."""
