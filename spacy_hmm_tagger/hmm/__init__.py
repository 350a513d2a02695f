"""The hidden Markov model and its algorithms. Nothing here knows of spaCy, formats or commands.

words -> candidates -> lattice -> Viterbi | forward-backward | n-best
"""
