"""The kernel of the `noisemix` step: the thesis's draws, for each word or for each line."""

from typing import Any

from noisegram.udfs.buffers import copy_span
from noisegram.udfs.jit import Bytes, Ints, helper, inline, kernel
from noisegram.udfs.noise.dispatch import EDITS_A_PAIR, WORD_SWAP, apply_operator
from noisegram.udfs.noise.rules import NUMBERS, Rules
from noisegram.udfs.noise.spans import find_spans, load_partner, load_word, write_edit
from noisegram.udfs.noise.word import Word, below, draw, review
from noisegram.udfs.unicode import SPACE

UNPLANNED, PARTNER = -1, -2
PLACES_TRIED = 4


@helper
def _draw_tries(word: Word, rules: Rules, boost: float) -> int:
    """Draws distinct operators, and lists one in `word.tries` for each of its tries that fires."""
    found, taken = 0, 0
    for _ in range(min(rules.max_perturbation, rules.enabled_count)):
        place = below(word, rules.enabled_count)
        while (taken >> place) & 1:
            place = below(word, rules.enabled_count)
        taken |= 1 << place
        number = rules.enabled[place]
        for _ in range(rules.repeat_num[number]):
            word.tries[found] = number
            found += draw(word) < rules.weights[number] * boost
    return found


@helper
def _plan_pairs(word: Word, rules: Rules, boost: float, count: int, planned: Ints) -> None:
    """Gives each of the line's tries a pair of words that no other has."""
    for index in range(count):
        planned[index] = UNPLANNED
    if count < max(rules.min_len, 2):
        return
    for number in range(_draw_tries(word, rules, boost)):
        for _ in range(PLACES_TRIED):
            index = below(word, count - 1)
            if planned[index] == planned[index + 1] == UNPLANNED:
                planned[index], planned[index + 1] = word.tries[number], PARTNER
                break


@inline
def _edit(
    word: Word, rules: Rules, data: Bytes, mask: Bytes, edges: Ints, index: int, tries: int
) -> bool:
    protection = load_word(word, rules, data, mask, edges[2 * index], edges[2 * index + 1])
    if EDITS_A_PAIR[word.tries[0]]:
        if protection or not load_partner(word, rules, data, mask, edges, index):
            return False
    elif word.size < rules.min_len:
        return False
    changed = False
    for position in range(tries):
        number = word.tries[position]
        is_allowed = not protection or (protection == NUMBERS and number == WORD_SWAP)
        if is_allowed and apply_operator(number, word, rules):
            changed = True
            review(word)
            if word.seen & SPACE:  # It is two words now, and another edit could empty one.
                break
    return changed


@kernel
def add_noisemix(
    data: Bytes,
    offsets: Ints,
    mask: Bytes,
    streams: Any,
    boost: float,
    all_rules: Any,
    words: Any,
    scratch: Ints,
    out: Bytes,
    out_offsets: Ints,
) -> bool:
    """One level, word or sentence, by the operators in the rules. False if `out` is too small."""
    word, rules = words[0], all_rules[0]
    planned, edges = scratch[: len(scratch) // 4], scratch[len(scratch) // 4 :]
    edits_pairs = EDITS_A_PAIR[rules.enabled[0]]
    read, written, last = offsets[0], 0, offsets[-1]
    for row in range(len(streams)):
        word.counter = streams[row]
        count = find_spans(rules, data, offsets[row], offsets[row + 1], edges)
        if edits_pairs:
            _plan_pairs(word, rules, boost, count, planned)
        for index in range(count):
            if edits_pairs:
                word.tries[0], tries = planned[index], int(planned[index] >= 0)
            else:
                tries = _draw_tries(word, rules, boost)
            if tries and _edit(word, rules, data, mask, edges, index, tries):
                written = write_edit(word, data, read, edges[2 * index], last, out, written)
                if written < 0:
                    return False
                read = edges[2 * (index + edits_pairs) + 1]
        out_offsets[row + 1] = written + offsets[row + 1] - read
    copy_span(data, read, last, out, written)
    return True
