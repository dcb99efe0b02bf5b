import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noisegram
from noisegram import noise
from noisegram.conf.noise import Noise
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.noise.masks import compile_patterns, protected_bytes

KINDS = {
    "urls": "HTTPS://Example.org/A",
    "emails": "Ann@Example.org",
    "mentions": "@Support",
    "labels": "__label__Spam",
    "numbers": "MP3",
    "negations": "Never",
}


def lowered(text, **options):
    return noise(text, 1, ["lowercase"], **options)


@pytest.mark.parametrize("kind", KINDS)
def test_each_built_in_kind_can_be_switched_off_alone(kind):
    text = " ".join(KINDS.values())
    assert lowered(text) == text
    assert lowered(text, unprotect=[kind]) == text.replace(KINDS[kind], KINDS[kind].lower())


def test_a_missing_space_after_a_full_stop_is_no_url():
    assert lowered("Cheap.It Works.Really Shop.com") == "cheap.it works.really Shop.com"


@pytest.mark.parametrize(
    ("protect", "expected"),
    [
        (["cat"], "The Cat, cats é [a.b] new york city"),
        (["new york", "york city"], "The cat, cats é [a.b] New York City"),
        (["[A.b]", "É"], "The cat, cats É [A.b] new york city"),
        ([re.compile(r"c\w+s", re.IGNORECASE)], "The cat, Cats é [a.b] new york city"),
        ([{"regex": r"(?<=New )\w+"}], "The cat, cats é [a.b] new York city"),
    ],
)
def test_words_phrases_and_patterns(protect, expected):
    text = "The Cat, Cats É [A.b] New York City"
    assert lowered(text, protect=[*protect, "the"]) == expected


@given(st.lists(st.text("aAb .", max_size=11), max_size=12), st.text("aAbB .\n", max_size=30))
def test_a_list_of_phrases_covers_what_each_covers_alone(phrases, filler):
    def covered(some):
        patterns = compile_patterns(Noise(protect=some), "en")
        mask = protected_bytes(pa.array([" ".join([filler, *phrases])], TEXT), patterns, None)
        return set(np.flatnonzero(mask))

    assert covered(phrases) == set().union(*(covered([phrase]) for phrase in phrases))


def test_a_patterns_whole_match_is_protected_whatever_its_groups_are_named():
    assert lowered("Big New York", protect=[re.compile("New (?P<phrase>York)")]) == "big New York"


def test_a_pattern_that_runs_away_is_stopped():
    with pytest.raises(noisegram.InputError, match="took over 2 s"):
        noise("a" * 5000 + "!", protect=[re.compile(r"(a|aa)+\1$")])


def test_protect_keywords_spares_the_rows_own_class():
    step = {"noise": {"rate": 1, "operators": ["lowercase"], "protect_keywords": True}}
    recipe = {
        "keywords": {"top": 1},
        "keep_original": False,
        "variants": [{"name": "n", "steps": [step]}],
    }
    table = pa.table({"text": ["Strings String Drum", "Drums, Drum String"], "label": ["a", "b"]})
    assert noisegram.augment(table, recipe)["text"].to_pylist() == [
        "Strings String drum",
        "Drums, Drum string",
    ]
