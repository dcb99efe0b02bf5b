"""Makes every variant of a batch of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_MADE_BYTES, MIB
from noisegram.conf.recipe import Variant
from noisegram.conf.steps import Step
from noisegram.udfs.balance import Balancer
from noisegram.udfs.buffers import from_buffers, slices, to_buffers
from noisegram.udfs.cleaning import Cleaner, cleaner_for
from noisegram.udfs.hashing import U64, hash_texts, streams
from noisegram.udfs.model import FittedModel
from noisegram.udfs.ngrams import KeywordSets, append_ngrams
from noisegram.udfs.noise.masks import protected_bytes
from noisegram.udfs.noise.step import ATTEMPTS, Noisers, by_language, noisers_for
from noisegram.udfs.screening import Rows, screen
from noisegram.udfs.wordwise.sources import Sources
from noisegram.udfs.wordwise.spans import Spans
from noisegram.udfs.wordwise.steps import WORD_STEPS, Work

OUTPUT_BYTES = 64 * MIB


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
        self.sources = Sources(model)
        self.balancer = Balancer(self.recipe, model.class_rows, self.seed)
        self.noisers = {
            (variant.name, position): noisers_for(
                step.settings.as_noise if step.name in WORD_STEPS else step.settings
            )
            for variant in self.recipe.variants
            for position, step in enumerate(variant.steps)
            if not step.keyword_ngrams
        }
        for noisers in self.noisers.values():
            noisers[self.recipe.language]  # Built now, so that it is checked, and broadcast.

    def __call__(self, fields: pa.RecordBatch | pa.Table) -> Iterator[Made]:
        """Works in slices, since the output may be hundreds of times the input."""
        rows = screen(fields, self.threshold, self.recipe.holdout)
        donated = np.arange(len(rows) + 1) * self.sources.donors.most_bytes
        offsets = to_buffers(rows.text).offsets + donated
        longest = np.diff(offsets)[np.asarray(rows.is_training)].max(initial=0)
        if longest * self.recipe.growth > MAX_MADE_BYTES:
            raise InputError(
                f"A text of {longest / MIB:.0f} MB and its {len(self.recipe.copies)} copies could "
                f"pass the limit of {MAX_MADE_BYTES // MIB} MB. Lower --copies, or cut it up."
            )
        for start, length in slices(offsets, OUTPUT_BYTES // self.recipe.growth):
            yield self._make(rows.slice(start, length))

    def _make(self, rows: Rows) -> Made:
        original = rows.text
        if self.recipe.clean.write:
            cleaner = cleaner_for(self.recipe.clean, self.recipe.language)
            original = cleaner.clean(rows.for_cleaner().text)
        chosen = np.flatnonzero(rows.is_training)
        training = rows.with_text(original).take(chosen)

        copies, repeats, texts = [], 0, training.text
        earlier = [hash_texts(training.text)]
        for variant, number in self.recipe.copies:
            source = training.with_text(texts) if variant.cumulative and number > 1 else training
            wanted = np.arange(len(source))
            if number > variant.copies:
                wanted = np.flatnonzero(number <= self.balancer.copies(source, variant))
            others = earlier if len(wanted) == len(source) else [own[wanted] for own in earlier]
            texts, drawn, repeated = self._distinct_copy(
                source.take(wanted), variant, number, others
            )
            texts, hashes = _spread(texts, wanted, len(source)), earlier[0].copy()
            hashes[wanted] = drawn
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
        for attempt in range(len(ATTEMPTS) if variant.is_random else 1):
            places[pending] = sum(len(piece) for piece in pieces) + np.arange(len(pending))
            texts = self._run(rows.take(pending), variant, number, attempt)
            pieces.append(texts)
            hashes[pending] = drawn = hash_texts(texts)
            is_repeat = np.logical_or.reduce([other[pending] == drawn for other in earlier])
            pending = pending[is_repeat & np.asarray(texts.is_valid())]
            if not len(pending):
                break
        texts = pa.concat_arrays(pieces).take(places) if len(pieces) > 1 else pieces[0]
        return texts, hashes, len(pending)

    def _run(self, rows: Rows, variant: Variant, number: int, attempt: int) -> pa.Array:
        for position, step in enumerate(variant.steps):
            if settings := step.keyword_ngrams:
                texts = append_ngrams(
                    rows.text, rows.labels, self.keywords, self._matcher(), settings
                )
            else:
                purpose = f"{self.seed}/{number}/{attempt}/{position}/{variant.name}"
                noisers = self.noisers[variant.name, position]
                texts = self._edit(rows, step, noisers, purpose, attempt)
            rows = rows.with_text(texts)
        return rows.text

    def _matcher(self) -> Cleaner | None:
        """What turns words into terms that keywords can match, if they aren't so already."""
        clean = self.recipe.clean
        return None if clean.write else cleaner_for(clean, self.recipe.language)

    def _edit(
        self, rows: Rows, step: Step, noisers: Noisers, purpose: str, attempt: int
    ) -> pa.Array:
        def make(language: str, indices: Any) -> pa.Array:
            some, mark = rows.take(indices), None
            if noisers.settings.protect_keywords:
                mark = partial(self.keywords.protect, some.labels, self._matcher())
            noiser, drawn = noisers[language], streams(some.keys, purpose)
            if step.name not in WORD_STEPS:
                return noiser(some.text, drawn, attempt, mark)
            mask = protected_bytes(some.text, noiser.patterns, mark)
            spans = Spans(some.text, drawn, noiser.passes[0], mask)
            work = Work(spans, some, self.sources, ATTEMPTS[attempt][0])
            return spans.edited(*WORD_STEPS[step.name](work, step.settings))

        if rows.language.null_count == len(rows):
            return make(self.recipe.language, range(len(rows)))
        return by_language(rows.language, self.recipe.language, make)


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
