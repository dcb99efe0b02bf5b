"""Rows as the lines of a fastText or JSON Lines file."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import to_json

from noisegram.corpus.lines import ESCAPE, escape_label
from noisegram.corpus.shuffling import shuffle_all

TEXT = pa.large_string()
LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
# In order. fastText takes the word </s> for the end of the line.
_TEXT_ESCAPES = {
    ESCAPE: f"{ESCAPE}u241b",
    "_label__": f"_label{ESCAPE}__",
    "</s>": f"<{ESCAPE}/s>",
    "\r\n": " ",
    **dict.fromkeys(LINE_BREAKS, " "),
}


def fasttext_text(texts: pa.Array) -> pa.Array:
    """Texts in which fastText sees no label and no end of a line."""
    # Searching the whole buffer is far quicker than a pass over the rows for each escape.
    content = (texts.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
    for old, new in _TEXT_ESCAPES.items():
        if old.encode()[-1:] in content and old.encode() in content:
            # Twice, for the prefixes that overlap in `__label__label__`.
            for _ in range(2 if old == "_label__" else 1):
                texts = pc.replace_substring(texts, old, new)
    return texts


def fasttext_lines(texts: pa.Array, labels: pa.Array) -> pa.Array:
    """`labels` has a list for each text."""
    classes = labels.values.dictionary_encode()
    tokens = pa.array([f"{escape_label(name)} " for name in classes.dictionary.to_pylist()], TEXT)
    listed = pa.LargeListArray.from_arrays(labels.offsets, tokens.take(classes.indices))
    nothing, line_end = pa.array(["", "\n"], TEXT)
    starts = pc.binary_join(listed, nothing)
    return pc.binary_join_element_wise(starts, fasttext_text(texts), line_end, nothing)


def json_line(record: object) -> bytes:
    line = to_json(record, bytes_mode="base64", inf_nan_mode="null")
    if not line.isascii():  # JSON allows these three raw, but some readers end a line at them.
        for character in LINE_BREAKS[-3:]:
            line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line + b"\n"


def json_lines(table: pa.Table) -> pa.Array:
    return pa.array([json_line(row) for row in table.to_pylist()], pa.large_binary())


def write_shuffled(lines: Iterable[pa.Array], path: str, random: np.random.Generator) -> int:
    """Returns the number of lines. Needs room for a second copy beside `path`."""
    tables = (pa.table({"line": batch}) for batch in lines)
    written = 0
    with open(path, "wb") as file:
        for table in shuffle_all(tables, random, path.rpartition("/")[0]):
            for chunk in table["line"].chunks:
                file.write(
                    chunk.buffers()[2][: pc.sum(pc.binary_length(chunk), min_count=0).as_py()]
                )
            written += len(table)
    return written
