"""Vectors come back as they were written. A damaged file gives sound vectors, or one error."""

import gzip

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from noisegram import InputError
from noisegram.corpus.vectors import read_vectors

letters = st.characters(codec="utf-8", exclude_characters=" \t\r\n\0\ufeff")
words = (st.text(letters, min_size=1, max_size=5) | st.text("ab1.e-", min_size=1)).map(str.lower)
numbers = st.floats(-(2.0**100), 2.0**100, width=32)
DAMAGE = [b"", b" ", b"\n", b"\r", b"\t", b"-", b".", b"e", b"9" * 50, b"nan", b"_", "٣".encode()]


@st.composite
def files(draw):
    size = draw(st.integers(2, 4))
    vector = st.lists(numbers, min_size=size, max_size=size)
    vectors = draw(st.dictionaries(words, vector, min_size=1, max_size=4))
    gap = draw(st.sampled_from([" ", "\t", "  "]))
    spelling = draw(st.sampled_from(["{!r}", "{:.9e}", "{:+.9G}"]))
    lines = [gap.join([word, *map(spelling.format, own)]) for word, own in vectors.items()]
    header = [f"{len(vectors)}{gap}{size}"] * draw(st.booleans())
    ending = draw(st.sampled_from(["\n", "\r\n", " \n", "\n\n"]))
    text = draw(st.sampled_from(["", "\ufeff"])) + ending.join(header + lines)
    return vectors, (text + ending * draw(st.booleans())).encode()


def test_vector_files(fuzz, tmp_path):
    def read(content, name):
        (tmp_path / name).write_bytes(content)
        return read_vectors(str(tmp_path / name))

    cut = st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(DAMAGE) | st.binary())

    @given(files(), st.sampled_from(["v.txt", "v.txt.gz"]), st.lists(cut, min_size=1, max_size=3))
    def holds(file, name, cuts):
        vectors, content = file
        content = gzip.compress(content, mtime=0) if name.endswith("gz") else content
        assert {word: list(own) for word, own in read(content, name).items()} == vectors
        for share, length, new in cuts:
            at = int(share * len(content))
            content = content[:at] + new + content[at + length :]
        try:
            found = read(content, name).values()
        except InputError:
            return
        assert len({len(vector) for vector in found}) == 1
        assert np.isfinite(list(found)).all()

    fuzz(holds)
