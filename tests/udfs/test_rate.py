"""`rate` is the share of eligible words that change."""

import random
import re
from collections import Counter

import pyarrow as pa
import pytest

import noisegram
from noisegram.conf.operators import OPERATORS

# Every operator but the few that need more can change each of these, and no two are alike.
WORDS = ["Their", "Café,", "colour.", "Guitar!", "Meter?", "Piece;", "Write:", "Whole,"]


def changed_share(operators, rate, words):
    texts = [" ".join(random.Random(n).sample(WORDS, 3)) for n in range(50)]
    texts = [" ".join([text] * (words // 3)) for text in texts] * (12_000 // words)
    noisy = noisegram.noise(texts, rate, operators)
    kept = sum(
        (Counter(old.split()) & Counter(new.split())).total()
        for old, new in zip(texts, noisy, strict=True)
    )
    return 1 - kept / (words * len(texts))


@pytest.mark.parametrize("words", [3, 300])
@pytest.mark.parametrize("rate", [0.02, 0.1, 0.5])
@pytest.mark.parametrize(
    "operators",
    [
        None,
        ["typo_qwerty"],
        ["remove_space", "remove_letter"],
        sorted(set(OPERATORS) - {"flip_words"}),
    ],
    ids=["default", "one", "joining", "all"],
)
def test_the_measured_share_is_the_rate(operators, rate, words):
    assert changed_share(operators, rate, words) == pytest.approx(rate, rel=0.05)


def test_flipped_words_count_as_two():
    words = [f"w{a}{b}" for a in "abcdefghij" for b in "klmnopqrst"]
    noisy = noisegram.noise([" ".join(words)] * 2000, 0.1, ["flip_words"])
    moved = sum(old != new for text in noisy for old, new in zip(words, text.split(), strict=True))
    assert moved / 200_000 == pytest.approx(0.1, rel=0.05)


def test_words_that_are_not_eligible_do_not_count():
    noisy = noisegram.noise(["Big not 42 small"] * 50_000, 0.1, ["lowercase"])
    assert noisy.count("big not 42 small") / 50_000 == pytest.approx(0.1, rel=0.05)


@pytest.mark.parametrize("rate", [0.001, 0.2, 1])
@pytest.mark.parametrize("recipe", ["noise", "noisemix"])
def test_copies_differ_from_their_row_and_each_other(recipe, rate):
    step = {"noise": {"rate": rate}} if recipe == "noise" else recipe
    settings = {"variants": [{"name": "n", "copies": 4, "steps": [step]}]}
    table = pa.table({"text": [f"{n} short queries here" for n in range(2000)]})
    texts = noisegram.augment(table, settings)["text"].to_pylist()
    assert len(set(texts)) == len(texts) == 10_000


def test_rate_zero_gives_plain_copies():
    settings = {"variants": [{"name": "n", "copies": 2, "steps": [{"noise": {"rate": 0}}]}]}
    assert (
        noisegram.augment(pa.table({"text": ["as it is"]}), settings)["text"].to_pylist()
        == ["as it is"] * 3
    )


def test_the_default_mix_has_every_kind_of_slip():
    noisy = set(noisegram.noise(["Water, please"] * 20_000, 0.5))
    assert {
        "Water please",
        "water, please",
        "Water,please",
        "Water, plese",
        "Water, plaese",
    } <= noisy
    assert any(re.fullmatch("Water, pl[wr]ase", text) for text in noisy)


def test_a_copy_that_had_to_be_drawn_again_is_still_only_lightly_changed():
    settings = {
        "variants": [
            {"name": "n", "steps": [{"noise": {"rate": 0.01, "operators": ["lowercase"]}}]}
        ]
    }
    table = pa.table({"text": [f"{n} " + "Word " * 10 for n in range(2000)]})
    edits = [
        text.count("word") for text in noisegram.augment(table, settings)["text"].to_pylist()[1::2]
    ]
    assert min(edits) == 1
    assert sum(edits) / 2000 < 1.4
