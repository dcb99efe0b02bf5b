"""Promise 4, for every step that works on whole words, on any Unicode."""

import re
from collections import Counter

import pyarrow as pa
import pytest
import regex
from helpers import MUST_SURVIVE, NEEDED, texts
from hypothesis import given, settings
from hypothesis import strategies as st

import noisegram
from noisegram.udfs.wordwise.steps import WORD_STEPS

INSERTING = [("random_words", "insert"), ("similar_words", "insert"), ("splice", "append")]
pytestmark = pytest.mark.parametrize(
    "step", [*((name, None) for name in WORD_STEPS), *INSERTING], ids=str
)
DONOR = "other words\nfrom another row"


def copies(step, text, rate=1.0, **options):
    name, mode = step
    options |= NEEDED.get(name, {})
    options |= ({"mode": mode} if mode else {}) | ({} if name == "splice" else {"rate": rate})
    recipe = {"variants": [{"name": "v", "copies": 2, "steps": [{name: options}]}]}
    table = pa.table({"text": [f"cards {text}", DONOR], "label": ["a", "a"]})
    return noisegram.augment(table, recipe)["text"].to_pylist()[:3]


@settings(max_examples=60)
@given(text=texts, rate=st.sampled_from([0.4, 1.0]))
def test_line_breaks_and_clusters_stay_and_no_line_is_emptied(step, text, rate):
    original, *edited = copies(step, text, rate)
    known = {*regex.findall(r"\X", original), *DONOR}
    for copy in edited:
        assert re.findall(r"[^\S ]", copy) == re.findall(r"[^\S ]", original)
        lines = zip(re.split(r"[^\S ]", original), re.split(r"[^\S ]", copy), strict=True)
        assert all(bool(before.strip()) == bool(after.strip()) for before, after in lines)
        for cluster in set(regex.findall(r"\X", copy)) - known:
            assert cluster[0].isalpha() or cluster in ".;?:!,", ascii(cluster)


@settings(max_examples=30)
@given(parts=st.lists(st.tuples(texts, st.sampled_from(MUST_SURVIVE)), max_size=4))
def test_protected_words_survive(step, parts):
    text = " ".join(f"{free} word {kept} word" for free, kept in parts)
    for copy in copies(step, text, protect=["san marino", {"regex": r"\{\w+\}"}])[1:]:
        for kept, count in Counter(kept for _, kept in parts).items():
            assert copy.count(kept) >= count


def test_it_changes_a_text_unless_its_rate_is_zero(step):
    original, *edited = copies(step, "charged twice  for\tbooks")
    assert original not in edited
    if step[0] != "splice":
        assert copies(step, "charged twice  for\tbooks", rate=0) == [original] * 3
