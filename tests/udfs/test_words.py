import re

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from noisegram.udfs.buffers import TEXT
from noisegram.udfs.words import split_words

SPACES = " \n\0\u0085\u00a0\u2003\u3000"
pieces = st.sampled_from([*SPACES, *"a©я語—\U0001f600", "x" * 57])


@given(st.lists(st.lists(pieces, max_size=80).map("".join), max_size=3))
def test_words_are_found_across_the_edges_of_blocks(texts):
    words = split_words(pa.array(["cut off", *texts], TEXT)[1:])
    found = [words.vocabulary.take(ids.values).to_pylist() for ids in words.by_row()]
    assert found == [re.findall(f"[^{SPACES}]+", text) for text in texts]
