import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noisegram.udfs.buffers import TEXT
from noisegram.udfs.tokens import tokenise


def tokens(texts, *most):
    return tokenise(pa.array(texts, TEXT), *most).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great, REALLY great!!", "great , really great ! !"),
        ("It’s fine, don't go; o'clock", "it 's fine , do n't go ; o ' clock"),
        ("cafe\u0301\u00a0ХОРОШО snake_case 3.5", "café хорошо snake_case 3 . 5"),
        ("很好 ok👍🏽", "很 好 ok 👍🏽"),
        (" \t\n", ""),
    ],
)
def test_tokens(text, expected):
    assert tokens([text]) == [expected.split()]


@given(st.lists(st.text() | st.text("an't’ .é\u0301很"), max_size=6), st.integers(1, 5))
def test_a_row_is_cut_at_its_end_whatever_its_neighbours(texts, most):
    alone = [tokens([text])[0] for text in texts]
    assert tokens(texts) == alone
    assert tokens(texts, most) == [row[:most] for row in alone]
    assert all(token and " " not in token for row in alone for token in row)


@pytest.mark.parametrize("last", ["DON'T", "DON’T"])
def test_a_widened_slice_starts_inside_its_buffer(last):
    widened = pa.array(["Left out", "Two Words", last], pa.string())[1:].cast(TEXT)
    assert tokenise(widened).to_pylist() == [["two", "words"], ["do", "n't"]]
