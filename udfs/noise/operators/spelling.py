"""Other spellings, from tables."""

from noisegram.udfs.jit import helper, inline
from noisegram.udfs.noise.editing import count_letters, is_all_capitals, replace
from noisegram.udfs.noise.rules import (
    EDGE,
    MISREADING,
    MISSPELLING,
    WORD_SET,
    Rules,
    extend,
    extend_by_cluster,
    extend_folded,
    find,
)
from noisegram.udfs.noise.word import Word, below, unit_at
from noisegram.udfs.unicode import CODE, DIGIT, LETTER, PUNCT, UPPER

AMPERSAND, PERCENT = b"&%"
EDGE_CODE = ord(EDGE)


@inline
def _surrounds_a_word(unit: int) -> bool:
    return unit & PUNCT != 0 and unit & CODE != AMPERSAND and unit & CODE != PERCENT


@helper
def word_swap(word: Word, rules: Rules) -> bool:
    start, end = 0, word.size
    while start < end and _surrounds_a_word(unit_at(word, start)):
        start += 1
    while start < end and _surrounds_a_word(unit_at(word, end - 1)):
        end -= 1
    key = WORD_SET
    for at in range(start, end):
        key = extend_folded(key, word, unit_at(word, at))
    entry = find(rules, key)
    # "-2" and ".2" are not "2".
    if not entry or (start > 0 and unit_at(word, start) & DIGIT):
        return False
    return replace(word, rules, entry, start, end, True)


@inline
def _is_edge(word: Word, at: int) -> bool:
    return not 0 <= at < word.size or unit_at(word, at) & LETTER == 0


@helper
def _rewrite(word: Word, rules: Rules, table: int, ignores_case: bool) -> bool:
    """Applies one of the table's rules that match anywhere in the word, drawn by weight."""
    total, chosen, chosen_start, chosen_end = 0, 0, 0, 0
    mixed_case = ignores_case and word.seen & UPPER != 0 and not is_all_capitals(word)
    for first in range(-1, word.size):
        at_edge = _is_edge(word, first)
        start = end = first + at_edge
        key = extend(table, EDGE_CODE) if at_edge else table
        # Every beginning of a rule has an entry too, so the first miss ends the search.
        while end <= word.size:
            closes = _is_edge(word, end)
            if closes:
                key = extend(key, EDGE_CODE)
            elif mixed_case and end > start and unit_at(word, end) & UPPER:
                break  # The replacement would lose this capital.
            elif ignores_case:
                key = extend_folded(key, word, unit_at(word, end))
            else:
                key = extend_by_cluster(key, word, unit_at(word, end))
            entry = find(rules, key)
            end += not closes
            weight = rules.entry_weights[entry]
            total += weight
            if weight and below(word, total) < weight:
                chosen, chosen_start, chosen_end = entry, start, end
            if closes or not entry:
                break
    return chosen != 0 and replace(word, rules, chosen, chosen_start, chosen_end, ignores_case)


@helper
def misspell(word: Word, rules: Rules) -> bool:
    return count_letters(word) > 2 and _rewrite(word, rules, MISSPELLING, True)


@helper
def ocr(word: Word, rules: Rules) -> bool:
    return _rewrite(word, rules, MISREADING, False)
