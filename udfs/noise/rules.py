"""A noise step's settings and look-up tables, as the one record that the kernels read."""

from typing import Any

import numpy as np

from noisegram.conf.operators import OPERATORS
from noisegram.udfs.jit import helper, inline
from noisegram.udfs.noise.word import TAIL, Word, below
from noisegram.udfs.unicode import CODE, lower

MAX_ENTRIES = 1 << 15
MAX_CHOICES = 1 << 16
MAX_POOL = 1 << 17

RULES = np.dtype(
    [
        ("weights", np.int64, len(OPERATORS)),
        ("total_weight", np.int64),
        ("protected_kinds", np.int64),
        # A hash table, of which `slot_mask + 1` slots are used. An entry is a run of choices, and
        # a choice is a run of units in the pool.
        ("slot_mask", np.int64),
        ("slot_keys", np.int64, 2 * MAX_ENTRIES),
        ("slot_entries", np.int32, 2 * MAX_ENTRIES),
        ("entry_choices", np.int32, MAX_ENTRIES + 2),
        ("choice_weights", np.int32, MAX_CHOICES),  # a running total within each entry
        ("choice_units", np.int32, MAX_CHOICES + 2),
        ("pool", np.int64, MAX_POOL),
    ],
    align=True,
)
# A record of the type above.
Rules = Any

# Bits of `protected_kinds`.
URLS, EMAILS, MENTIONS, NUMBERS, NEGATIONS, LABELS = (1 << bit for bit in range(6))

# The look-up tables. An entry's key is its table's number, extended by each of its characters.
NEGATION, DOMAIN, ALPHABET, NEIGHBOUR, LOOK_ALIKE, WORD_SET = range(1, 7)
NO_ENTRY = 0


@inline
def extend(key: int, code: int) -> int:
    # 43 bits times 20 never overflow, so Python, which builds the tables, gets the same keys.
    return (key * 1_000_003 + code) & ((1 << 43) - 1)


@inline
def extend_folded(key: int, unit: int) -> int:
    """Extends a key without regard to case or the shape of an apostrophe."""
    code = lower(unit) & CODE
    return extend(key, 0x27 if code == 0x2019 else code)


@inline
def first_slot(key: int, mask: int) -> int:
    return (((key ^ (key >> 21)) & 0xFFFFFFFF) * 0x2545F491 >> 24) & mask


@inline
def find(rules: Rules, key: int) -> int:
    slot = np.uint64(first_slot(key, rules.slot_mask))
    while rules.slot_entries[slot] != NO_ENTRY and rules.slot_keys[slot] != key:
        slot = (slot + np.uint64(1)) & np.uint64(rules.slot_mask)
    return int(np.int64(rules.slot_entries[slot]))


@inline
def find_character(rules: Rules, table: int, unit: int) -> int:
    return NO_ENTRY if unit & TAIL else find(rules, extend(table, unit & CODE))


@helper
def choose(word: Word, rules: Rules, entry: int) -> tuple[int, int]:
    """Draws one of an entry's choices by weight. Returns its start and size in the pool."""
    first, end = rules.entry_choices[entry], rules.entry_choices[entry + 1]
    mark = below(word, rules.choice_weights[end - 1])
    choice = np.int64(first)
    for index in range(first, end):
        choice += rules.choice_weights[np.uint64(index)] <= mark
    start = rules.choice_units[choice]
    return start, rules.choice_units[choice + 1] - start
