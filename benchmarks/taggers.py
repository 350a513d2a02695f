"""Each tagger behind the same two calls: train into a file, and load that as a function."""

import importlib
import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .tools import Corpus, read, words_of

Tag = Callable[[list[list[str]]], Any]
Save = Callable[[Path], object]


@dataclass(frozen=True)
class Tagger:
    module: str
    train: Callable[[Corpus], Save] | None  # None if it comes trained
    load: Callable[[Path], Tag]
    slow: bool = False  # timed on fewer sentences


def _train_ours(variant: str, corpus: Corpus) -> Save:
    from spacy_hmm_tagger import HMM

    return HMM.train(corpus, variant).save


def _load_ours(path: Path) -> Tag:
    from spacy_hmm_tagger import HMM

    return HMM.load(path).tag_many


def _train_rustling(corpus: Corpus) -> Save:
    from rustling.hmm import HiddenMarkovModel

    tags = [[tag for _, tag in sentence] for sentence in corpus]
    n_states = len({tag for row in tags for tag in row})
    model = HiddenMarkovModel(n_states=n_states)
    model.fit([[word for word, _ in sentence] for sentence in corpus], tags)
    return lambda path: (model.save(str(path)), path.with_suffix(".n").write_text(str(n_states)))


def _load_rustling(path: Path) -> Tag:
    """It answers with the numbers of the sorted tags; naming them stays off its clock."""
    from rustling.hmm import HiddenMarkovModel

    model = HiddenMarkovModel(n_states=int(path.with_suffix(".n").read_text()))
    model.load(str(path))
    return model.predict


def _crf_features(words: list[str]) -> list[list[str]]:
    padded = ["<s>", "<s>", *map(str.lower, words), "</s>", "</s>"]
    return [
        [
            "bias",
            f"word={word}",
            f"shape={word[:1].isupper()}{word.isupper()}{any(map(str.isdigit, word))}{'-' in word}",
            *(f"suffix{k}={padded[i + 2][-k:]}" for k in (1, 2, 3, 4)),
            *(f"prefix{k}={padded[i + 2][:k]}" for k in (1, 2, 3)),
            *(f"word{k:+}={padded[i + 2 + k]}" for k in (-2, -1, 0, 1, 2)),
            *(f"suffix{k:+}={padded[i + 2 + k][-3:]}" for k in (-1, 1)),
        ]
        for i, word in enumerate(words)
    ]


def _train_crf(corpus: Corpus) -> Save:
    import tempfile

    import pycrfsuite

    settings = {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer(params=settings, verbose=False)
    for sentence in corpus:
        trainer.append(_crf_features([word for word, _ in sentence]), [tag for _, tag in sentence])
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/crf")
        return partial(Path.write_bytes, data=Path(folder, "crf").read_bytes())


def _load_crf(path: Path) -> Tag:
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return lambda sentences: [tagger.tag(_crf_features(words)) for words in sentences]


def _lidstone(counts: Any, bins: int) -> Any:
    from nltk import LidstoneProbDist

    return LidstoneProbDist(counts, 0.1, bins)


def _train_nltk(kind: str, corpus: Corpus) -> Save:
    import random

    from nltk import tag

    random.seed(0)
    sentences = list(map(list, corpus))
    if kind == "hmm":
        model = tag.HiddenMarkovModelTrainer().train_supervised(sentences, _lidstone)
    elif kind == "tnt":
        model = tag.TnT(C=True)
        model.train(sentences)
    else:
        model = tag.PerceptronTagger(load=False)
        model.train(sentences)
    return lambda path: path.write_bytes(pickle.dumps(model))


def _load_nltk(path: Path) -> Tag:
    model = pickle.loads(path.read_bytes())
    return lambda sentences: [[tag for _, tag in model.tag(words)] for words in sentences]


def small_english() -> Any:
    """en_core_web_sm with only its tok2vec and tagger."""
    import spacy

    return spacy.load(
        "en_core_web_sm", exclude=["parser", "senter", "attribute_ruler", "lemmatizer", "ner"]
    )


def _load_spacy(path: Path) -> Tag:
    from spacy.tokens import Doc

    nlp = small_english()
    return lambda sentences: [
        [t.tag_ for t in doc] for doc in nlp.pipe(Doc(nlp.vocab, w) for w in sentences)
    ]


OURS, RUSTLING, CRF, SPACY = "hmm_tagger", "rustling HMM", "CRFsuite", "en_core_web_sm"
TAGGERS = {
    OURS: Tagger("spacy_hmm_tagger", partial(_train_ours, "trigram"), _load_ours),
    "hmm_tagger, bigram": Tagger("spacy_hmm_tagger", partial(_train_ours, "bigram"), _load_ours),
    "hmm_tagger, textbook": Tagger(
        "spacy_hmm_tagger", partial(_train_ours, "textbook"), _load_ours
    ),
    RUSTLING: Tagger("rustling", _train_rustling, _load_rustling),
    CRF: Tagger("pycrfsuite", _train_crf, _load_crf),
    "NLTK perceptron": Tagger("nltk", partial(_train_nltk, "perceptron"), _load_nltk, slow=True),
    "NLTK TnT": Tagger("nltk", partial(_train_nltk, "tnt"), _load_nltk, slow=True),
    "NLTK HMM": Tagger("nltk", partial(_train_nltk, "hmm"), _load_nltk, slow=True),
    SPACY: Tagger("en_core_web_sm", None, _load_spacy),
}


def is_installed(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        print(f"skipped: {module} is not installed")
        return False
    return True


def installed(*names: str) -> list[str]:
    return [name for name in names if is_installed(TAGGERS[name].module)]


def _work(task: str, name: str, corpus_path: str, column: str, size: str, model_path: str) -> None:
    """Train or tag in a process of its own, whose memory is then the tagger's."""
    tagger, corpus = TAGGERS[name], read(Path(corpus_path))
    if task == "tag":
        tagger.load(Path(model_path))(words_of(corpus))
        return
    assert tagger.train is not None
    pairs = [
        [(token[0], token[int(column)]) for token in sentence] for sentence in corpus[: int(size)]
    ]
    tagger.train(pairs[:5])  # imports and compiles
    start = time.perf_counter()
    save = tagger.train(pairs)
    print(time.perf_counter() - start)
    save(Path(model_path))


if __name__ == "__main__":
    from benchmarks.taggers import _work as work  # so that pickles name this module

    work(*sys.argv[1:])
