"""Calls an operator by its number in the registry."""

from collections.abc import Callable
from typing import Any

import numpy as np

from noisegram.conf.operators import OPERATORS
from noisegram.udfs.jit import inline
from noisegram.udfs.noise.operators import forms, pairs, slips, spelling
from noisegram.udfs.noise.rules import Rules
from noisegram.udfs.noise.word import Word

EDITS_A_PAIR = np.array([operator.level == "sentence" for operator in OPERATORS.values()])
# The one operator that may touch a number.
WORD_SWAP = list(OPERATORS).index("word_swap")


def _write_switch() -> Any:
    """Numba can't index a list of functions, so the `if` chain is written from the registry."""
    lines = ["def apply_operator(number, word, rules):"]
    lines += [
        f"    if number == {number}: return {name}(word, rules)"
        for number, name in enumerate(OPERATORS)
    ]
    scope = vars(forms) | vars(pairs) | vars(slips) | vars(spelling) | {"__name__": __name__}
    exec("\n".join([*lines, "    return False"]), scope)
    return scope["apply_operator"]


apply_operator: Callable[[int, Word, Rules], bool] = inline(_write_switch())
