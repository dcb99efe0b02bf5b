import math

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
    ("word_swap", "THEY’RE", {"THEIR", "THERE", "THEYRE"}),
    ("word_swap", "percent? and 2", {"%? & two"}),
    ("word_swap", "-2 2.5 $2", {"-2 2.5 $2"}),
    ("char_swap", "1-2 ?", {"1-2 ?"}),
    ("remove_space", "one  more\tcolumn", {"onemore\tcolumn"}),
    ("remove_space", "is not good", {"is not good"}),
    ("flip_words", "was  beautiful!\nyes", {"beautiful!  was\nyes"}),
    ("flip_words", "again again", {"again again"}),
    ("misspell", "nn 12", {"nn 12"}),
    ("misspell", "ванна", {"вана"}),
    ("two_slips", "cat", {"cat"}),
    ("split_word", "it's", {"i t's"}),
    ("change_case", "What", {"what", "WHat", "WHAT"}),
    ("change_case", "(why)", {"(Why)", "(WHY)"}),
    ("change_case", "LOUD 今日", {"Loud 今日"}),
    ("strip_accents", "Crème cafe\u0301 Łódź мой नहीं", {"Creme cafe Lodz мой नहीं"}),
    ("ocr", "rn", {"m", "ru", "rri"}),
    ("ocr", "S.", {"5."}),
    # No edit may make a negation.
    ("flip_letters", "on", {"on"}),
    ("remove_letter", "Note,", {"ote,", "Nte,", "Noe,"}),
    ("split_word", "nothings", {"n othings", "noth ings", "nothi ngs", "nothin gs"}),
]


@pytest.mark.parametrize(("operator", "text", "expected"), OUTCOMES)
def test_outcomes(operator, text, expected):
    assert set(noise([text] * 20_000, 1, [operator])) == expected


def test_every_operator_has_an_example():
    assert {operator for operator, _, _ in OUTCOMES} == set(OPERATORS)


def test_key_distances_are_those_of_the_thesis():
    near = layouts()["qwerty"].neighbours(2)["f"]
    distances = {key: math.ceil(math.hypot(*offset)) for key, offset in near.items()}
    assert distances == dict.fromkeys("rdgv", 1) | dict.fromkeys("4etshcb", 2)


def test_a_look_alike_replaces_a_dot():
    assert {"game·", "game․"} <= set(noise(["game."] * 2000, 1, ["char_swap"]))


@pytest.mark.parametrize(
    ("word", "misspelt"),
    [("receive", "recieve"), ("Definitely,", "Definately,"), ("ACCOMMODATE", "ACCOMODATE")],
)
def test_well_known_misspellings_are_common_outcomes(word, misspelt):
    assert noise([word] * 2000, 1, ["misspell"]).count(misspelt) > 40


def test_two_slips_is_a_deletion_and_more():
    noisy = noise(["keyboard"] * 2000, 1, ["two_slips"])
    assert {len(word) for word in noisy} == {6, 7}
    assert set(noisy).isdisjoint(noise(["keyboard"] * 2000, 1, ["remove_letter"]))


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
