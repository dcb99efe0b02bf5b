"""For each word, the words that `similar_words` may put in its place."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import regex

from noisegram.conf.languages import negations, stop_words
from noisegram.conf.word_steps import MAX_NEIGHBOURS

# Vector files list common words first.
VECTOR_WORDS = 50_000
_PLAIN = regex.compile(r"\p{L}[\p{L}\p{M}]*")

Table = Mapping[str, Sequence[str]]


def from_synonyms(lines: Iterable[str], language: str) -> Table:
    unwanted, table = negations(language), dict[str, dict[str, None]]()
    for line in lines:
        kept = [member for member in line.split(",") if unwanted.isdisjoint(member.split())]
        for member in kept:
            table.setdefault(member, {}).update(dict.fromkeys(kept))
    return {
        word: [other for other in others if other != word]
        for word, others in table.items()
        if len(others) > 1
    }


def nearest(
    words: Iterable[str], vectors: Mapping[str, Any], language: str
) -> dict[str, list[str]]:
    """By cosine. Stop words and negations neither get nor are neighbours."""
    unwanted = stop_words(language) | negations(language)
    known = [word for word in vectors if word not in unwanted and _PLAIN.fullmatch(word)]
    numbers = {word: number for number, word in enumerate(known)}
    asked = [numbers[word] for word in words if word in numbers]
    if not asked or len(known) < 2:
        return {}
    matrix = np.array([vectors[word] for word in known], np.float64)
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    table, count = {}, min(MAX_NEIGHBOURS, len(known) - 1)
    for chunk in np.array_split(asked, len(asked) // 256 + 1):
        distances = -(matrix[chunk] @ matrix.T).round(9)  # Rounded, so that machines agree.
        distances[np.arange(len(chunk)), chunk] = np.inf
        limits = np.partition(distances, count - 1, axis=1)[:, count - 1]
        for number, row, limit in zip(chunk, distances, limits, strict=True):
            near = np.flatnonzero(row <= limit)
            table[known[number]] = [
                known[n] for n in near[np.argsort(row[near], kind="stable")[:count]]
            ]
    return table
