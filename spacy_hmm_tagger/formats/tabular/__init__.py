"""The formats with a row for each word, or for each text: tsv, conll, csv, vertical, parquet."""
