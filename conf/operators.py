"""The registry of noise operators.

Each entry has a function of the same name in `udfs/noise/operators`. The order is part of the
algorithm: add new operators at the end.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Operator:
    name: str
    effect: str
    level: Literal["word", "sentence"] = "word"
    # A property that some character of the word must have. It only saves a useless try.
    needs: Literal["UPPER", "PUNCT", "ACCENTED"] | None = None


NOISEMIX_OPERATORS = [
    Operator("add_letter", "inserts a letter"),
    Operator("repeat_letter", "doubles a letter"),
    Operator("remove_letter", "drops a letter"),
    Operator("flip_letters", "exchanges two neighbouring letters"),
    Operator("typo_qwerty", "replaces a letter with a nearby key"),
    Operator("lowercase", "lower-cases the word", needs="UPPER"),
    Operator("remove_punct", "drops the word's punctuation", needs="PUNCT"),
    Operator("word_swap", "writes a homophone or another spelling"),
    Operator("char_swap", "replaces a dot, quote or dash with a look-alike"),
    Operator("remove_space", "joins a word to the next", "sentence"),
    Operator("flip_words", "exchanges a word with the next", "sentence"),
]

OPERATORS = {
    operator.name: operator
    for operator in [
        *NOISEMIX_OPERATORS,
        Operator("misspell", "spells the word as people who don't know it do"),
        Operator("two_slips", "drops a letter and makes a second slip"),
        Operator("split_word", "puts a space inside the word"),
        Operator("change_case", "presses Shift too long, too briefly or by mistake"),
        Operator("strip_accents", "drops the word's accents", needs="ACCENTED"),
        Operator("ocr", "misreads characters as a scanner does"),
    ]
}
