"""What is done only for speed must change no result."""

import itertools
import string
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import SAMPLE, read_tagged, words_of
from spacy.vocab import Vocab

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.compiled.string_memo import MEMO_STRINGS
from spacy_hmm_tagger.data.strings import Strings
from spacy_hmm_tagger.files import ENGLISH
from spacy_hmm_tagger.formats.spacy_strings import StringIds, words_of_ids
from spacy_hmm_tagger.hmm.memo import MEMO_WORDS
from spacy_hmm_tagger.storage.envelope import unpack_file


def invented(n):
    stems = map("".join, itertools.product(string.ascii_lowercase, repeat=4))
    endings = itertools.cycle(["ed", "s", "ing", "ly", "ificationists"])
    return [f"q{stem}{ending}" for stem, ending, _ in zip(stems, endings, range(n), strict=False)]


def in_a_new_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def test_the_memos_fill_up_and_start_afresh(english):
    words = invented(2 * max(MEMO_WORDS, MEMO_STRINGS))
    texts = [f"They {first} the {second}." for first, second in itertools.pairwise(words)][::2]
    texts += texts[:50]
    whole = english.annotate(texts)
    for name in ("tag", "lemma"):
        alone = in_a_new_thread(english.annotate, texts[-100:])[name]
        assert whole[name][-len(alone) :] == alone


def test_strings_and_ids_stay_right_when_their_memos_overflow():
    vocab, long = Vocab(), "é" * 11
    words = [*invented(2 * MEMO_STRINGS), "", "NOUN", long, long + "a", long + "ab", long + "ac"]
    remembered = StringIds(vocab)
    for own in (words, words[::-1], words[-6:], words[-6:]):
        ids = remembered.of(Strings.of(own))
        assert [vocab.strings[number] for number in ids.tolist()] == own
        assert words_of_ids(vocab, ids).tolist() == own


def test_many_sentences_come_back_as_lists_of_their_own(toy):
    sentences = [["the", "book"], [], [], ["book"]] * 3000
    expected = list(map(toy.tag, sentences[:4])) * 3000
    for given in (sentences, tuple(sentences), iter(sentences)):
        found = toy.tag_many(given)
        assert found == expected and len(set(map(id, found))) == len(expected)


def test_one_sentence_may_have_more_unknown_words_than_the_memo(english):
    words = [word for new in invented(MEMO_WORDS + 10) for word in (new, ".")]
    assert english.tag(words)[-20:] == english.tag(words[-40:])[-20:]


def test_a_word_is_remembered_apart_in_ordinary_text_and_in_a_headline(english):
    plain, title = "We met Zorbing today .", "Police Are Zorbing Down The Long Hill Again"
    fresh = [in_a_new_thread(english.posteriors, text.split()) for text in (plain, title)]
    assert [english.posteriors(text.split()) for text in (plain, title)] == fresh
    assert next(iter(fresh[0][2])) != next(iter(fresh[1][2]))


def test_the_bundled_model_from_the_cache_is_the_one_in_its_file(english):
    from_file = HMM.load(ENGLISH)
    text = " ".join(itertools.chain(*words_of(read_tagged(SAMPLE / "dev.conllu"))))
    assert dict(english.annotate(text)) == dict(from_file.annotate(text))
    assert english.info().items() >= from_file.info().items()
    mine, theirs = (unpack_file(hmm.to_bytes()) | {"licences": 0} for hmm in (english, from_file))
    assert mine == theirs


def test_many_sentences_take_given_tags_as_one_does(toy):
    sentences = [["the", "book"], [], ["book", "the", "zorb"]] * 400
    tags = [[None, "VB"], [], ["NEW", None, None]] * 400
    expected = [toy.tag(words, given=own) for words, own in zip(sentences, tags, strict=True)]
    assert toy.tag_many(iter(sentences), given=iter(tags)) == expected
    assert (expected[0][1], expected[2][0]) == ("VB", "NEW")
    for wrong, cause in ((tags[::-1], "3 tags for 2"), (tags[:-1], "each"), ([*tags, []], "each")):
        with pytest.raises(ValueError, match=cause):
            toy.tag_many(sentences, given=wrong)


def test_tags_may_come_from_an_iterator(toy):
    words = ["the", "book"]
    assert toy.log_joint(words, iter(["D", "NEW"])) == -float("inf")
    assert str(toy.explain(words, iter(["D", "N"]))) == str(toy.explain(words, ["D", "N"]))
