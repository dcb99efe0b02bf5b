"""Case, accents and punctuation."""

from noisegram.udfs.jit import helper, inline
from noisegram.udfs.noise.editing import count, is_all_capitals, pick, substitute
from noisegram.udfs.noise.rules import ANYWHERE, LOOK_ALIKE, PLAIN_LETTER, Rules, find_character
from noisegram.udfs.noise.word import Word, below, tail_of, unit_at
from noisegram.udfs.unicode import LETTER, PUNCT, UNIT_BITS, UPPER, lower, other_case, upper

FIRST_ACCENT, LAST_ACCENT = 0x300, 0x36F


@helper
def _set_case(word: Word, start: int, to_upper: bool) -> bool:
    changed = False
    for at in range(start, word.size):
        unit = unit_at(word, at)
        word.units[at] = upper(unit) if to_upper else lower(unit)
        changed |= unit_at(word, at) != unit
    return changed


@helper
def lowercase(word: Word, rules: Rules) -> bool:
    return _set_case(word, 0, False)


@helper
def change_case(word: Word, rules: Rules) -> bool:
    """word to Word, Word to WOrd or word, WORD to Word, and now and then any of them to WORD."""
    at = 0
    while at < word.size and other_case(unit_at(word, at)) == unit_at(word, at):
        at += 1
    if at == word.size:
        return False
    if is_all_capitals(word) and _set_case(word, at + 1, False):
        return True
    if below(word, 10) == 0 and _set_case(word, at, True):
        return True
    if unit_at(word, at) & UPPER and at + 1 < word.size and below(word, 4):
        at += upper(unit_at(word, at + 1)) != unit_at(word, at + 1)
    word.units[at] = other_case(unit_at(word, at))
    return True


@helper
def strip_accents(word: Word, rules: Rules) -> bool:
    changed = False
    for at in range(word.size):
        unit, accents = unit_at(word, at), 0
        for place in tail_of(unit):
            accents += FIRST_ACCENT <= word.tails[place] <= LAST_ACCENT
        if unit & LETTER and accents == len(tail_of(unit)):
            word.units[at] = unit & ((1 << UNIT_BITS) - 1)
            if find_character(rules, PLAIN_LETTER, unit_at(word, at)):
                substitute(word, rules, PLAIN_LETTER, at)
        changed |= unit_at(word, at) != unit
    return changed


@helper
def remove_punct(word: Word, rules: Rules) -> bool:
    if not 0 < count(word, PUNCT) < word.size:
        return False
    kept = 0
    for at in range(word.size):
        word.units[kept] = unit = unit_at(word, at)
        kept += unit & PUNCT == 0
    word.size = kept
    return True


@inline
def _has_look_alikes(word: Word, rules: Rules, at: int) -> bool:
    return find_character(rules, LOOK_ALIKE, unit_at(word, at)) != 0


@helper
def char_swap(word: Word, rules: Rules) -> bool:
    return substitute(word, rules, LOOK_ALIKE, pick(word, rules, ANYWHERE, _has_look_alikes))
