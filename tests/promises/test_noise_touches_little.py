"""Promise 4, for every registered operator, on any Unicode."""

import re
from collections import Counter

import pytest
import regex
from helpers import MUST_SURVIVE, texts
from hypothesis import given
from hypothesis import strategies as st

from noisegram import noise
from noisegram.conf.operators import OPERATORS

pytestmark = pytest.mark.parametrize(
    "operators", [*([name] for name in OPERATORS), list(OPERATORS)], ids=[*OPERATORS, "all"]
)

seeds = st.integers(0, 2**32)
CHANGE_SPACES = {"remove_space", "split_word"}
CHANGE_CASE = {"lowercase", "change_case", "word_swap", "misspell"}


@given(text=texts, seed=seeds)
def test_rate_zero_is_the_identity(operators, text, seed):
    assert noise(text, 0, operators, seed=seed) == text


@given(text=texts, seed=seeds)
def test_white_space_stays_and_no_word_is_emptied(operators, text, seed):
    noisy = noise(text, 1, operators, seed=seed)
    if CHANGE_SPACES.isdisjoint(operators):
        assert re.findall(r"\s+", noisy) == re.findall(r"\s+", text)
    assert re.findall(r"[^\S ]", noisy) == re.findall(r"[^\S ]", text)
    for before, after in zip(re.split(r"[^\S ]", text), re.split(r"[^\S ]", noisy), strict=True):
        assert bool(before.strip()) == bool(after.strip())


@given(text=texts, seed=seeds)
def test_no_grapheme_cluster_is_split(operators, text, seed):
    """Each cluster that comes out is made of whole clusters that went in, and new characters."""
    noisy = noise(text, 1, operators, seed=seed)
    if not CHANGE_CASE.isdisjoint(operators):
        text, noisy = (regex.sub(r"\p{Cased}", "a", version) for version in (text, noisy))
    whole = sorted(set(regex.findall(r"\X", text)), key=len, reverse=True)
    pieces = "|".join([*map(regex.escape, whole), r"[^\p{M}\p{Cf}\p{RI}\p{Emoji_Modifier}]"])
    for cluster in regex.findall(r"\X", noisy):
        assert regex.fullmatch(f"(?:{pieces})+", cluster), ascii(cluster)


@given(parts=st.lists(st.tuples(texts, st.sampled_from(MUST_SURVIVE)), max_size=4), seed=seeds)
def test_protected_words_survive(operators, parts, seed):
    text = " ".join(f"{free} word {kept} word" for free, kept in parts)
    noisy = noise(text, 1, operators, protect=["san marino", re.compile(r"\{\w+\}")], seed=seed)
    for kept, count in Counter(kept for _, kept in parts).items():
        assert noisy.count(f" {kept} ") >= count


@given(before=texts, after=texts, seed=seeds)
def test_all_but_the_edited_words_stays_byte_for_byte(operators, before, after, seed):
    around = [re.compile(r"^.*?<<<\n", re.DOTALL), re.compile(r"\n>>>.*", re.DOTALL)]
    text = f"{before}<<<\nTheir café's colour, clearly.\n>>>{after}"
    noisy = noise(text, 1, operators, protect=around, seed=seed)
    assert noisy != text
    assert noisy.startswith(f"{before}<<<\n")
    assert noisy.endswith(f"\n>>>{after}")
