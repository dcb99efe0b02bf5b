"""Edits of two words in a row, which are loaded as one, with the spaces between."""

from noisegram.udfs.jit import helper
from noisegram.udfs.noise.rules import Rules
from noisegram.udfs.noise.word import Word, resize, reverse


@helper
def remove_space(pair: Word, rules: Rules) -> bool:
    return resize(pair, pair.gap, pair.second - pair.gap, 0)


@helper
def flip_words(pair: Word, rules: Rules) -> bool:
    second_size = pair.size - pair.second
    differ = second_size != pair.gap
    for at in range(min(second_size, pair.gap)):
        differ |= pair.units[at] != pair.units[pair.second + at]
    if differ:
        reverse(pair, 0, pair.size)
        reverse(pair, 0, second_size)
        reverse(pair, pair.size - pair.gap, pair.size)
    return bool(differ)
