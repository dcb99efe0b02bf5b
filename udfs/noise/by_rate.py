"""The kernel of the `noise` step: each eligible word changes with probability `rate`."""

from typing import Any

import numpy as np

from noisegram.udfs.buffers import copy_bytes
from noisegram.udfs.jit import Bytes, Ints, inline, kernel
from noisegram.udfs.noise.dispatch import EDITS_A_PAIR, WORD_SWAP, apply_operator
from noisegram.udfs.noise.rules import NUMBERS, Rules
from noisegram.udfs.noise.spans import find_spans, load_partner, load_word
from noisegram.udfs.noise.word import Word, below, draw, store

CERTAIN = 1 << 32
# More than any one word can grow by.
HEADROOM = 1 << 16


@inline
def _draw_operator(word: Word, rules: Rules, tried: int, weight_left: int) -> int:
    mark, number = below(word, weight_left), 0
    for candidate in range(len(rules.weights)):
        mark -= 0 if (tried >> candidate) & 1 else rules.weights[candidate]
        number += mark >= 0
    return number


@inline
def _edit(
    word: Word, rules: Rules, data: Bytes, mask: Bytes, edges: Ints, index: int, count: int
) -> int:
    """Tries operators on span `index` until one changes it. Returns how many spans changed."""
    start, end = edges[2 * index], edges[2 * index + 1]
    protection = load_word(word, rules, data, mask, start, end)
    if protection and (protection != NUMBERS or not rules.weights[WORD_SWAP]):
        return 0
    tried, weight_left, size = 0, rules.total_weight, word.size
    while weight_left:
        number = _draw_operator(word, rules, tried, weight_left)
        tried, weight_left = tried | (1 << number), weight_left - rules.weights[number]
        if protection:
            number, weight_left = WORD_SWAP, 0
        is_pair = EDITS_A_PAIR[number]
        ready = not is_pair or (
            index + 1 < count
            and load_partner(
                word, rules, data, mask, end, edges[2 * index + 2], edges[2 * index + 3]
            )
        )
        if ready and apply_operator(number, word, rules):
            return 2 if is_pair else 1
        word.size = size
    return 0


@inline
def _select(word: Word, rate: float, count: int, selected: Ints) -> int:
    """Draws for all words first, which avoids a mispredicted branch for each."""
    threshold, found = int(rate * CERTAIN), 0
    for index in range(count):
        selected[np.uint64(found)] = index
        found += draw(word) < threshold
    return found


@kernel
def add_noise(
    data: Bytes,
    offsets: Ints,
    mask: Bytes,
    streams: Any,
    rate: float,
    all_rules: Any,
    words: Any,
    scratch: Ints,
    out: Bytes,
    out_offsets: Ints,
) -> bool:
    """False if `out` is too small."""
    word, rules = words[0], all_rules[0]
    selected, edges = scratch[: len(scratch) // 4], scratch[len(scratch) // 4 :]
    # An edit of a pair changes two words. Keeping it this often leaves the share at `rate`.
    keep_pair = int(CERTAIN / (2 - rate))
    read, written = offsets[0], 0
    for row in range(len(streams)):
        word.counter = streams[row]
        count = find_spans(rules, data, offsets[row], offsets[row + 1], edges)
        for position in range(_select(word, rate, count, selected)):
            index = selected[position]
            if edges[2 * index] < read:
                continue
            changed = _edit(word, rules, data, mask, edges, index, count)
            if changed == 1 or (changed == 2 and draw(word) < keep_pair):
                if written + offsets[-1] - read + HEADROOM > len(out):
                    return False
                written = copy_bytes(data, read, edges[2 * index], out, written)
                written = store(word, data, out, written)
                read = edges[2 * (index + changed) - 1]
        out_offsets[row + 1] = written + offsets[row + 1] - read
    copy_bytes(data, read, offsets[-1], out, written)
    return True
