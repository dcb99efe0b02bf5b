"""Packs look-up tables into the record of rules."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from noisegram.conf.errors import InputError
from noisegram.udfs.noise.rules import MAX_CHOICES, MAX_ENTRIES, MAX_POOL, SURE, extend, first_slot
from noisegram.udfs.unicode import unit_of


class Entry(NamedTuple):
    table: int
    text: str
    choices: Mapping[str, float] = {}  # what may replace the text, with weights
    weight: int = 0  # among the rules that match one word


def pack(record: Any, entries: list[Entry]) -> None:
    """Of two entries for one text, the later counts."""
    choices = [choice for entry in entries for choice in entry.choices]
    pool = "".join(choices)
    if len(entries) > MAX_ENTRIES or len(choices) > MAX_CHOICES or len(pool) > MAX_POOL:
        raise InputError(
            f"The noise tables are over their limit of {MAX_ENTRIES:,} entries, {MAX_CHOICES:,} "
            f"replacements or {MAX_POOL:,} characters. Shorten `word_sets` or `look_alikes`."
        )
    chances: list[int] = []
    aliases: list[int] = []
    for entry in entries:
        own_chances, own_aliases = _alias_table(list(entry.choices.values()))
        aliases += [len(chances) + alias for alias in own_aliases]
        chances += own_chances
    units = {character: unit_of(ord(character)) for character in set(pool)}
    # Sparse where there is room: most look-ups miss, and should stop at their first slot.
    record["slot_mask"] = mask = min(4 << len(entries).bit_length(), 2 * MAX_ENTRIES) - 1
    keys, numbers = _slots(entries, mask)
    columns = {
        "slot_keys": keys,
        "slot_entries": numbers,
        # Entries are numbered from 1, since 0 marks an empty slot.
        "entry_weights": [0, *(entry.weight for entry in entries)],
        "entry_choices": [0, 0, *accumulate(len(entry.choices) for entry in entries)],
        "choice_chances": chances,
        "choice_aliases": aliases,
        "choice_units": [0, *accumulate(map(len, choices))],
        "pool": [units[character] for character in pool],
    }
    for name, values in columns.items():
        record[name][: len(values)] = values


def _slots(entries: list[Entry], mask: int) -> tuple[list[int], list[int]]:
    keys, numbers = [0] * (mask + 1), [0] * (mask + 1)
    for number, (key, text, _, _) in enumerate(entries, start=1):
        for character in text:
            key = extend(key, ord(character))
        slot = first_slot(key, mask)
        while numbers[slot] and keys[slot] != key:
            slot = (slot + 1) & mask
        keys[slot], numbers[slot] = key, number
    return keys, numbers


def _alias_table(weights: list[float]) -> tuple[list[int], list[int]]:
    """Each choice gets an equal slot, and gives what it doesn't need to a heavier choice."""
    chances, aliases = [SURE] * len(weights), list(range(len(weights)))
    total = sum(weights)
    needs = [weight * len(weights) / total for weight in weights]
    light = [index for index in aliases if needs[index] < 1]
    heavy = [index for index in aliases if needs[index] >= 1]
    while light and heavy:
        giver, taker = light.pop(), heavy[-1]
        chances[giver], aliases[giver] = round(needs[giver] * SURE), taker
        needs[taker] -= 1 - needs[giver]
        if needs[taker] < 1:
            light.append(heavy.pop())
    return chances, aliases
