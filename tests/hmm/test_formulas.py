"""A and B of a tiny corpus, worked out from docs/model.md with dicts and none of the package."""

import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from helpers import decoding

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.hmm.sampling import next_state_probabilities

TEXT = [
    "the/D dog/N runs/V",
    "the/D dogs/P run/V",
    "a/D run/N",
    "the/D Rex/N",
    "dogs/P run/V the/D cat/N",
]
POS = {"D": "DET", "N": "NOUN", "P": "NOUN", "V": "VERB", "": ""}
CORPUS = [[(*t.split("/"), POS[t[-1]], "") for t in line.split()] for line in TEXT]
END = ("", "")  # a state is (tag, kind of word), or (tag, word) for "the", which is frequent
STATES = [
    END,
    *((tag, kind) for tag in "DNPV" for kind in ("plain", "capital", "number")),
    ("D", "the"),
]
CLASSES = sorted(set(POS.values()))


def state_of(word, tag):
    return tag, word if word == "the" else "capital" if word.istitle() else "plain"


def class_of(state):
    return POS[state[0]]


def interpolated(counts, lower, k, discount=0.0):
    """`lower` has every outcome. A discounted share is rounded down to eight bits."""
    counts = {x: n for x, n in counts.items() if x in lower}
    total = sum(counts.values()) + k * max(len(counts), 1)
    shares = {x: (n - discount) / total for x, n in counts.items()}
    for x, share in shares.items() if discount else ():
        fraction, exponent = math.frexp(share)
        shares[x] = math.ldexp(math.floor(fraction * 256) / 256, exponent)
    return {x: shares.get(x, 0) + (1 - sum(shares.values())) * p for x, p in lower.items()}


def normalised(weights):
    return {x: weight / sum(weights.values()) for x, weight in weights.items()}


def counted(context, outcome):
    """Over each state with the one before it and the one after it."""
    counts = defaultdict(Counter)
    for sentence in CORPUS:
        chain = [END, END, *(state_of(*token[:2]) for token in sentence), END]
        for before, state, after in zip(chain, chain[1:], chain[2:], strict=False):
            counts[context(before, state)][outcome(after)] += 1
    return counts


def next_class(before, state, is_trigram):
    by_state = counted(lambda _, s: s, class_of)
    totals = sum(by_state.values(), Counter())
    unigram = normalised({c: totals[c] + 0.1 for c in CLASSES})
    alike = [counts for s, counts in by_state.items() if class_of(s) == class_of(state)]
    damped = sum((Counter({c: n**0.5 for c, n in own.items()}) for own in alike), Counter())
    first_order = interpolated(by_state[state], interpolated(damped, unigram, 5), 5)
    if state == END:
        return normalised(first_order | {"": 0})
    if not is_trigram:
        return first_order
    bigram = interpolated(sum(alike, Counter()), unigram, 5)
    by_classes = counted(lambda b, s: (class_of(b), class_of(s)), class_of)
    trigram = interpolated(by_classes[class_of(before), class_of(state)], bigram, 8)
    lower = normalised({c: p * (trigram[c] / bigram[c]) ** 0.8 for c, p in first_order.items()})
    return interpolated(counted(lambda b, s: (b, s), class_of)[before, state], lower, 6, 0.6)


def next_state(state, wanted_class, mass):
    rivals = [s for s in STATES if class_of(s) == wanted_class]
    tags = normalised({t: sum(mass[s] for s in rivals if s[0] == t) for t, _ in rivals})
    tags = interpolated(
        counted(lambda _, s: class_of(s), lambda s: s[0])[class_of(state)], tags, 10
    )
    tags = interpolated(counted(lambda _, s: s[0], lambda s: s[0])[state[0]], tags, 10)
    after_class, lower = counted(lambda _, s: class_of(s), lambda s: s)[class_of(state)], {}
    for tag, p in tags.items():
        own = normalised({s: mass[s] for s in rivals if s[0] == tag})
        lower |= {s: p * q for s, q in interpolated(after_class, own, 15).items()}
    return interpolated(counted(lambda _, s: s, lambda s: s)[state], lower, 6, 0.6)


@pytest.mark.parametrize("variant", ["bigram", "trigram"])
def test_transitions(variant):
    tagger = HMM.train(CORPUS, variant).model.tagger
    mass = dict(zip(STATES, np.exp(tagger.tables.log_mass[0]), strict=True))  # Z, from B
    for i, before in enumerate(STATES):
        for j, state in list(enumerate(STATES))[i > 0 :]:
            classes = next_class(before, state, variant == "trigram")
            within = {END: 1} | {
                s: p for c in CLASSES[1:] for s, p in next_state(state, c, mass).items()
            }
            expected = [classes[class_of(s)] * within[s] for s in STATES]
            assert next_state_probabilities(tagger, i, j) == pytest.approx(expected, rel=1e-4)


def test_emissions():
    """Spelling and new classes add a weight between 0 and 2 to a word's discounted counts."""
    hmm = HMM.train(CORPUS * 40)
    counts = Counter(token[:2] for sentence in CORPUS * 40 for token in sentence)
    tagger, rows = hmm.model.tagger, defaultdict(float)
    for word in {word for word, _ in counts}:
        part = decoding(hmm, ["Rex", word, "Rex", "runs"], exact=True)
        own = slice(*part.lattice.starts[1:3])
        states, chances = part.lattice.states[own], np.exp(part.lattice.log_emissions[own])
        seen = {tag: n - 0.3 for (w, tag), n in counts.items() if w == word}
        times = sum(n for (w, _), n in counts.items() if w == word)
        shares = chances * np.exp(tagger.tables.log_mass[0, states]) / times  # Bayes' rule, undone
        for tag, weight in seen.items():
            share = shares[np.array(tagger.tags)[tagger.state_tag[states]] == tag].sum()
            assert share == pytest.approx(weight / (sum(seen.values()) + 1), rel=0.06)
        for state, chance in zip(states.tolist(), chances, strict=True):
            rows[state] += chance
    assert max(rows.values()) < 1.001
    word_states = [total for state, total in rows.items() if state >= tagger.tables.n_generic]
    assert word_states == pytest.approx([1] * len(counts), rel=0.01)


def test_the_textbook_adds_k_to_every_count():
    hmm, k = HMM.train(CORPUS, "textbook", smoothing=0.5), 0.5
    assert hmm.pi["D"] == pytest.approx((4 + k) / (5 + 4 * k))
    assert hmm.A["D"]["N"] == pytest.approx((4 + k) / (5 + 4 * k))
    # N has four tokens. Three are words seen once, and so count for the unseen word too.
    assert hmm.B["N"]["run"] == pytest.approx((1 + k) / (4 + 3 + 9 * k))
    assert hmm.B["N"]["<unseen>"] == pytest.approx((3 + k) / (4 + 3 + 9 * k))
