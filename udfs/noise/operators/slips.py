"""Slips of the fingers."""

from noisegram.udfs.jit import helper, inline
from noisegram.udfs.noise.editing import (
    NOWHERE,
    count_letters,
    insert,
    is_all_capitals,
    is_letter,
    pick,
    substitute,
)
from noisegram.udfs.noise.rules import (
    ALPHABET,
    ANYWHERE,
    DELETION,
    INSERTION,
    NEIGHBOUR,
    SUBSTITUTION,
    SURE,
    TRANSPOSITION,
    Rules,
    choose_unit,
    extend,
    find,
    find_character,
)
from noisegram.udfs.noise.word import Word, below, resize, unit_at
from noisegram.udfs.unicode import LETTER, SCRIPT, SCRIPT_SHIFT, SPACE_UNIT, lower, upper


@inline
def _precedes_a_letter(word: Word, rules: Rules, at: int) -> bool:
    return at + 1 < word.size and unit_at(word, at) & unit_at(word, at + 1) & LETTER != 0


@inline
def _precedes_another_letter(word: Word, rules: Rules, at: int) -> bool:
    return _precedes_a_letter(word, rules, at) and unit_at(word, at) != unit_at(word, at + 1)


@inline
def _has_neighbours(word: Word, rules: Rules, at: int) -> bool:
    return find_character(rules, NEIGHBOUR, unit_at(word, at)) != 0


@helper
def _any_letter(word: Word, rules: Rules) -> int:
    return pick(word, rules, ANYWHERE, is_letter)


@inline
def _stray_letter(word: Word, rules: Rules, beside: int) -> int:
    """A key next to `beside`, or any letter of its script."""
    keys = find_character(rules, NEIGHBOUR, beside)
    alphabet = find(rules, extend(ALPHABET, (beside & SCRIPT) >> SCRIPT_SHIFT))
    if not alphabet:  # The word's own letters are then the only ones known to be of its script.
        return unit_at(word, _any_letter(word, rules))
    is_slip = (keys != 0) & (below(word, SURE) < rules.inserts_neighbour)
    key = choose_unit(word, rules, keys if is_slip else alphabet)
    return key if key & LETTER else choose_unit(word, rules, alphabet)


@helper
def add_letter(word: Word, rules: Rules) -> bool:
    at = pick(word, rules, INSERTION, is_letter)
    if at == NOWHERE:
        return False
    letter = lower(_stray_letter(word, rules, unit_at(word, at)))
    if below(word, 2) if rules.as_in_thesis else is_all_capitals(word):
        letter = upper(letter)
    return insert(word, at + below(word, 2), letter)


@helper
def repeat_letter(word: Word, rules: Rules) -> bool:
    at = pick(word, rules, INSERTION, is_letter)
    return at != NOWHERE and insert(word, at, unit_at(word, at))


@helper
def remove_letter(word: Word, rules: Rules) -> bool:
    return count_letters(word) > 1 and resize(word, pick(word, rules, DELETION, is_letter), 1, 0)


@helper
def _any_other_letter(word: Word, unit: int) -> int:
    chosen, found = NOWHERE, 0
    for at in range(word.size):
        if unit_at(word, at) & LETTER and unit_at(word, at) != unit:
            found += 1
            if below(word, found) == 0:
                chosen = at
    return chosen


@helper
def flip_letters(word: Word, rules: Rules) -> bool:
    if word.size < 2:
        return False
    if rules.as_in_thesis:
        at = _any_letter(word, rules)
        other = NOWHERE if at == NOWHERE else _any_other_letter(word, unit_at(word, at))
    else:
        at = pick(word, rules, TRANSPOSITION, _precedes_another_letter)
        other = NOWHERE if at == NOWHERE else at + 1
    if other != NOWHERE:
        word.units[at], word.units[other] = unit_at(word, other), unit_at(word, at)
    return other != NOWHERE


@helper
def typo_qwerty(word: Word, rules: Rules) -> bool:
    return substitute(word, rules, NEIGHBOUR, pick(word, rules, SUBSTITUTION, _has_neighbours))


@helper
def two_slips(word: Word, rules: Rules) -> bool:
    """The word gets shorter, so the second slip can't undo the first."""
    if count_letters(word) < 4 or not remove_letter(word, rules):
        return False
    second = below(word, 3)
    if not (
        (second == 0 and typo_qwerty(word, rules)) or (second == 1 and flip_letters(word, rules))
    ):
        remove_letter(word, rules)
    return True


@helper
def split_word(word: Word, rules: Rules) -> bool:
    at = pick(word, rules, ANYWHERE, _precedes_a_letter)
    word.is_plain = False
    return at != NOWHERE and insert(word, at + 1, SPACE_UNIT)
