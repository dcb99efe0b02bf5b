"""The parser against fastText's own tokeniser, `mix`'s splitting, and an export read back."""

import re

import fasttext
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from noisegram.corpus.export import LINE_BREAKS, TEXT, fasttext_lines
from noisegram.corpus.labelled_lines import take_apart
from noisegram.corpus.lines import SEPARATORS, parse_fasttext, split_labels

PIECES = [*SEPARATORS, *"ab_/é␛␣\x1c\x85\u2028", "__label__", "_label__", "</s>", "u0020", "u241b"]
pieces = st.sampled_from(PIECES) | st.characters(codec="utf-8", exclude_characters="\r\n")
lines = st.lists(pieces, max_size=25).map("".join)
texts = st.lists(pieces | st.sampled_from("\r\n"), max_size=12).map("".join)


def tokens(line):
    """We also part tokens at two spaces that fastText doesn't know."""
    return fasttext.tokenize(re.sub("[\u00a0\u3000]", " ", line))


def check_against_fasttext(line):
    text, labels = split_labels(line)
    theirs = tokens(line)
    assert labels == [token[9:] for token in theirs if token.startswith("__label__")]
    assert tokens(text) == [token for token in theirs if not token.startswith("__label__")]


def check_a_new_text_keeps_the_labels(line):
    before, text, after, labels = take_apart(line + "\n", has_labels=True)
    assert (text, labels) == split_labels(line)
    assert split_labels((before + text + after)[:-1]) == (text, labels)
    if text:
        assert split_labels((before + "new words" + after)[:-1]) == ("new words", labels)


def check_an_export_comes_back(text, labels):
    (line,) = fasttext_lines(pa.array([text], TEXT), pa.array([labels], pa.large_list(TEXT)))
    line = line.as_py().removesuffix("\n")
    assert "</s>" not in tokens(line)[len(labels) :]
    on_one_line = re.sub(f"\r\n|[{LINE_BREAKS}]", " ", text).strip(SEPARATORS)
    assert parse_fasttext([line]).to_pylist() == [{"text": on_one_line, "labels": labels}]


def test_fasttext_lines(fuzz):
    @given(lines, texts, st.lists(texts.filter(bool), min_size=1, max_size=3))
    def holds(line, text, labels):
        check_against_fasttext(line)
        check_a_new_text_keeps_the_labels(line)
        check_an_export_comes_back(text, labels)

    fuzz(holds)
