"""Builds the records of rules from a step's settings."""

from collections.abc import Iterator
from itertools import product
from string import ascii_letters
from typing import Any

import numpy as np

from noisegram.conf.languages import negations
from noisegram.conf.noise import Noise, NoiseMix, Typing, WordPerturbations
from noisegram.conf.operators import OPERATORS
from noisegram.conf.shipped import json_table
from noisegram.udfs.noise import rules
from noisegram.udfs.noise.lexicon import Entry, pack
from noisegram.udfs.noise.tables import Tables
from noisegram.udfs.unicode import CODE_BITS, flag

WEIGHT_SCALE = 1 << 24
KINDS = {
    "urls": rules.URLS,
    "emails": rules.EMAILS,
    "mentions": rules.MENTIONS,
    "numbers": rules.NUMBERS,
    "negations": rules.NEGATIONS,
    "labels": rules.LABELS,
}


def noise_rules(settings: Noise, language: str) -> Any:
    """An array that holds one `RULES` record."""
    habits, records = json_table("typos"), _shared_rules(settings, language)
    weights = np.array([settings.operators.get(name, 0) for name in OPERATORS])
    records["weights"] = np.ceil(weights / weights.sum() * WEIGHT_SCALE)
    records["in_use"] = (1 << np.flatnonzero(weights)).sum()
    records["rate"] = settings.rate
    records["inserts_neighbour"] = habits["inserts neighbour"] * rules.SURE
    for kind, name in enumerate(rules.EDIT_KINDS):
        fitted = habits["sites"][name]
        letters = np.ones(rules.LETTER_SITES)
        for letter in ascii_letters if language == "en" else ():
            letters[ord(letter)] = fitted["letters"][letter.lower()]
        sites = np.outer([fitted["places"][place] for place in rules.PLACES], letters)
        records["sites"][0, kind, :, rules.LETTER_SITES :] = np.ceil(
            sites / sites.max() * rules.SURE
        )
    used = {name: weight for name, weight in sorted(settings.operators.items()) if weight}
    only, *others = used
    is_only = not (others or OPERATORS[only].needs)
    records["only"] = list(OPERATORS).index(only) if is_only else rules.NO_OPERATOR
    pack(records[0], [*_first_choices(used), *Tables(settings, language, habits).entries(used)])
    return records


def _first_choices(weights: dict[str, float]) -> Iterator[Entry]:
    """For each set of flags that a word may have, the operators that may be able to change it."""
    for seen in {
        (bits << CODE_BITS) & rules.NEEDS for bits in range(1 + (rules.NEEDS >> CODE_BITS))
    }:
        choices = {
            chr(number): weights[name]
            for number, (name, operator) in enumerate(OPERATORS.items())
            if name in weights and (not operator.needs or flag(operator.needs) & seen)
        }
        if choices:
            yield Entry(rules.OPERATOR, chr(seen >> CODE_BITS), choices)


def noisemix_rules(settings: NoiseMix, block: WordPerturbations, language: str) -> Any:
    records = _shared_rules(settings, language)
    enabled = {name: tries for name, tries in block.operators.items() if tries.enabled}
    numbers = [number for number, name in enumerate(OPERATORS) if name in enabled]
    in_order = [enabled[name] for name in OPERATORS if name in enabled]
    record = records[0]
    record["as_in_thesis"] = True
    record["max_perturbation"], record["min_len"] = block.max_perturbation, block.min_len
    record["enabled_count"], record["enabled"][: len(numbers)] = len(numbers), numbers
    record["weights"][numbers] = [int(tries.frequency * rules.CERTAIN) for tries in in_order]
    record["repeat_num"][numbers] = [tries.repeat_num for tries in in_order]
    pack(record, list(Tables(settings, language, {}).entries(enabled)))
    return records


def _shared_rules(settings: Typing, language: str) -> Any:
    records = np.zeros(1, rules.RULES)
    records["protected_kinds"] = sum(
        bit for kind, bit in KINDS.items() if kind not in settings.unprotect
    )
    records["sites"][..., rules.LETTER_SITES :] = records["sites"][:, rules.ANYWHERE] = rules.SURE
    for word in negations(language):
        firsts, seconds = ({*letter, *letter.upper()[:1]} for letter in (word[0], word[1:2]))
        for first, second in product(
            map(ord, firsts), [*map(ord, seconds)] if word[1:2].isalpha() else range(64)
        ):
            records["negation_sizes"][0, rules.opening(first, second)] |= 3 << len(word)
    return records
