"""The registry of noise operators.

Each entry has a function of the same name in `udfs/noise/operators.py`. The order is part of the
algorithm: add new operators at the end.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Operator:
    name: str
    level: Literal["word", "sentence"]
    effect: str


OPERATORS = {
    operator.name: operator
    for operator in [
        Operator("add_letter", "word", "inserts a letter of the alphabet"),
        Operator("repeat_letter", "word", "doubles a letter"),
        Operator("remove_letter", "word", "drops a letter"),
        Operator("flip_letters", "word", "exchanges two neighbouring letters"),
        Operator("typo_qwerty", "word", "replaces a letter with a nearby key"),
        Operator("lowercase", "word", "lower-cases the word"),
        Operator("remove_punct", "word", "drops the word's punctuation"),
        Operator("word_swap", "word", "writes a word that is confused with it, or its variant"),
        Operator("char_swap", "word", "replaces a character with a look-alike"),
        Operator("remove_space", "sentence", "joins a word to the next"),
        Operator("flip_words", "sentence", "exchanges a word with the next"),
    ]
}

DEFAULT_WEIGHTS = {
    "add_letter": 10.0,
    "repeat_letter": 5.0,
    "remove_letter": 32.0,
    "flip_letters": 5.0,
    "typo_qwerty": 16.0,
    "lowercase": 7.0,
    "remove_punct": 9.0,
    "word_swap": 3.0,
    "char_swap": 1.0,
    "remove_space": 5.0,
    "flip_words": 1.0,
}
