import pytest

from noisegram import noise
from noisegram.conf.keyboards import layouts
from noisegram.conf.operators import OPERATORS

LETTERS = "abcdefghijklmnopqrstuvwxyz"
# An operator, a text, and all that the operator can make of it.
OUTCOMES = [
    ("add_letter", "I", {f"{c}I" for c in LETTERS} | {f"I{c}" for c in LETTERS}),
    ("add_letter", "?!", {"?!"}),
    ("repeat_letter", "Hé!", {"HHé!", "Héé!"}),
    ("repeat_letter", "e\u0301", {"e\u0301e\u0301"}),
    ("remove_letter", "cat,", {"at,", "ct,", "ca,"}),
    ("remove_letter", "a.", {"a."}),
    ("remove_letter", "किताब", {"ताब", "किब", "किता"}),
    ("flip_letters", "book", {"obok", "boko"}),
    ("flip_letters", "e\u0301e\u0301", {"e\u0301e\u0301"}),
    ("typo_qwerty", "f", set("rdgv4etshcb")),
    ("typo_qwerty", "F", set("RDGV$ETSHCB")),
    ("lowercase", "ÉCOLE Дом low", {"école дом low"}),
    ("remove_punct", "“well-made!” ...", {"wellmade ..."}),
    ("word_swap", "(Colour),", {"(Color),"}),
    ("word_swap", "THEY’RE", {"THEIR", "THERE"}),
    ("word_swap", "percent? and 2", {"%? & two"}),
    ("word_swap", "-2 2.5 $2", {"-2 2.5 $2"}),
    ("char_swap", "1-2 ?", {"1-2 ?"}),
    ("remove_space", "one  more\tcolumn", {"onemore\tcolumn"}),
    ("remove_space", "is not good", {"is not good"}),
    ("flip_words", "was  beautiful!\nyes", {"beautiful!  was\nyes"}),
    ("flip_words", "again again", {"again again"}),
]


@pytest.mark.parametrize(("operator", "text", "expected"), OUTCOMES)
def test_outcomes(operator, text, expected):
    assert set(noise([text] * 20_000, 1, [operator])) == expected


def test_every_operator_has_an_example():
    assert {operator for operator, _, _ in OUTCOMES} == set(OPERATORS)


def test_key_distances_are_those_of_the_thesis():
    near = layouts()["qwerty"].neighbours(2)["f"]
    assert near == dict.fromkeys("rdgv", 1) | dict.fromkeys("4etshcb", 2)


def test_a_look_alike_replaces_a_dot():
    assert {"game·", "game․"} <= set(noise(["game."] * 2000, 1, ["char_swap"]))


def test_an_added_letter_takes_the_words_case():
    assert all(word.isupper() for word in noise(["LOUD"] * 200, 1, ["add_letter"]))
    assert all(word.islower() for word in noise(["soft"] * 200, 1, ["add_letter"]))


def test_weights_set_the_operators_shares():
    noisy = noise(["word"] * 20_000, 1, {"remove_letter": 3, "repeat_letter": 1})
    assert sum(len(word) == 3 for word in noisy) / 20_000 == pytest.approx(0.75, abs=0.01)


def test_output_far_larger_than_the_input_fits():
    assert noise("& " * 400_000, 1, ["word_swap"]) == "and " * 400_000


def test_a_huge_word_is_left_alone():
    huge = "x" * 1_000_000
    assert noise(f"Big {huge} End", 1, ["lowercase"]) == f"big {huge} end"
