"""Each kind of compressed file, in and out."""

import bz2
import gzip
import lzma
from pathlib import Path

import pandas as pd
import pytest
from helpers import write
from spacy.tokens import DocBin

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


def test_a_folder_of_shards_becomes_files_that_their_own_readers_open(cli):
    write("in/a.jsonl.gz", gzip.compress(b'{"text": "We ran."}'))
    cli("tag", "in", "-o", "tables/", "--to", "parquet")
    assert pd.read_parquet("tables").word.tolist() == ["We", "ran", "."]
    cli("tag", "in", "-o", "docs/", "--to", "spacy")
    assert len(DocBin().from_disk("docs/a.spacy")) == 1


def test_zstd_with_the_longest_window(cli):
    zstd = CODECS["zst"]
    with zstd.open("a.txt.zst", "wb", options={zstd.CompressionParameter.window_log: 31}) as stream:
        stream.write(b"Go!")
    with pytest.raises(zstd.ZstdError, match="memory"):
        zstd.decompress(Path("a.txt.zst").read_bytes())
    assert cli("tag", "a.txt.zst", "--to", "slash") == "Go/VB !/.\n"


def test_packed_standard_input_is_named_as_a_cause(refused):
    assert "compressed" in refused("tag", stdin=gzip.compress(b"Go!"))
