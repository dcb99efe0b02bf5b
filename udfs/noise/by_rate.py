"""The kernel of the `noise` step: each eligible word changes with probability `rate`."""

from typing import Any

from noisegram.udfs.buffers import copy_span
from noisegram.udfs.hashing import U64
from noisegram.udfs.jit import Bytes, Ints, helper, inline, kernel
from noisegram.udfs.noise.dispatch import EDITS_A_PAIR, WORD_SWAP, apply_operator
from noisegram.udfs.noise.protection import holds_negation
from noisegram.udfs.noise.rules import (
    CERTAIN,
    NEEDS,
    NO_OPERATOR,
    NUMBERS,
    OPERATOR,
    Rules,
    choose_unit,
    extend,
    find,
)
from noisegram.udfs.noise.spans import find_spans, load_partner, load_word, write_edit
from noisegram.udfs.noise.word import Word, below, draw, load
from noisegram.udfs.unicode import CODE, CODE_BITS


@inline
def _first_operator(word: Word, rules: Rules) -> int:
    if rules.only != NO_OPERATOR:
        draw(word)  # As the choice below would.
        return int(rules.only)
    entry = find(rules, extend(OPERATOR, (word.seen & NEEDS) >> CODE_BITS))
    return choose_unit(word, rules, entry) & CODE if entry else NO_OPERATOR


@helper
def _next_operator(word: Word, rules: Rules, tried: int) -> int:
    chosen, total = NO_OPERATOR, 0
    for number in range(len(rules.weights)):
        total += 0 if (tried >> number) & 1 else rules.weights[number]
    mark = below(word, total)
    for number in range(len(rules.weights)):
        weight = 0 if (tried >> number) & 1 else rules.weights[number]
        chosen = number if 0 <= mark < weight else chosen
        mark -= weight
    return chosen


@inline
def _edit(
    word: Word, rules: Rules, data: Bytes, mask: Bytes, edges: Ints, index: int, count: int
) -> int:
    """Tries operators on span `index` until one changes it. Returns how many spans changed."""
    start, end = edges[U64(2 * index)], edges[U64(2 * index + 1)]
    protection = load_word(word, rules, data, mask, start, end)
    if not protection:
        number, tried = _first_operator(word, rules), 0
    elif protection == NUMBERS and rules.weights[WORD_SWAP]:
        number, tried = WORD_SWAP, -1
    else:
        return 0
    second_chances = 4 * (word.size - 2)  # The shortest words have few other outcomes.
    while number != NO_OPERATOR:
        is_pair = EDITS_A_PAIR[U64(number)]
        ready = not is_pair or (
            index + 1 < count and load_partner(word, rules, data, mask, edges, index)
        )
        changed = ready and apply_operator(number, word, rules)
        # Making "no" of "on" or "now" would change the label as surely as spoiling a "no".
        if changed and not holds_negation(word, rules, 0):
            return 2 if is_pair else 1
        if changed or is_pair:
            load(word, data, start, end)
        second_chances -= changed
        if not changed or second_chances < 0:
            tried |= 1 << number
            number = _next_operator(word, rules, tried) if rules.in_use & ~tried else NO_OPERATOR
    return 0


@inline
def _select(word: Word, rate: float, count: int, selected: Ints) -> int:
    """Draws for all words first, which avoids a mispredicted branch for each."""
    threshold, found = int(rate * CERTAIN), 0
    for index in range(count):
        selected[U64(found)] = index
        found += draw(word) < threshold
    return found


@kernel
def add_noise(
    data: Bytes,
    offsets: Ints,
    mask: Bytes,
    streams: Any,
    least_edits: float,
    all_rules: Any,
    words: Any,
    scratch: Ints,
    out: Bytes,
    out_offsets: Ints,
) -> bool:
    """`least_edits` raises the rate of a short row until so many are expected in it.

    Returns False if `out` is too small.
    """
    word, rules = words[0], all_rules[0]
    selected, edges = scratch[: len(scratch) // 4], scratch[len(scratch) // 4 :]
    read, written, last = offsets[0], 0, offsets[-1]
    for row in range(len(streams)):
        word.counter = streams[row]
        count = find_spans(rules, data, offsets[row], offsets[row + 1], edges)
        rate = rules.rate
        if least_edits and rate:
            rate = min(max(rate, least_edits / max(count, 1)), 1.0)
        for position in range(_select(word, rate, count, selected)):
            index = selected[U64(position)]
            start = edges[U64(2 * index)]
            changed = 0 if start < read else _edit(word, rules, data, mask, edges, index, count)
            # An edit of a pair changes two words. Keeping it this often leaves the share at `rate`.
            if changed == 1 or (changed == 2 and draw(word) < CERTAIN / (2 - rate)):
                written = write_edit(word, data, read, start, last, out, written)
                if written < 0:
                    return False
                read = edges[U64(2 * (index + changed) - 1)]
        out_offsets[row + 1] = written + offsets[row + 1] - read
    copy_span(data, read, last, out, written)
    return True
