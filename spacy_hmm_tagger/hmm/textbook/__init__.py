"""The classic bigram model λ = (A, B, π), with one state for each label."""
