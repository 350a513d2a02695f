"""The model and its algorithms. Nothing here knows of spaCy, files or the command line.

tagged sentences -> counts -> tables -> lattice -> Viterbi | forward-backward | n-best
"""
