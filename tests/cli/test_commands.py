import gzip
import json
import math
from pathlib import Path

import pytest
import spacy
from helpers import SAMPLE, WORKED_EXAMPLE, conllu, read, words_of, write
from spacy.tokens import DocBin

from spacy_hmm_tagger import HMM

TRAIN = SAMPLE / "train.conllu"
TRICKY = (
    "\ufeff# text = Don't go\r\n"
    "1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\r\n"
    "1\tDo\tdo\t{}\t{}\tKeep=Me\t3\taux\t_\t_\t\r\n"
    "2\tn't\tnot\t{}\t{}\t_\t3\tadvmod\t_\t_\r\n"
    "2.1\tx\t_\tX\tX\t_\t_\t_\t_\t_\r\n"
    "3\tshout\tshout\t{}\t{}\t_\t0\troot\t_\tSpaceAfter=No\r\n"
    " \r\n\r\n# the end"
)


def test_conllu_keeps_every_byte_that_is_not_predicted(cli, sample_model):
    path = write("a.conllu", TRICKY.format(*["X"] * 6))
    by_sentences = cli("tag", path, "-m", sample_model, "--exact")
    cli("tag", path, "-m", sample_model, "-o", path, "--force")
    assert Path(path).read_bytes().decode() == by_sentences
    assert Path(path).read_bytes().decode() == TRICKY.format(
        "AUX", "VBP", "PART", "RB", "VERB", "VB"
    )


def test_two_conllu_files_stay_apart(cli):
    names = [write(name, "\ufeff" + conllu("Hi/_/_").strip()) for name in ("a.conllu", "b.conllu")]
    cli("tag", *names, "-o", "both.conllu")
    assert words_of(read("both.conllu")) == [["Hi"], ["Hi"]]


@pytest.mark.parametrize("ending", ["tsv", "pos", "jsonl", "spacy", "conllu.gz"])
def test_every_format_trains_tags_and_evaluates_alike(cli, ending):
    cli("convert", TRAIN, f"a.{ending}")
    for name, path in (("a.hmm", f"a.{ending}"), ("b.hmm", TRAIN)):
        cli("train", path, "-o", name, "--labels", "tag")
    for arguments in (["tag", "--to", "tsv"], ["score"], ["evaluate", "--json"]):
        assert cli(*arguments, f"a.{ending}", "-m", "a.hmm") == cli(
            *arguments, TRAIN, "-m", "b.hmm"
        )


def test_contractions_and_syntax_survive_conversion(cli):
    path = write("a.conllu", TRICKY.format("AUX", "VBP", "PART", "RB", "VERB", "VB"))
    cli("convert", path, "a.spacy")
    (doc,) = DocBin().from_disk("a.spacy").get_docs(spacy.blank("xx").vocab)
    assert (doc.text, doc[1].lemma_, doc[1].head.text) == ("Don't shout", "not", "shout")
    for source in ("a.conllu", "a.spacy"):
        cli("train", source, "-o", f"{source}.hmm")
    assert Path("a.conllu.hmm").read_bytes() == Path("a.spacy.hmm").read_bytes()
    cli("convert", "a.spacy", "back.conllu")
    columns = ("lemma", "pos", "tag", "morph", "head", "deprel")
    assert read("back.conllu", *columns) == read(path, *columns)
    assert HMM.load("a.spacy.hmm").tag(["Don't"]) == ["VBP"]


def test_jsonl_passes_other_keys_through(cli):
    path = write(
        "a.jsonl", '{"id": 7, "text": "Prices fell. Cats purr.", "tags": ["pets"]}\n{"text": ""}\n'
    )
    first, second = map(json.loads, cli("tag", path, "--confidence").splitlines())
    assert (first["id"], first["input_tags"], first["tags"][:2], len(first["confidence"])) == (
        7,
        ["pets"],
        ["NNS", "VBD"],
        6,
    )
    assert second["words"] == second["tags"] == []


@pytest.mark.parametrize("ending", ["txt", "tok", "conllu", "tsv", "csv", "pos", "jsonl"])
def test_an_empty_file_gives_empty_output(cli, ending):
    assert cli("tag", write(f"a.{ending}", "")) == ""
    cli("tag", f"a.{ending}", "-o", "new/out.tsv")
    assert Path("new/out.tsv").read_bytes() == b""


def test_a_folder_is_mirrored(cli):
    Path("in/sub").mkdir(parents=True)
    write("in/a.tok", "Prices fell\n"), write("in/empty.tok", "")
    Path("in/sub/b.txt.gz").write_bytes(gzip.compress(b"Cats"))
    cli("tag", "in", "-o", "out", "--to", "slash")
    assert Path("out/a.pos").read_text() == "Prices/NNS fell/VBD\n"
    assert Path("out/empty.pos").read_text() == ""
    assert gzip.decompress(Path("out/sub/b.pos.gz").read_bytes()) == b"Cats/NNS\n"
    write("in/a.txt", "x")
    with pytest.raises(ValueError, match="would both end up as"):
        cli("tag", "in", "-o", "out")


def test_kept_tags_a_lexicon_and_details(cli, english):
    path = write("a.tsv", "They\t_\ncan\tVBP\nfish\n.\n")
    assert cli("tag", path, "--to", "slash") == "They/PRP can/MD fish/VB ./.\n"
    assert cli("tag", path, "--to", "slash", "--keep-tags") == "They/PRP can/VBP fish/NN ./.\n"
    assert "fish/FW" in cli(
        "tag", path, "--to", "slash", "--lexicon", write("words.txt", "\ufefffish\tFW\r\n")
    )
    row = cli("tag", path, "--confidence", "--alternatives", "--unseen").splitlines()[2].split("\t")
    chance = f"{english.posteriors(['They', 'can', 'fish', '.'])[2]['VB']:.4f}"
    assert (row[2], row[3].split()[0], row[4]) == (chance, f"VB:{chance}", "no")
    assert f"Confidence={chance}|Unseen=no\n" in cli(
        "tag", path, "--confidence", "--unseen", "--to", "conllu"
    )


def test_evaluate_by_hand(cli):
    cli("train", write("a.pos", "a/X b/Y\n" * 9), "-o", "m.hmm")
    result = json.loads(
        cli("evaluate", write("b.pos", "a/X b/X\na/X c/Y\na/_\n"), "-m", "m.hmm", "--json")
    )
    assert result["accuracy"] == {"tag": {"all": 3 / 4, "seen": 2 / 3, "unseen": 1.0}}


@pytest.mark.parametrize("name", ["t.json", "t.yaml"])
def test_a_model_from_tables(cli, name):
    options = ["-m", write(name, json.dumps(WORKED_EXAMPLE))]
    score, perplexity, words = cli("score", *options, stdin="the light book").strip().split("\t")
    assert (float(score), float(perplexity)) == pytest.approx(
        (math.log(4.86e-8), 4.86e-8 ** (-1 / 3)), rel=1e-5
    )
    assert "4.86e-08" in cli("explain", words, "--tags", "DT JJ NN", *options)
    assert cli("nbest", *options, stdin=words) == f"{score}\tthe/DT light/JJ book/NN\n\n"
    assert cli("sample", "-n", 1, "--to", "slash", *options) == "the/DT light/JJ book/NN\n"
    assert json.loads(cli("info", "--tables", *options))["start"]["DT"] == 0.45
    with pytest.raises(ValueError, match="line 2: no sequence of tags.*'dog'"):
        cli("tag", write("a.tok", "the\nthe dog\n"), *options)


def test_base_and_untagged(cli):
    cli("train", TRAIN, "-o", "a.hmm", "--lang", "en")
    cli("train", SAMPLE / "dev.conllu", "--base", "a.hmm", "-o", "a.hmm")
    cli("train", TRAIN, SAMPLE / "dev.conllu", "-o", "both.hmm", "--lang", "en")
    assert Path("a.hmm").read_bytes() == Path("both.hmm").read_bytes()
    cli("train", "--base", "a.hmm", "--untagged", write("raw.txt", "The emu ran."), "-o", "c.hmm")
    assert (
        Path("c.hmm").read_bytes()
        == HMM.load("a.hmm").refined([["The", "emu", "ran", "."]]).to_bytes()
    )


def test_upos_is_checked_with_file_and_line(cli):
    path = write("a.conllu", "# c\n" + conllu("a/noun/N b/_/N", "c/NOUN/N d/nom/N"))
    with pytest.raises(ValueError, match="a.conllu, line 6: 'NOM' is not a UPOS"):
        cli("train", path, "-o", "m.hmm")
    cli("train", path, "-o", "m.hmm", "--labels", "tag")
    assert HMM.load("m.hmm").tags == ("N",)


def test_what_a_format_cannot_hold(cli):
    with pytest.raises(ValueError, match="a.tsv, line 1: slash cannot hold 'New York/NNP'"):
        cli("convert", write("a.tsv", "New York\tNNP\n"), "a.pos")
    assert not Path("a.pos").exists()


def test_upos_tags_fill_their_column(cli):
    written = cli("convert", write("a.pos", "They/PRON"), "-", "--to", "conllu")
    assert written == "# sent_id = 1\n# text = They\n" + conllu("They/PRON/PRON")


def test_half_a_character_stays_in_jsonl_and_is_named_elsewhere(cli):
    path = write("a.jsonl", '{"words": ["\\ud83d"]}')
    assert json.loads(cli("tag", path))["words"] == ["\ud83d"]
    with pytest.raises(ValueError, match="a.jsonl, line 1: half of a surrogate pair"):
        cli("tag", path, "--to", "tsv")


def test_keeping_tags_leaves_a_fully_tagged_file_alone(cli):
    text = TRICKY.format("AUX", "VBP", "PART", "RB", "VERB", "VB")
    assert cli("tag", write("a.conllu", text), "--keep-tags") == text


def test_evaluate_scores_upos_and_features_by_hand(cli):
    def sentence(*labels):
        rows = (
            f"{i}\t{w}\t_\t{p}\t{t}\t{m}\t_\t_\t_\t_\n" for i, (w, p, t, m) in enumerate(labels, 1)
        )
        return "".join(rows) + "\n"

    a, b = ("a", "DET", "D", "_"), ("b", "NOUN", "N", "Case=Nom|Number=Sing")
    cli("train", write("train.conllu", sentence(a, b) * 9), "-o", "m.hmm")
    gold = sentence(a, ("b", "noun", "N", "Number=Sing|Case=Nom"))  # all right, spelt otherwise
    gold += sentence(("a", "PRON", "D", "_"), ("b", "NOUN", "V", "Number=Plur"))
    gold += sentence(("a", "DET", "D", "Definite=Def"), ("c", "VERB", "N", b[3]))
    gold += sentence(("a", "_", "_", "_"))  # not scored
    result = json.loads(cli("evaluate", write("gold.conllu", gold), "-m", "m.hmm", "--json"))
    assert (result["sentences"], result["tokens"], result["unseen_tokens"]) == (4, 7, 1)
    assert result["accuracy"] == {
        "tag": {"all": 5 / 6, "seen": 4 / 5, "unseen": 1},
        "pos": {"all": 4 / 6, "seen": 4 / 5, "unseen": 0},
        "morph": {"all": 4 / 6, "seen": 3 / 5, "unseen": 1},
        "pos+morph": {"all": 2 / 6, "seen": 2 / 5, "unseen": 0},
    }


def test_a_column_of_upos_is_scored_as_upos(cli):
    result = json.loads(cli("evaluate", write("a.pos", "The/DET dog/VERB"), "--json"))
    assert {name: row["all"] for name, row in result["accuracy"].items()} == {"pos": 0.5}


def test_score_and_nbest_as_json(cli):
    tables = {
        "start": {"A": 0.6, "B": 0.4},
        "transitions": {},
        "emissions": {"A": {"x": 0.5}, "B": {"x": 0.25}},
    }
    options = ["-m", write("t.json", json.dumps(tables)), "--from", "tokens", "--json"]
    possible, impossible = map(json.loads, cli("score", *options, stdin="x\ny").splitlines())
    assert possible == {
        "log_likelihood": pytest.approx(math.log(0.4)),
        "perplexity": pytest.approx(2.5),
        "words": ["x"],
    }
    assert impossible == {"log_likelihood": None, "perplexity": None, "words": ["y"]}
    assert json.loads(cli("nbest", *options, stdin="x")) == {
        "words": ["x"],
        "nbest": [
            {"tags": ["A"], "log_score": pytest.approx(math.log(0.3))},
            {"tags": ["B"], "log_score": pytest.approx(math.log(0.1))},
        ],
    }


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_tagged_conllu_keeps_its_encoding_and_converted_conllu_does_not(cli, encoding):
    cli("train", write("a.conllu", conllu("café/NOUN/N")), "-o", "m.hmm")
    path = write("b.conllu", conllu("café/_/_").encode(encoding))
    for _ in range(2):
        cli("tag", path, "-m", "m.hmm", "--encoding", encoding, "-o", "out.conllu")
        assert Path("out.conllu").read_bytes() == conllu("café/NOUN/N").encode(encoding)
    cli("convert", path, "utf8.conllu", "--encoding", encoding)
    assert Path("utf8.conllu").read_bytes() == conllu("café/_/_").encode()


def test_a_lexicon_is_utf_8_whatever_the_corpus_is_in(cli):
    with pytest.raises(ValueError, match="old.tsv, line 2: .*UTF-8"):
        cli("tag", "--lexicon", write("old.tsv", "a\tDT\ncafé\tFW\n".encode("latin-1")), stdin="a")
    lexicon = write("words.tsv", "café\tFW\n")
    options = ["--encoding", "latin-1", "--lexicon", lexicon]
    assert cli("tag", write("a.tok", "café".encode("latin-1")), *options) == "café\tFW\n\n"


@pytest.mark.parametrize(
    "arguments",
    [["tag"], ["score"], ["nbest"], ["explain", "a"], ["convert", "-", "-"], ["train", "-o", "m"]],
    ids=lambda arguments: arguments[0],
)
def test_a_language_is_named_by_its_code(cli, arguments):
    with pytest.raises(ValueError, match="--lang takes a code such as fr"):
        cli(*arguments, "--lang", "french", stdin="Bonjour")


def test_a_saved_pipeline_splits_with_its_own_tokeniser(cli):
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("lemme", [{"ORTH": "lem"}, {"ORTH": "me"}])
    nlp.add_pipe("hmm_tagger")
    nlp.to_disk("saved")
    expected = " ".join(f"{token.text}/{token.tag_}" for token in nlp("Now lemme go."))
    assert "lem/" in expected
    assert cli("tag", "-m", "saved", "--to", "slash", stdin="Now lemme go.") == expected + "\n"
    assert cli("explain", "Now lemme go.", "-m", "saved").splitlines()[0] == expected


def test_a_folder_is_read_through_links_and_says_what_it_passes_over(cli, caplog):
    for name in ("license_plates.txt", "readme_corpus_001.txt", "README.txt", "notes.md", ".x.txt"):
        write(f"in/{name}", name.partition("_")[0])
    write("elsewhere/a.txt", "linked")
    Path("in/sub").symlink_to("../elsewhere")
    Path("elsewhere/loop").symlink_to("../in")
    assert cli("tag", "in").split()[::2] == ["license", "readme", "linked"]
    assert "passed over 3 files" in caplog.text
