"""The fitted model's donors and word lists, as arrays to draw from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.word_steps import SimilarWords
from noisegram.udfs.buffers import TEXT, from_buffers, to_buffers
from noisegram.udfs.jit import Ints
from noisegram.udfs.model import FittedModel
from noisegram.udfs.screening import Rows
from noisegram.udfs.wordwise.similar import from_synonyms


def pick(draws: Any, counts: Any) -> Ints:
    """For each draw from 0 to 1, one of so many."""
    picked: Ints = (draws * counts).astype(np.int64)
    return picked


class Choices:
    """For each key, a list of texts."""

    def __init__(self, table: Mapping[str, Sequence[str]]) -> None:
        lists = pa.array([*table.values(), [None]], pa.large_list(TEXT))
        self._keys, self._firsts = pa.array(list(table), TEXT), lists.offsets.to_numpy()
        self.texts = lists.values  # The last is a null, for the keys that aren't here.

    def find(self, keys: pa.Array) -> tuple[Ints, Ints]:
        """Where each key's texts start, and how many it has."""
        numbers = pc.index_in(keys, self._keys).fill_null(len(self._keys)).to_numpy()
        return self._firsts[numbers], self._firsts[numbers + 1] - self._firsts[numbers]

    def choose(self, keys: pa.Array, draws: Any) -> pa.Array:
        firsts, counts = self.find(keys)
        return self.texts.take(firsts + pick(draws, counts))


class Donors:
    def __init__(self, donors: Mapping[str, Sequence[tuple[int, str]]]) -> None:
        spaced = {label: [f" {text}" for _, text in own] for label, own in donors.items()}
        self._choices = Choices(spaced)
        self._keys = np.array([*(key for own in donors.values() for key, _ in own), 0], np.int64)
        data, offsets = to_buffers(self._choices.texts)
        self.most_bytes = int(np.diff(offsets).max())
        self._spaces = np.append(np.flatnonzero(data[: offsets[-1]] == 0x20), offsets[-1])
        self._first_spaces = np.searchsorted(self._spaces, offsets)

    def endings(self, rows: Rows, class_draws: Any, donor_draws: Any, cuts: Any) -> pa.Array:
        """The end of another row of one of each row's classes, after a space. Null if none is."""
        firsts, counts = self._choices.find(_one_label(rows.labels, class_draws))
        places, keys = pick(donor_draws, counts), rows.keys.view(np.int64)
        places = (places + (self._keys[firsts + places] == keys)) % counts
        donors = firsts + places
        low, high = self._first_spaces[donors], self._first_spaces[donors + 1]
        # A view of each word, with the space before it, so that a list of them is an ending.
        data = to_buffers(self._choices.texts).data
        words = from_buffers(data, self._spaces)
        starts = low + pick(cuts, high - low)
        lists = pa.LargeListViewArray.from_arrays(starts, high - starts, words)
        offsets = to_buffers(joined := lists.flatten()).offsets[
            np.insert(np.cumsum(high - starts), 0, 0)
        ]
        is_another = pa.array((self._keys[donors] != keys) & (high > low))
        return from_buffers(to_buffers(joined).data, offsets, is_another)


def _one_label(labels: pa.Array, draws: Any) -> pa.Array:
    """By the labels' sorted order, since their order in the row is no part of its key."""
    names, sizes = labels.flatten(), np.diff(labels.offsets)
    if len(names) == len(labels) and sizes.all():
        return names
    table = pa.table({"row": pc.list_parent_indices(labels), "name": names})
    ordered = names.take(pc.sort_indices(table, [("row", "ascending"), ("name", "ascending")]))
    return ordered.take(pa.array(np.cumsum(sizes) - sizes + pick(draws, sizes), mask=sizes == 0))


def _similar(step: SimilarWords, model: FittedModel) -> Choices:
    if not step.vectors:
        return Choices(from_synonyms(step.synonyms, model.recipe.language))
    fitted = model.neighbours.get(step.vectors, {})
    return Choices({word: near[: step.neighbours] for word, near in fitted.items()})


class Sources:
    def __init__(self, model: FittedModel) -> None:
        self.donors = Donors(model.donors)
        self._words = pa.array([*model.words], TEXT) if model.words else pa.nulls(1, TEXT)
        self._by_count = np.repeat(np.arange(len(self._words)), [*model.words.values()] or 1)
        self.similar = {
            step: _similar(step, model) for step in model.recipe.settings_of(SimilarWords)
        }

    def random_words(self, draws: Any) -> pa.Array:
        return self._words.take(self._by_count[pick(draws, len(self._by_count))])
