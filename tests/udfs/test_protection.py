import re

import pyarrow as pa
import pytest

import noisegram
from noisegram import noise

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
