"""What the kernels find out about each word of a batch, on its way to the lattice."""

import numpy as np

TOKEN = np.dtype(
    [
        ("start", "i8"),  # of its code points, which are read only if the form is unseen
        ("end", "i8"),
        ("key", "i8"),
        ("folded_key", "i8"),
        ("log_count", "f8"),  # 0 for an unknown word
        ("log_scale", "f8"),  # ln P(word | state) + ln mass(state) - ln P(state | word)
        ("first_candidate", "i4"),
        ("number", "i4"),  # of an unknown word, in the memo
        ("form", "i4"),  # MISSING for an unseen one
        ("folded", "i4"),
        ("surprise", "f4"),
        ("top_state", "u2"),  # the likeliest, with no context
        ("most_cost", "u1"),  # of a candidate that is worth trying
        ("n_candidates", "u1"),
        ("is_known", "?"),
        ("case", "u1"),
        ("kind", "u1"),
        ("is_long", "?"),
        ("mode", "u1"),
        ("query", "u1"),  # the kind of query that its sentence is
        ("caseless", "?"),  # whether the word is scored as its case-folded form
        ("stays", "u1"),  # bit m: the best way into mode m comes from mode m
        ("leader", "u1"),  # the best mode at the word before
    ],
    align=True,
)
