"""JSON lines: {"text": ...} or {"words": [...], "tags": [...]}. The rest stays as it is written."""
