"""The noise operators, one function for each entry of `conf/operators.py`.

An operator changes the word and returns True. It returns False, with the word as it was, only if
it can't change it. That contract is what makes `rate` exact.
"""

from collections.abc import Callable

from noisegram.udfs.jit import helper, inline
from noisegram.udfs.noise.rules import (
    ALPHABET,
    LOOK_ALIKE,
    NEIGHBOUR,
    WORD_SET,
    Rules,
    choose,
    extend,
    extend_folded,
    find,
    find_character,
)
from noisegram.udfs.noise.word import TAIL, Word, below, resize, reverse
from noisegram.udfs.unicode import (
    CODE,
    DIGIT,
    LETTER,
    PUNCT,
    SCRIPT,
    SCRIPT_SHIFT,
    UPPER,
    lower,
    upper,
)

NOWHERE = -1
AMPERSAND, PERCENT = b"&%"


@inline
def _pick(word: Word, rules: Rules, suits: Callable[[Word, Rules, int], bool]) -> int:
    """A random one of the places that suit. Most do, so a few guesses spare the scan."""
    for _ in range(3):
        at = below(word, word.size)
        if suits(word, rules, at):
            return at
    chosen, found = NOWHERE, 0
    for at in range(word.size):
        if suits(word, rules, at):
            found += 1
            if below(word, found) == 0:
                chosen = at
    return chosen


@inline
def _is_letter(word: Word, rules: Rules, at: int) -> bool:
    return bool(word.units[at] & LETTER)


@inline
def _differs_from_next_letter(word: Word, rules: Rules, at: int) -> bool:
    units = word.units
    return bool(
        at + 1 < word.size and units[at] & units[at + 1] & LETTER and units[at] != units[at + 1]
    )


@inline
def _has_neighbours(word: Word, rules: Rules, at: int) -> bool:
    return find_character(rules, NEIGHBOUR, word.units[at]) != 0


@inline
def _has_look_alikes(word: Word, rules: Rules, at: int) -> bool:
    return find_character(rules, LOOK_ALIKE, word.units[at]) != 0


@helper
def _count(word: Word, flag: int) -> int:
    count = 0
    for at in range(word.size):
        count += word.units[at] & flag != 0
    return count


@helper
def _substitute(word: Word, rules: Rules, table: int, at: int) -> bool:
    if at == NOWHERE:
        return False
    start, _ = choose(word, rules, find_character(rules, table, word.units[at]))
    word.units[at] = rules.pool[start]
    return True


@helper
def _insert(word: Word, at: int, unit: int) -> bool:
    fits = resize(word, at, 0, 1)
    if fits:
        word.units[at] = unit
    return fits


@helper
def add_letter(word: Word, rules: Rules) -> bool:
    at = _pick(word, rules, _is_letter)
    if at == NOWHERE:
        return False
    beside = word.units[at]
    alphabet = find(rules, extend(ALPHABET, (beside & SCRIPT) >> SCRIPT_SHIFT))
    if alphabet:
        letter = rules.pool[choose(word, rules, alphabet)[0]]
    else:  # A script that we have no alphabet of: the word's own letters stay within it.
        letter = lower(word.units[_pick(word, rules, _is_letter)])
    if beside & UPPER and _count(word, UPPER) == _count(word, LETTER) > 1:
        letter = upper(letter)
    return _insert(word, at + (below(word, word.size + 1) > 0), letter)


@helper
def repeat_letter(word: Word, rules: Rules) -> bool:
    at = _pick(word, rules, _is_letter)
    return at != NOWHERE and _insert(word, at, word.units[at])


@helper
def remove_letter(word: Word, rules: Rules) -> bool:
    return _count(word, LETTER) > 1 and resize(word, _pick(word, rules, _is_letter), 1, 0)


@helper
def flip_letters(word: Word, rules: Rules) -> bool:
    at = _pick(word, rules, _differs_from_next_letter)
    if at != NOWHERE:
        word.units[at], word.units[at + 1] = word.units[at + 1], word.units[at]
    return at != NOWHERE


@helper
def typo_qwerty(word: Word, rules: Rules) -> bool:
    return _substitute(word, rules, NEIGHBOUR, _pick(word, rules, _has_neighbours))


@helper
def lowercase(word: Word, rules: Rules) -> bool:
    changed = False
    for at in range(word.size):
        lowered = lower(word.units[at])
        changed |= lowered != word.units[at]
        word.units[at] = lowered
    return changed


@helper
def remove_punct(word: Word, rules: Rules) -> bool:
    if not 0 < _count(word, PUNCT) < word.size:
        return False
    kept = 0
    for at in range(word.size):
        word.units[kept] = word.units[at]
        kept += word.units[at] & PUNCT == 0
    word.size = kept
    return True


@inline
def _surrounds_a_word(unit: int) -> bool:
    return unit & PUNCT != 0 and unit & CODE != AMPERSAND and unit & CODE != PERCENT


@helper
def word_swap(word: Word, rules: Rules) -> bool:
    start, end, units = 0, word.size, word.units
    while start < end and _surrounds_a_word(units[start]):
        start += 1
    while start < end and _surrounds_a_word(units[end - 1]):
        end -= 1
    key, tails = WORD_SET, 0
    for at in range(start, end):
        key = extend_folded(key, units[at])
        tails |= units[at] & TAIL
    entry = find(rules, key)
    # "-2" and ".2" are not "2".
    if not entry or tails or (start > 0 and units[start] & DIGIT):
        return False
    all_capitals = _count(word, UPPER) == _count(word, LETTER) > 1
    capitalised = units[start] & UPPER != 0
    first, size = choose(word, rules, entry)
    if not resize(word, start, end - start, size):
        return False
    for index in range(size):
        unit = rules.pool[first + index]
        units[start + index] = upper(unit) if all_capitals or (capitalised and index == 0) else unit
    return True


@helper
def char_swap(word: Word, rules: Rules) -> bool:
    return _substitute(word, rules, LOOK_ALIKE, _pick(word, rules, _has_look_alikes))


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
