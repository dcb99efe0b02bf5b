import gzip

import pytest

from noisegram import InputError
from noisegram.corpus.vectors import read_vectors

GLOVE = b"the 0.5 -1\ncat 1e-1 2\n1999 3.0 4.0\n"
EXPECTED = {"the": [0.5, -1], "cat": [pytest.approx(0.1), 2], "1999": [3, 4]}


def read(folder, content, name="v.txt", **options):
    (folder / name).write_bytes(content)
    found = read_vectors(str(folder / name), **options)
    return {word: list(vector) for word, vector in found.items()}


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        b"3 2\n" + GLOVE.replace(b"\n", b" \n"),
        b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n",
        b"3  2\n" + GLOVE.replace(b" ", b"  "),
        GLOVE.replace(b" ", b"\t").rstrip(),
    ],
)
def test_glove_and_word2vec_however_they_were_saved(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED
    assert read(tmp_path, gzip.compress(content), "v.txt.gz") == EXPECTED


def test_entries_with_spaces_as_in_glove_840b(tmp_path):
    content = "a 1.0 2.0\n. . . 3.0 4.0\nat name@x.com 5.0 6.0\nroute 66 7.0 8.0\n.\u00a0. 9 1\n"
    found = read(tmp_path, content.encode())
    assert list(found) == ["a", ". . .", "at name@x.com", "route 66", ".\u00a0."]
    assert found["route 66"] == [7, 8]


def test_only_wanted_words_are_kept_and_lower_case_wins(tmp_path):
    content = b"Paris 1 1\nThe 2 2\nthe 3 3\nTHE 4 4\ndog 5 5\n"
    assert read(tmp_path, content, wanted={"the", "paris"}) == {"paris": [1, 1], "the": [3, 3]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GLOVE + b"dog 1.0\n", "uneven length: 1 numbers on line 4, but 2 on line 1"),
        (GLOVE + b"dog 1.0 2.0 3.0\n", "uneven length: 3 numbers on line 4"),
        (b"9 2\n" + GLOVE, "announces 9 words and has 3"),
        (GLOVE + b"the nan 1\ncat2 inf 1\n", "not a finite number"),
        (b"", "holds no vectors"),
        (b"text,label\n", "expected 1 to 4,096 numbers"),
        (b"2 2\nthe \x00\x00\x00?\n", "not a word vector"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
