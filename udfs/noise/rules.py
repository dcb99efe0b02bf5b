"""A noise step's settings and look-up tables, as the one record that the kernels read."""

from typing import Any

import numpy as np

from noisegram.conf.operators import OPERATORS
from noisegram.udfs.hashing import U64
from noisegram.udfs.jit import inline
from noisegram.udfs.noise.word import TAIL, Word, draw, tail_of
from noisegram.udfs.unicode import ACCENTED, CODE, PUNCT, UPPER, lower

MAX_ENTRIES = 1 << 15
MAX_CHOICES = 1 << 16
MAX_POOL = 1 << 17
# Chances are fractions of this.
SURE = 1 << 16
CERTAIN = 1 << 32

# Where in a word an edit happens is weighted by its kind, its place and the letter there.
EDIT_KINDS = ["deletion", "insertion", "substitution", "transposition"]
DELETION, INSERTION, SUBSTITUTION, TRANSPOSITION, ANYWHERE = range(5)
PLACES = ["first", "inner", "last"]
FIRST, INNER, LAST = range(3)
# A character's site is its ASCII code, or else OTHER_SITE. A letter's is LETTER_SITES higher.
OTHER_SITE, LETTER_SITES = 127, 128

RULES = np.dtype(
    [
        ("rate", np.float64),
        ("weights", np.int64, len(OPERATORS)),  # in `noisemix`, the frequencies
        ("in_use", np.int64),  # a bit for each operator that has a weight
        ("only", np.int64),  # the operator's number, if just one is in use and it suits any word
        ("protected_kinds", np.int64),
        ("as_in_thesis", np.bool_),
        ("inserts_neighbour", np.int64),
        ("sites", np.int32, (ANYWHERE + 1, len(PLACES), 2 * LETTER_SITES)),
        # For each `opening`: a bit for each length that a negation has, with or without a sign.
        ("negation_sizes", np.int32, 1 << 12),
        # For `noisemix`: the enabled operators, and the thesis's settings.
        ("enabled", np.int64, len(OPERATORS)),
        ("enabled_count", np.int64),
        ("repeat_num", np.int64, len(OPERATORS)),
        ("max_perturbation", np.int64),
        ("min_len", np.int64),
        # A hash table, of which `slot_mask + 1` slots are used. An entry is a run of choices, drawn
        # by Walker's alias method, and a choice is a run of units in the pool.
        ("slot_mask", np.int64),
        ("slot_keys", np.int64, 2 * MAX_ENTRIES),
        ("slot_entries", np.int32, 2 * MAX_ENTRIES),
        ("entry_weights", np.int32, MAX_ENTRIES + 1),
        ("entry_choices", np.int32, MAX_ENTRIES + 2),
        ("choice_chances", np.int32, MAX_CHOICES),
        ("choice_aliases", np.int32, MAX_CHOICES),
        ("choice_units", np.int32, MAX_CHOICES + 2),
        ("pool", np.int64, MAX_POOL),
    ],
    align=True,
)
# A record of the type above.
Rules = Any

# The flags that an operator may need. The table of first choices is keyed on them.
NEEDS = UPPER | PUNCT | ACCENTED

# Bits of `protected_kinds`.
URLS, EMAILS, MENTIONS, NUMBERS, NEGATIONS, LABELS = (1 << bit for bit in range(6))

# The look-up tables. An entry's key is its table's number, extended by each of its characters.
OPERATOR, NEGATION, DOMAIN, ALPHABET, NEIGHBOUR = range(1, 6)
LOOK_ALIKE, WORD_SET, PLAIN_LETTER, MISSPELLING, MISREADING = range(6, 11)
NO_ENTRY, NO_OPERATOR = 0, -1
# In a table of rewrites, this stands for the start or the end of a word.
EDGE = " "


@inline
def extend(key: int, code: int) -> int:
    # 43 bits times 20 never overflow, so Python, which builds the tables, gets the same keys.
    return (key * 1_000_003 + code) & ((1 << 43) - 1)


@inline
def extend_by_cluster(key: int, word: Word, unit: int) -> int:
    key = extend(key, unit & CODE)
    for place in tail_of(unit):
        key = extend(key, word.tails[place])
    return key


@inline
def extend_folded(key: int, word: Word, unit: int) -> int:
    """Extends a key without regard to case or the shape of an apostrophe."""
    return extend_by_cluster(key, word, 0x27 if unit & (CODE | TAIL) == 0x2019 else lower(unit))


@inline
def opening(first: int, second: int) -> Any:
    """Two letters in 12 bits."""
    return U64((first & 63) << 6 | (second & 63))


@inline
def first_slot(key: int, mask: int) -> int:
    return (((key ^ (key >> 21)) & 0xFFFFFFFF) * 0x2545F491 >> 24) & mask


@inline
def find(rules: Rules, key: int) -> int:
    slot = U64(first_slot(key, rules.slot_mask))
    while rules.slot_entries[slot] != NO_ENTRY and rules.slot_keys[slot] != key:
        slot = (slot + U64(1)) & U64(rules.slot_mask)
    return int(np.int64(rules.slot_entries[slot]))


@inline
def find_character(rules: Rules, table: int, unit: int) -> int:
    return NO_ENTRY if unit & TAIL else find(rules, extend(table, unit & CODE))


@inline
def choose(word: Word, rules: Rules, entry: int) -> tuple[int, int]:
    """Draws one of an entry's choices by weight. Returns its start and size in the pool."""
    first = rules.entry_choices[U64(entry)]
    scaled = draw(word) * (rules.entry_choices[U64(entry + 1)] - first)
    choice = first + (scaled >> 32)
    alias = rules.choice_aliases[U64(choice)]
    if (scaled >> 16) & (SURE - 1) >= rules.choice_chances[U64(choice)]:
        choice = alias
    start = rules.choice_units[U64(choice)]
    return start, rules.choice_units[U64(choice + 1)] - start


@inline
def choose_unit(word: Word, rules: Rules, entry: int) -> int:
    return rules.pool[U64(choose(word, rules, entry)[0])]  # type: ignore[no-any-return]
