"""Builds the record of rules from a noise step's settings."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from noisegram.conf.errors import InputError
from noisegram.conf.keyboards import layouts
from noisegram.conf.languages import negations, word_sets
from noisegram.conf.operators import OPERATORS
from noisegram.conf.shipped import table_rows
from noisegram.conf.steps import Noise
from noisegram.udfs.noise import rules
from noisegram.udfs.unicode import SCRIPT, SCRIPT_SHIFT, cluster_starts, unit_of

# A table's number, a text to look up in it, and what may replace that text, with weights.
Entry = tuple[int, str, Mapping[str, int]]

WEIGHT_SCALE = 1 << 24
KINDS = {
    "urls": rules.URLS,
    "emails": rules.EMAILS,
    "mentions": rules.MENTIONS,
    "numbers": rules.NUMBERS,
    "negations": rules.NEGATIONS,
    "labels": rules.LABELS,
}


def build_rules(settings: Noise, language: str) -> Any:
    """An array that holds one `RULES` record."""
    record = np.zeros(1, rules.RULES)
    weights = np.array([settings.operators.get(name, 0) for name in OPERATORS])
    record["weights"] = np.ceil(weights / weights.sum() * WEIGHT_SCALE)
    record["total_weight"] = record["weights"].sum()
    record["protected_kinds"] = sum(
        bit for kind, bit in KINDS.items() if kind not in settings.unprotect
    )
    _fill_tables(record[0], list(_entries(settings, language)))
    return record


def _entries(settings: Noise, language: str) -> Iterator[Entry]:
    layout = layouts()[settings.keyboard]
    for word in sorted(negations(language)):
        yield rules.NEGATION, cluster_starts(word), {}
    for domain in table_rows("domains")[0]:
        yield rules.DOMAIN, domain, {}
    script = (unit_of(ord(layout.alphabet[0])) & SCRIPT) >> SCRIPT_SHIFT
    yield rules.ALPHABET, chr(script), dict.fromkeys(layout.alphabet, 1)
    for letter, distances in layout.neighbours(settings.margin).items():
        yield rules.NEIGHBOUR, letter, dict.fromkeys(distances, 1)
    yield from _set_entries(rules.LOOK_ALIKE, table_rows("look_alikes"))
    yield from _set_entries(rules.WORD_SET, word_sets(language))


def _set_entries(table: int, sets: list[list[str]]) -> Iterator[Entry]:
    others: dict[str, dict[str, int]] = {}
    for members in sets:
        for member in members:
            others.setdefault(member, {}).update((other, 1) for other in members if other != member)
    return ((table, member, choices) for member, choices in others.items() if choices)


def _fill_tables(record: Any, entries: list[Entry]) -> None:
    choices = [choice for _, _, weighted in entries for choice in weighted]
    pool = "".join(choices)
    if (
        len(entries) > rules.MAX_ENTRIES
        or len(choices) > rules.MAX_CHOICES
        or len(pool) > rules.MAX_POOL
    ):
        raise InputError(
            f"The noise tables are over their limit of {rules.MAX_ENTRIES:,} entries, "
            f"{rules.MAX_CHOICES:,} replacements or {rules.MAX_POOL:,} characters. Shorten them."
        )
    units = {character: unit_of(ord(character)) for character in set(pool)}
    columns = {
        # Entries are numbered from 1, since 0 marks an empty slot.
        "entry_choices": [0, 0, *accumulate(len(weighted) for _, _, weighted in entries)],
        "choice_weights": [
            total for _, _, weighted in entries for total in accumulate(weighted.values())
        ],
        "choice_units": [0, *accumulate(map(len, choices))],
        "pool": [units[character] for character in pool],
    }
    for name, values in columns.items():
        record[name][: len(values)] = values

    # Sparse where there is room: most look-ups miss, and should stop at their first slot.
    mask = min(8 << len(entries).bit_length(), 2 * rules.MAX_ENTRIES) - 1
    record["slot_mask"] = mask
    keys, numbers = record["slot_keys"], record["slot_entries"]
    for number, (key, text, _) in enumerate(entries, start=1):
        for character in text:
            key = rules.extend(key, ord(character))
        slot = rules.first_slot(key, mask)
        while numbers[slot] and keys[slot] != key:
            slot = (slot + 1) & mask
        keys[slot], numbers[slot] = key, number
