"""Makes every variant of a batch of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.limits import MIB
from noisegram.conf.recipe import Cleaning, Variant
from noisegram.udfs.buffers import from_buffers, slices, to_buffers
from noisegram.udfs.cleaning import cleaner_for
from noisegram.udfs.hashing import U64, hash_texts, streams
from noisegram.udfs.model import FittedModel
from noisegram.udfs.ngrams import KeywordSets, append_ngrams
from noisegram.udfs.noise.step import Noiser
from noisegram.udfs.screening import Rows, screen

OUTPUT_BYTES = 64 * MIB
# The rate's factor on each try at a copy that differs. The last one changes every eligible word.
BOOSTS = (1, 1, 2, 4, 8, 16, 64, 1e9)


@dataclass(frozen=True)
class Made:
    """What became of a batch. Each array has a place for each of its rows."""

    rows: Rows
    original: pa.Array  # the text, cleaned if the recipe writes cleaned text
    keeps_original: pa.Array
    copies: list[pa.Array]  # in the order of `Recipe.copies`; null where there is no such row
    repeats: int  # copies that equal their original or an earlier copy


class Augmenter:
    """The fitted model with its tables built. This is what Spark broadcasts."""

    def __init__(self, model: FittedModel) -> None:
        self.recipe, self.seed, self.threshold = model.recipe, model.seed, model.columns.threshold
        self.keywords = KeywordSets(model.keywords)
        self.noisers = {
            (variant.name, position): Noiser(step.noise, self.recipe.language)
            for variant in self.recipe.variants
            for position, step in enumerate(variant.steps)
            if step.noise
        }

    def __call__(self, fields: pa.RecordBatch | pa.Table) -> Iterator[Made]:
        """Works in slices, since the output may be hundreds of times the input."""
        rows = screen(fields, self.threshold, self.recipe.holdout)
        growth = 1 + sum(variant.growth for variant, _ in self.recipe.copies)
        for start, length in slices(to_buffers(rows.text).offsets, OUTPUT_BYTES // growth):
            yield self._make(rows.slice(start, length))

    def _make(self, rows: Rows) -> Made:
        original = rows.text
        if self.recipe.clean.write:
            original = cleaner_for(self.recipe.clean, self.recipe.language).clean(original)
        chosen = np.flatnonzero(rows.is_training)
        training = rows.with_text(original).take(chosen)

        copies, repeats = [], 0
        earlier = [hash_texts(training.text)]
        for variant, number in self.recipe.copies:
            texts, hashes, repeated = self._distinct_copy(training, variant, number, earlier)
            copies.append(_spread(texts, chosen, len(rows)))
            earlier.append(hashes)
            repeats += repeated

        keeps = rows.reason.is_null()
        if not self.recipe.keep_original:
            # A row that gave no copy stays as it is, or it would be lost.
            for texts in copies:
                keeps = pc.and_(keeps, texts.is_null())
        return Made(rows, original, keeps, copies, repeats)

    def _distinct_copy(
        self, rows: Rows, variant: Variant, number: int, earlier: list[Any]
    ) -> tuple[pa.Array, Any, int]:
        """Draws again where a copy repeats. Returns the texts, their hashes, and the repeats."""
        pending, pieces = np.arange(len(rows)), list[pa.Array]()
        hashes, places = np.empty(len(rows), U64), pending.copy()
        for attempt, boost in enumerate(BOOSTS if variant.is_random else BOOSTS[:1]):
            places[pending] = sum(len(piece) for piece in pieces) + np.arange(len(pending))
            texts = self._run(rows.take(pending), variant, f"{number}/{attempt}", boost)
            pieces.append(texts)
            hashes[pending] = drawn = hash_texts(texts)
            is_repeat = np.logical_or.reduce([other[pending] == drawn for other in earlier])
            pending = pending[is_repeat & np.asarray(texts.is_valid())]
            if not len(pending):
                break
        texts = pa.concat_arrays(pieces).take(places) if len(pieces) > 1 else pieces[0]
        return texts, hashes, len(pending)

    def _run(self, rows: Rows, variant: Variant, draw: str, boost: float) -> pa.Array:
        texts = rows.text
        for position, step in enumerate(variant.steps):
            if step.keyword_ngrams:
                clean = self.recipe.clean
                cleaner = None if clean.write else cleaner_for(clean, self.recipe.language)
                texts = append_ngrams(
                    texts, rows.labels, self.keywords, cleaner, step.keyword_ngrams
                )
            else:
                drawn = streams(rows.keys, f"{self.seed}/{draw}/{position}/{variant.name}")
                texts = self.noisers[variant.name, position](texts, drawn, boost)
        return texts


def warm_up(model: FittedModel) -> None:
    """Compiles the kernels that the recipe needs, or loads them from the cache."""
    unsplit = model.recipe.model_copy(update={"holdout": 0.0, "clean": Cleaning(lemmatise=False)})
    list(Augmenter(model.model_copy(update={"recipe": unsplit}))(pa.table({"text": ["warm up"]})))


def _spread(texts: pa.Array, places: Any, size: int) -> pa.Array:
    """Puts texts at ascending places among nulls. Only the offsets are rewritten."""
    if len(texts) == size:
        return texts
    data, offsets = to_buffers(texts)
    lengths, valid = np.zeros(size + 1, np.int64), np.zeros(size, np.bool_)
    lengths[0], lengths[places + 1], valid[places] = offsets[0], np.diff(offsets), texts.is_valid()
    return from_buffers(data, np.cumsum(lengths), pa.array(valid))
