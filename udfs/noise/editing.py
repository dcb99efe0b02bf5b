"""What operators share: choosing a place in the word, and putting characters there."""

from collections.abc import Callable

from noisegram.udfs.hashing import U64
from noisegram.udfs.jit import helper, inline
from noisegram.udfs.noise.rules import (
    FIRST,
    INNER,
    LAST,
    LETTER_SITES,
    OTHER_SITE,
    Rules,
    choose,
    choose_unit,
    find_character,
)
from noisegram.udfs.noise.word import BLOCK, Word, below, resize, unit_at
from noisegram.udfs.unicode import CODE, LETTER, UPPER, upper

NOWHERE = -1
GUESSES = 3


@inline
def _site_weight(word: Word, rules: Rules, kind: int, place: int, at: int) -> int:
    unit = unit_at(word, at)
    site = min(unit & CODE, OTHER_SITE) + LETTER_SITES * (unit & LETTER != 0)
    return rules.sites[U64(kind), U64(place), U64(site)]  # type: ignore[no-any-return]


@helper
def _guess(word: Word, rules: Rules, kind: int) -> int:
    """A place by its weight alone. The running totals go on past the word, where none is read."""
    last, at = word.size - 1, 0
    word.marks[0] = total = _site_weight(word, rules, kind, FIRST, 0)
    for block in range(1, max(last, 2), BLOCK):
        for step in range(BLOCK):
            total += _site_weight(word, rules, kind, INNER, block + step)
            word.marks[U64(block + step)] = total
    ending = _site_weight(word, rules, kind, LAST, last) * (last > 0)
    total = word.marks[U64(max(last - 1, 0))] + ending
    mark = below(word, total)
    for step in range(BLOCK + 1):
        at += word.marks[step] <= mark
    while (at > BLOCK) & (at < last) and word.marks[U64(at)] <= mark:
        at += 1
    return min(at, last) if total else NOWHERE


@inline
def pick(word: Word, rules: Rules, kind: int, suits: Callable[[Word, Rules, int], bool]) -> int:
    """One of the places that suit, by the weights of this kind of edit, or NOWHERE."""
    # Most places suit, so guessing mostly spares the scan below. Both give the same odds.
    for _ in range(GUESSES):
        at = _guess(word, rules, kind)
        if at == NOWHERE or suits(word, rules, at):
            return at
    chosen, total = NOWHERE, 0
    for at in range(word.size):
        if suits(word, rules, at):
            place = FIRST if at == 0 else LAST if at == word.size - 1 else INNER
            weight = _site_weight(word, rules, kind, place, at)
            total += weight
            if below(word, total) < weight:
                chosen = at
    return chosen


@inline
def is_letter(word: Word, rules: Rules, at: int) -> bool:
    return unit_at(word, at) & LETTER != 0


@helper
def count(word: Word, flag: int) -> int:
    found = 0
    for at in range(word.size):
        found += unit_at(word, at) & flag != 0
    return found


@inline
def count_letters(word: Word) -> int:
    if word.is_plain:
        return int(word.size - (unit_at(word, word.size - 1) & LETTER == 0))
    return count(word, LETTER)


@inline
def is_all_capitals(word: Word) -> bool:
    return word.seen & UPPER != 0 and count(word, UPPER) == count_letters(word) > 1


@inline
def insert(word: Word, at: int, unit: int) -> bool:
    fits = resize(word, at, 0, 1)
    if fits:
        word.units[U64(at)] = unit
    return fits


@inline
def substitute(word: Word, rules: Rules, table: int, at: int) -> bool:
    """Replaces the character at `at` with one of its choices in the table."""
    if at != NOWHERE:
        word.units[U64(at)] = choose_unit(
            word, rules, find_character(rules, table, unit_at(word, at))
        )
    return at != NOWHERE


@helper
def replace(word: Word, rules: Rules, entry: int, start: int, end: int, keeps_case: bool) -> bool:
    """Replaces a run of clusters with one of the entry's choices."""
    all_capitals = keeps_case and is_all_capitals(word)
    capitalised = keeps_case and unit_at(word, start) & UPPER != 0
    first, size = choose(word, rules, entry)
    if not resize(word, start, end - start, size):
        return False
    for index in range(size):
        unit = rules.pool[first + index]
        word.units[start + index] = (
            upper(unit) if all_capitals or (capitalised and index == 0) else unit
        )
    return True
