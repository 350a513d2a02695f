"""The unknown-word model: which labels a word may have, judged by its spelling."""
