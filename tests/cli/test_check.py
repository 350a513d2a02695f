import json
import random
from pathlib import Path

import pytest
from helpers import SAMPLE, toy_corpus, write


def checked(cli, *arguments):
    return json.loads(cli("check", *arguments, "--json"))


def tsv(sentences):
    return "".join("".join(f"{t[0]}\t{t[1]}\n" for t in sentence) + "\n" for sentence in sentences)


def test_a_slip_is_found_with_its_place(cli):
    lines = (SAMPLE / "train.conllu").read_text("utf-8").split("\n")
    assert lines[6].startswith("4\tthe\t_\tDET\tDT")
    lines[6] = lines[6].replace("DET", "VERB")
    found = checked(cli, write("a.conllu", "\n".join(lines)), "--report", "r.html")
    slip = {"file": "a.conllu", "line": 7, "word": "the", "given": "VERB", "proposed": "DET"}
    assert any(suspect.items() >= slip.items() for suspect in found["suspects"][:10])
    chances = [suspect["probability"] for suspect in found["suspects"]]
    assert chances == sorted(chances, reverse=True)
    assert "leaves <mark>the</mark> harbour" in Path("r.html").read_text("utf-8")
    assert "a.conllu:7: VERB -> DET" in cli("check", "a.conllu")
    assert found["gain_from_doubling"] > 0.01


def test_repeated_sentences_do_not_vouch_for_each_other(cli):
    rng = random.Random(0)
    noise = [[(f"w{n}x{k}", rng.choice("ABCD")) for k in range(5)] for n in range(40)]
    assert checked(cli, write("a.tsv", tsv(noise * 10)))["accuracy"]["tag"]["mean"] < 0.5


def test_words_stay_text_in_the_report(cli):
    cli(
        "check",
        write("a.tsv", tsv([*toy_corpus(), [("<b>", "D"), ("the", "V")]])),
        "--report",
        "r.html",
    )
    assert "&lt;b&gt;" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    "content, cause", [("a\tX\n\n" * 30, "different sentences"), ("", "no words")]
)
def test_too_little_to_check(refused, content, cause):
    assert cause in refused("check", write("a.tsv", content))


@pytest.mark.parametrize("name, column", [("en_ewt", 4), ("en_ewt", 3), ("fr_sequoia", 3)])
def test_spoilt_tags_come_first(cli, treebank_file, name, column):
    blocks = treebank_file(name, "train").read_text("utf-8").split("\n\n")[:600]
    rows = [line.split("\t") for line in "\n\n".join(blocks).split("\n")]
    words = [number for number, row in enumerate(rows) if row[0].isdigit()]
    rng, tags = random.Random(0), {rows[number][column] for number in words}
    spoilt = rng.sample(words, 100)
    for number in spoilt:
        rows[number][column] = rng.choice(sorted(tags - {rows[number][column]}))
    suspects = checked(cli, write("a.conllu", "\n".join(map("\t".join, rows))))["suspects"]
    assert len({suspect["line"] - 1 for suspect in suspects[:150]} & set(spoilt)) >= 92
