"""What a corpus teaches about tokens, multiword tokens and sentences."""

import json
import random
from pathlib import Path

import official
import pytest
import spacy
from helpers import SAMPLE, split, write

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.formats import streams

NOUNS = "chat chien pain vin train jardin matin livre port pont".split()


def rows(tokens):
    """CoNLL-U of (form, words, whether a space follows), where a word is (form, UPOS)."""
    lines, number = [], 1
    for form, words, spaced in tokens:
        misc = "_" if spaced else "SpaceAfter=No"
        if len(words) > 1:
            lines.append(f"{number}-{number + len(words) - 1}\t{form}" + "\t_" * 7 + f"\t{misc}")
        for word, pos in words:
            own = misc if len(words) == 1 else "_"
            lines.append(f"{number}\t{word}\t{word.lower()}\t{pos}" + "\t_" * 5 + f"\t{own}")
            number += 1
    return "\n".join(lines) + "\n\n"


def plain(word, pos, spaced=True):
    return word, [(word, pos)], spaced


def french(n, seed=0):
    rng = random.Random(seed)
    text = ""
    for _ in range(n):
        tokens = [plain(rng.choice(["Il", "Elle", "On"]), "PRON"), plain("parle", "VERB")]
        if rng.random() < 0.5:
            tokens += [("du", [("de", "ADP"), ("le", "DET")], True)]
            tokens += [plain(rng.choice(NOUNS), "NOUN", False)]
        else:
            tokens += [plain("de", "ADP"), plain("l'", "DET", False)]
            tokens += [plain(rng.choice(["eau", "air", "ami", "or"]), "NOUN", False)]
        text += rows([*tokens, plain(".", "PUNCT")])
    return text


@pytest.fixture
def french_model(cli):
    return HMM.train(write("fr.conllu", french(200)))


def test_a_token_that_its_words_do_not_spell(french_model):
    table = french_model.annotate("Il parle du pain. On parle de l'abri.")
    assert table["word"] == "Il parle de le pain . On parle de l' abri .".split()
    assert table["sentence"] == [0] * 6 + [1] * 6
    assert list(zip(table["start"], table["end"], strict=True))[2:4] == [(9, 11), (9, 11)]
    doc = french_model.to_spacy()("Il parle du pain.")
    assert [token.text for token in doc] == ["Il", "parle", "du", "pain", "."]
    assert doc[3].pos_ == "NOUN"


def test_a_script_with_no_spaces(cli):
    rng, words = random.Random(0), "我们 喜欢 北京 的 朋友 学习 中文 在 大学 他".split()
    sentences = [[*rng.choices(words, k=7), "。"] for _ in range(500)]
    write("zh.conllu", "".join(rows([plain(w, "X", False) for w in s]) for s in sentences[:300]))
    text = "".join(map("".join, sentences[300:]))
    assert len(text) > 2400
    assert split(HMM.train("zh.conllu"), text) == sentences[300:]


def test_words_with_spaces_in_them(cli):
    rng, words = random.Random(0), ["học sinh", "đi", "bệnh viện", "và", "thành phố", "nhà"]
    sentences = [["Tôi", *rng.choices(words, k=5), "."] for _ in range(300)]
    write("vi.conllu", "".join(rows([plain(w, "X") for w in s]) for s in sentences[:280]))
    text = " ".join(map(" ".join, sentences[280:]))
    assert split(HMM.train("vi.conllu"), text) == sentences[280:]


@pytest.mark.parametrize(
    "words, text",
    [(["Il-", "kelb", "jiekol", "."], "Il-kelb jiekol."), (["Mae", "'r", "ci", "."], "Mae'r ci.")],
)
def test_with_no_spacing_the_models_words_correct_spacys_rules(words, text):
    hmm = HMM.train([[(word, "X") for word in words]] * 5)
    assert hmm.info()["tokenizer"] == "spacy"
    assert split(hmm, text) == [words]


def test_every_way_of_training_gives_one_model(cli, monkeypatch):
    write("a.conllu", "# newdoc\n" + french(150)), write("b.conllu", "# newdoc\n" + french(90, 1))
    whole = HMM.train(["a.conllu", "b.conllu"]).to_bytes()
    assert HMM.train("b.conllu").updated("a.conllu").to_bytes() == whole
    monkeypatch.setattr(streams, "CHUNK_BYTES", 700)
    cli("train", "a.conllu", "b.conllu", "--jobs", 2, "-o", "m.hmm")
    assert Path("m.hmm").read_bytes() == whole


def test_a_docbin_teaches_what_its_conllu_does(cli, french_model):
    cli("convert", "fr.conllu", "fr.spacy")
    text = "Il parle du pain. On parle de l'abri."
    assert split(HMM.train("fr.spacy"), text) == split(french_model, text)


def test_the_tokeniser_is_saved_with_a_pipeline(french_model, tmp_path):
    french_model.to_spacy().to_disk(tmp_path / "saved")
    doc = spacy.load(tmp_path / "saved")("On parle de l'abri. Il parle  du vin.")
    assert [[token.text for token in sentence] for sentence in doc.sents] == [
        ["On", "parle", "de", "l'", "abri", "."],
        ["Il", "parle", " ", "du", "vin", "."],
    ]


def test_add_pipe_sets_sentences_only_if_asked():
    for asked in (False, True):
        nlp = spacy.blank("en")
        tokenizer = nlp.tokenizer
        nlp.add_pipe("hmm_tagger", config={"sentences": asked})
        doc = nlp("We left. They stayed.")
        assert nlp.tokenizer is tokenizer and doc.has_annotation("SENT_START") == asked
    assert [sentence.text for sentence in doc.sents] == ["We left.", "They stayed."]


NAMES = {"tokens": "Tokens", "sentences": "Sentences", "words": "Words", "pos": "UPOS"}


def check_against_the_official_scorer(cli, model, gold_path, names):
    gold = Path(gold_path).read_text("utf-8")
    tagged = cli("tag", "-m", model, "--to", "conllu", stdin=official.running_text(gold))
    expected = official.scores(gold, tagged)
    found = json.loads(cli("evaluate", "--raw", "--json", "-m", model, gold_path))
    assert {name: found["f1"][name] for name in names} == pytest.approx(
        {name: expected[theirs] for name, theirs in names.items()}
    )
    return expected


def test_evaluate_raw_agrees_with_the_official_scorer(cli, french_model, sample_model):
    french_model.save("fr.hmm")
    write("mixed.conllu", french(20, 2) + (SAMPLE / "dev.conllu").read_text("utf-8"))
    for model in ("fr.hmm", sample_model):
        assert check_against_the_official_scorer(cli, model, "mixed.conllu", NAMES)["Words"] < 1


@pytest.mark.parametrize(
    "name, udpipe_pos, udpipe_lemma",
    [("fr_sequoia", 0.962, 0.964), ("tr_imst", 0.916, 0.9), ("vi_vtb", 0.764, 0.845)],
)
def test_treebanks_from_raw_text(cli, treebank_file, name, udpipe_pos, udpipe_lemma):
    cli("train", treebank_file(name, "train"), "-o", "m.hmm")
    names = NAMES | {"lemma": "Lemmas"}
    found = check_against_the_official_scorer(cli, "m.hmm", treebank_file(name, "test"), names)
    assert found["UPOS"] > udpipe_pos and found["Lemmas"] > udpipe_lemma


@pytest.mark.parametrize("name", ["mt_mudt", "cy_ccg"])
def test_treebanks_with_their_spacing_removed(cli, treebank_file, name):
    cli("convert", treebank_file(name, "train"), "a.tsv", "--to-columns", "word,pos")
    cli("train", "a.tsv", "-o", "m.hmm")
    found = cli("evaluate", "--raw", "--json", "-m", "m.hmm", treebank_file(name, "test"))
    assert json.loads(found)["f1"]["pos"] > 0.92


def test_a_comma_after_a_number_where_the_corpus_spaces_all_commas(cli):
    sentence = [plain(word, "X") for word in ["Tăng", "25%", ",", "học sinh", "."]]
    hmm = HMM.train(write("vi.conllu", rows(sentence) * 50))
    assert split(hmm, "Tăng 2020, học sinh.") == [["Tăng", "2020", ",", "học sinh", "."]]


def test_a_word_may_end_before_a_vowel_sign(cli):
    """In Tamil, the clitic "உம்" is written as a sign on its host's last letter."""
    hosts = [a + b + "ல" for a in "கசதபமநவ" for b in "கசதபமநவ"]
    line = "{}\t{}\t_\t{}\t_\t_\t_\t_\t_\t_\n".format
    sentences = (
        line("1-2", f"{h}ும்", "_") + line(1, f"{h}்", "NOUN") + line(2, "உம்", "PART")
        for h in hosts[1:]
    )
    hmm = HMM.train(write("ta.conllu", "\n".join(sentences) + "\n"))
    assert split(hmm, f"{hosts[0]}ும்") == [[f"{hosts[0]}்", "உம்"]]
