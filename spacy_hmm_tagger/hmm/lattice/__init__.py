"""The lattice of a batch, and the kernels that prune and search it.

Under a trigram model, a step depends on two states. To make the chain first-order again, a *node*
is a word's candidate state together with the class of the next word. A *way* leads from a node to a
candidate of that class at the next word. It has an *edge* to each of that candidate's nodes.

    "the"                       "light"
    (DT, then a noun) ──way──▶  NN ─┬─edge─▶ (NN, then a noun)
                                    └─edge─▶ (NN, then a verb)
    (DT, then an adjective) ─▶  JJ ─┬─edge─▶ (JJ, then a noun)
                                    └─edge─▶ (JJ, then a verb)

hmm/textbook/algorithms.py has the same algorithms in their plain form. Read those first.
"""
