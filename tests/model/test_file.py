import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
import srsly
from helpers import SAMPLE, command, toy_corpus, words_of
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.errors import ModelFileError
from spacy_hmm_tagger.storage.envelope import VERSION, pack_file, unpack_file
from spacy_hmm_tagger.storage.fields import SectionReader, SectionWriter

WORDS = [*words_of(toy_corpus(10, seed=1)), ["Unseen-word", "THE", "1984"], ["DOGS", "ZORBLE"]]
TEXT = "Ann's geese didn't fly. Bob's mice weren't running, and we don't mind (much).\n\n"


def test_a_saved_model_is_the_same_model(toy, tmp_path):
    path = tmp_path / "new" / "folder" / "toy.hmm"
    toy.save(path)
    assert srsly.read_msgpack(path)["version"] == VERSION
    for copy in (HMM.load(path), pickle.loads(pickle.dumps(toy))):
        assert copy.to_bytes() == path.read_bytes()
        assert list(map(copy.log_likelihood, WORDS)) == list(map(toy.log_likelihood, WORDS))


@given(data=st.data())
def test_a_cut_or_altered_file_is_refused(toy, data):
    whole = bytearray(toy.to_bytes())
    place = data.draw(st.integers(0, len(whole) - 1))
    cut = bytes(whole[:place])
    whole[place] ^= data.draw(st.integers(1, 255))
    for damaged in (cut, bytes(whole)):
        with pytest.raises(ModelFileError):
            HMM.from_bytes(damaged)
    assert gc.isenabled()


@pytest.fixture(scope="module", params=["textbook", "trigram"])
def whole(request, tmp_path_factory):
    """With rules for multiword tokens, lemmas and features."""
    path = tmp_path_factory.mktemp("whole") / "a.conllu"
    command("tag", "-o", path, stdin=TEXT * 6 + (SAMPLE / "README.md").read_text("utf-8"))
    return HMM.train(path, request.param)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1, as CI sets it")
@pytest.mark.parametrize("section", ["tables", "labels", "segmenter", "lemmatizer", "counts"])
@settings(max_examples=100)
@given(data=st.data())
def test_a_wrong_table_under_a_right_checksum_is_refused_or_harmless(whole, section, data):
    """Harmless means that no kernel reads or writes outside its arrays."""
    body = unpack_file(whole.to_bytes())
    if section == "counts":  # inside the file, as in format 2
        body |= {"counts": whole.model.counts.pack(), "counts_digest": None}
    name = data.draw(st.sampled_from(sorted(body[section].keys() - {"chunks"})))  # a section
    kind, shape, _ = body[section][name]
    old, new = SectionReader(body[section]), SectionWriter()
    if kind == "text":
        new.text(name, old.text(name)[: data.draw(st.integers(0, shape[0]))])
    else:
        value = old.array(name, kind[1:], tuple(shape), -np.inf, np.inf)
        if value.size == 0 or data.draw(st.booleans()):
            value = value[: data.draw(st.integers(0, len(value)))]
        else:
            wrong = np.array(data.draw(st.sampled_from([0, 1, 63, 200, -1, 60_000, 2**40])))
            value.flat[data.draw(st.integers(0, value.size - 1))] = wrong.astype(value.dtype)
        new.array(name, value, kind[1:])
    body[section] |= new.packed
    try:
        hmm = HMM.from_bytes(pack_file(body))
        hmm = hmm.updated([]) if section == "counts" else hmm
        tagged, table = hmm.tag_many(WORDS), hmm.annotate(TEXT + "Zorbs can't refrobnicated")
        hmm.posteriors(WORDS[-2])
    except ModelFileError as error:
        assert "damaged" in str(error)
    except ValueError as error:  # a textbook model with zeros in it is whole
        assert whole.variant == "textbook" and "no sequence" in str(error)
    else:
        assert list(map(len, tagged)) == list(map(len, WORDS)) and table["end"][-1] > len(TEXT)


def test_foreign_and_newer_files_say_what_they_are(toy, tmp_path):
    newer = srsly.msgpack_dumps({**srsly.msgpack_loads(toy.to_bytes()), "version": VERSION + 1})
    for content, cause in (
        (newer, "upgrade"),
        (pickle.dumps({}), "not a model"),
        (b"", "not a model"),
    ):
        (tmp_path / "x.hmm").write_bytes(content)
        with pytest.raises(ValueError, match=f"x.hmm.*{cause}"):
            HMM.load(tmp_path / "x.hmm")


def test_one_model_serves_many_threads(english):
    batches = [[[f"W{n}x{i}ing", "the", "light", f"{i}s"] for i in range(500)] for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(english.tag_many, batches)) == list(map(english.tag_many, batches))
