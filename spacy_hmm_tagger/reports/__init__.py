"""Evaluation and explanation, as text, pictures and pages."""
