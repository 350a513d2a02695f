"""A tagger's parameters, to and from a section of the model file."""

import numpy as np

from ..compiled.sets import SET_BITS
from ..data.arrays import owners_of
from ..dictionary.forms import read_forms, write_forms
from ..errors import require_intact
from ..learning.backoff import read_shares, write_shares
from ..orthography.characters import N_SIGNS
from ..storage.fields import Packed, SectionReader, SectionWriter
from .candidates import MAX_LISTED
from .parameters import (
    MAX_LABEL_VALUES,
    MAX_VALUES,
    NO_DICTIONARY,
    CandidateLists,
    ClassWeights,
    DictionaryWeights,
    KnownWords,
    LexicalisedParameters,
    Normalisers,
    Parameters,
    SparseEmissions,
    SparseTable,
    SuffixShares,
    TextbookParameters,
    TransitionCounts,
)
from .states import MAX_CLASSES, States
from .unknown.features import MAX_ENDINGS, MAX_SUFFIX, SLOT_BITS, SUFFIX_KEY_BITS
from .unknown.model import MAX_WEIGHT_ROWS

_SUFFIX_FIELDS = ("suffix_keys", "suffix_sizes", "suffix_labels", "suffix_shares")
_MAX_LOG = 40  # of a count


def pack_parameters(parameters: Parameters) -> Packed:
    section = SectionWriter()
    if isinstance(parameters, TextbookParameters):
        _write_textbook(section, parameters)
    else:
        _write_lexicalised(section, parameters)
    return section.packed


def unpack_parameters(packed: object, variant: str, n_labels: int) -> Parameters:
    read = _read_textbook if variant == "textbook" else _read_lexicalised
    return read(SectionReader(packed), n_labels)


def _write_textbook(section: SectionWriter, parameters: TextbookParameters) -> None:
    forms, start, transitions, emissions, end = parameters
    section.strings("words", forms)
    section.array("start", start, "f8")
    section.array("steps", transitions, "f8")
    section.array("unlisted", emissions.unlisted, "f8")
    section.array("sizes", emissions.sizes, "u2")
    section.array("states", emissions.states, "u2")
    section.array("probabilities", emissions.probabilities, "f8")
    if end is not None:
        section.array("end", end, "f8")


def _read_textbook(section: SectionReader, n_labels: int) -> TextbookParameters:
    n, forms = n_labels - 1, section.strings("words")
    sizes = section.array("sizes", "u2", (len(forms) + 1,))
    states = section.array("states", "u2", (int(sizes.sum()),), most=n - 1)
    probabilities = section.array("probabilities", "f8", states.shape, most=1)
    unlisted = section.array("unlisted", "f8", (n,), most=1)
    return TextbookParameters(
        forms,
        section.array("start", "f8", (n,), most=1),
        section.array("steps", "f8", (n, n), most=1),
        SparseEmissions(sizes, states, probabilities, unlisted),
        section.array("end", "f8", (n,), most=1) if "end" in section else None,
    )


def _values_name(table: str) -> str:
    return f"{table}_shares" if table in ("pairs", "followers") else f"{table}_counts"


def _write_lexicalised(section: SectionWriter, parameters: LexicalisedParameters) -> None:
    states, transitions, words, classes, suffixes, lists, normalisers, dictionary = parameters
    section.array("label_classes", states.label_class[1:], "u1")
    section.array("word_state_labels", states.state_label[states.n_generic :], "u2")
    for name, table in transitions._asdict().items():
        section.rising(name, table.cells)
        section.counts(_values_name(name), table.values)

    section.strings("words", words.forms)
    section.array("family_steps", np.diff(words.folded, prepend=0), "i8")
    section.array("top_classes", words.top_classes, "u1")
    section.array("entry_sizes", np.bincount(words.entry_forms), "u2")
    section.array("entry_states", words.entry_states, "u2")
    section.counts("entry_counts", words.entry_counts)
    if words.has_relatives:
        section.array("has_relatives", np.ones(1), "u1")

    section.strings("endings", classes.endings)
    section.rising("clue_slots", classes.slots)
    section.array("clue_weights", classes.weights, "i1")
    section.array("sign_shares", classes.sign_shares, "f8")
    if classes.value_weights.size:
        section.array("label_values", classes.label_values, "u1")
        section.array("value_weights", classes.value_weights, "i1")
    write_shares(section, _SUFFIX_FIELDS, suffixes.labels)
    section.array("capital_rates", suffixes.capital_rates, "f8")

    section.array("list_sizes", lists.sizes, "u1")
    section.array("list_states", lists.states, "u2")
    section.array("list_costs", lists.costs, "u1")
    section.array("log_mass", normalisers.log_mass, "f8")
    section.array("floor_labels", normalisers.floor_labels, "u2")
    section.array("log_floors", normalisers.log_floors, "f8")
    section.array("log_unseen_count", np.array([normalisers.log_unseen_count]), "f8")
    if dictionary.weights.size:
        write_forms(section, dictionary.forms)
        section.array("dictionary_weights", dictionary.weights, "i1")
        section.array("informs_tags", np.array([dictionary.informs_tags]), "u1")


def _read_lexicalised(section: SectionReader, n_labels: int) -> LexicalisedParameters:
    states = _read_states(section, n_labels)
    words = _read_words(section, states)
    n_words = len(words.folded) + len(words.top_classes)
    sizes = section.array("list_sizes", "u1", (n_words,), 1, MAX_LISTED)
    listed = section.array("list_states", "u2", (int(sizes.sum()),), 1, len(states) - 1)
    floors = section.array("floor_labels", "u2", least=1, most=n_labels - 1)
    return LexicalisedParameters(
        states,
        _read_transitions(section, states),
        words,
        _read_class_weights(section, states),
        _read_suffix_shares(section, n_labels),
        CandidateLists(sizes, listed, section.array("list_costs", "u1", listed.shape)),
        Normalisers(
            section.array("log_mass", "f8", (2, len(states)), -_MAX_LOG, _MAX_LOG),
            floors,
            section.array("log_floors", "f8", floors.shape, -100, 0),
            section.array("log_unseen_count", "f8", (1,), -_MAX_LOG, _MAX_LOG).item(),
        ),
        _read_dictionary(section),
    )


def _read_dictionary(section: SectionReader) -> DictionaryWeights:
    if "dictionary_weights" not in section:
        return NO_DICTIONARY
    weights = section.array("dictionary_weights", "i1", (None, None), least=-128)
    informs_tags = bool(section.array("informs_tags", "u1", (1,), most=1)[0])
    return DictionaryWeights(read_forms(section), weights, informs_tags)


def _read_states(section: SectionReader, n_labels: int) -> States:
    classes = section.array("label_classes", "u1", (n_labels - 1,), 1, MAX_CLASSES - 1)
    require_intact(len(set(classes.tolist())) == classes.max(), "a class has no label")
    labels = section.array("word_state_labels", "u2", least=1, most=n_labels - 1)
    states = States.of(np.append(0, classes), labels)
    require_intact(len(states) < 2**16, "it has too many states")
    return states


def _read_transitions(section: SectionReader, states: States) -> TransitionCounts:
    def table(name: str, n_cells: int) -> SparseTable:
        cells = section.rising(name, n_cells)
        return SparseTable(cells, section.counts(_values_name(name), len(cells)))

    pairs = table("pairs", len(states) ** 2)
    return TransitionCounts(
        state_class=table("state_class", len(states) * states.n_classes),
        label_label=table("label_label", states.n_labels**2),
        class_state=table("class_state", states.n_classes * len(states)),
        class_trigram=table("class_trigram", states.n_classes**3),
        pairs=pairs,
        followers=table("followers", len(pairs.cells) * states.n_classes),
    )


def _read_words(section: SectionReader, states: States) -> KnownWords:
    forms = section.strings("words")
    n_forms = len(forms)
    require_intact(n_forms, "it has no words")
    folded = np.cumsum(section.array("family_steps", "i8", (n_forms,), -n_forms, n_forms))
    in_range = folded.min() >= 0 and folded.max() < n_forms
    require_intact(in_range and np.bincount(folded).all(), "a case-folded form has no word")
    n_folded = int(folded.max()) + 1
    top_classes = section.array("top_classes", "u1", (n_folded,), 0, states.n_classes - 1)
    sizes = section.array("entry_sizes", "u2", (n_forms,), least=1)
    entry_states = section.array("entry_states", "u2", (int(sizes.sum()),), 1, len(states) - 1)
    counts = section.counts("entry_counts", len(entry_states))
    entries = owners_of(sizes), entry_states, counts
    return KnownWords(forms, folded, top_classes, *entries, "has_relatives" in section)


def _read_class_weights(section: SectionReader, states: States) -> ClassWeights:
    endings = section.strings("endings")
    short = all(len(ending) <= MAX_SUFFIX for ending in endings.tolist())
    require_intact(short and len(endings) <= MAX_ENDINGS, "its endings are wrong")
    slots = section.rising("clue_slots", 2**SLOT_BITS)
    require_intact(len(slots) <= MAX_WEIGHT_ROWS, "it has too many features")
    weights = section.array("clue_weights", "i1", (len(slots), states.n_classes - 1), least=-128)
    signs = np.zeros((N_SIGNS, states.n_labels))
    if "sign_shares" in section:
        signs = section.array("sign_shares", "f8", signs.shape, most=1)
    if "value_weights" not in section:
        no_values = np.zeros((states.n_labels, 0))
        return ClassWeights(endings, slots, weights, no_values, weights[:, :0], signs)
    value_weights = section.array("value_weights", "i1", (len(slots), None), least=-128)
    n_values = value_weights.shape[1]
    values = section.array("label_values", "u1", (states.n_labels, None), most=n_values)
    are_few = n_values < MAX_VALUES and values.shape[1] <= MAX_LABEL_VALUES
    require_intact(are_few, "it has too many feature values")
    return ClassWeights(endings, slots, weights, values, value_weights, signs)


def _read_suffix_shares(section: SectionReader, n_labels: int) -> SuffixShares:
    labels = read_shares(section, _SUFFIX_FIELDS, SUFFIX_KEY_BITS + SET_BITS, range(1, n_labels))
    return SuffixShares(labels, section.array("capital_rates", "f8", (n_labels,), most=1))
