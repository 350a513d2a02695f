"""Each kind of compressed file, in and out."""

import bz2
import gzip
import lzma
from pathlib import Path

import pytest
from helpers import write

from spacy_hmm_tagger.files import codec_of

CODECS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": codec_of("a.zst")}


@pytest.mark.parametrize("ending", CODECS)
def test_in_and_out(cli, refused, ending):
    codec, text = CODECS[ending], "We ran. " * 500
    source = write(f"in/a.txt.{ending}", codec.compress(text.encode()))
    for _ in range(2):  # the same bytes may replace a file
        cli("tag", "in", "-o", "out/", "--to", "tsv")
    expected = cli("tag", write("a.txt", text), "--to", "tsv")
    assert codec.decompress(Path(f"out/a.tsv.{ending}").read_bytes()).decode() == expected
    for damaged in (Path(source).read_bytes()[:-5], text.encode()):
        assert "not a whole" in refused("tag", write(f"b.txt.{ending}", damaged))
