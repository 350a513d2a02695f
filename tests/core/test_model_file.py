import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import srsly
from helpers import toy_corpus, words_of
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.core import storage

WORDS = [*words_of(toy_corpus(10, seed=1)), ["Unseen-word", "THE", "1984"], ["DOGS", "ZORBLE"]]


def test_a_saved_model_is_the_same_model(toy, tmp_path):
    path = tmp_path / "new" / "folder" / "toy.hmm"
    toy.save(path)
    assert srsly.read_msgpack(path)["version"] == 1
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
        with pytest.raises(storage.ModelFileError):
            HMM.from_bytes(damaged)
    assert gc.isenabled()


@settings(max_examples=250)
@given(data=st.data())
def test_a_wrong_table_under_a_right_checksum_is_refused_or_harmless(toy, data):
    body = storage.unpack_file(toy.to_bytes())
    section = data.draw(st.sampled_from(["tables", "tables", "tables", "counts", "labels"]))
    fields = storage.unpack_fields(body[section])
    name = data.draw(st.sampled_from(sorted(fields)))
    value = fields[name]
    if isinstance(value, str) or value.size == 0 or data.draw(st.booleans()):
        fields[name] = value[: data.draw(st.integers(0, len(value)))]
    else:
        wrong = np.array(data.draw(st.sampled_from([0, 1, 63, 200, -1, 60_000, 2**40])))
        value.flat[data.draw(st.integers(0, value.size - 1))] = wrong.astype(value.dtype)
    body[section] = storage.pack_fields(fields)
    try:
        hmm = HMM.from_bytes(storage.pack_file(body))
        hmm = hmm.updated([]) if section == "counts" else hmm
        tagged = hmm.tag_many(WORDS)
    except ValueError as error:
        assert "damaged" in str(error) or "no sequence" in str(error) or section == "counts"
    else:
        assert list(map(len, tagged)) == list(map(len, WORDS))


def test_foreign_and_newer_files_say_what_they_are(toy, tmp_path):
    newer = srsly.msgpack_dumps({**srsly.msgpack_loads(toy.to_bytes()), "version": 2})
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
