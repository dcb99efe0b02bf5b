"""`Loader`: an output as shuffled batches, for a training loop of one's own."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from noisegram.conf.columns import TRAIN
from noisegram.conf.models import MAX_WORDS, VOCABULARY
from noisegram.conf.schema import Settings
from noisegram.corpus.table_output import open_output
from noisegram.training.encoding import Encoder, survey
from noisegram.training.examples import ClassCounts, Examples
from noisegram.training.feeding import encoded_batches, read_ahead


class Sizes(Settings):
    batch_size: int = Field(ge=1)
    max_words: int | None = Field(ge=1, le=MAX_WORDS)
    vocabulary_size: int = Field(ge=1)
    seed: int
    version: int | None = Field(ge=0)


class Share(Settings):
    worker: int = Field(ge=0)
    workers: int = Field(ge=1)

    @model_validator(mode="after")
    def _is_one_of_them(self) -> Self:
        if self.worker >= self.workers:
            raise ValueError("`worker` counts from 0, so it must be less than `workers`.")
        return self


def _shard(worker: int, workers: int) -> tuple[int, int]:
    share = Share.check({"worker": worker, "workers": workers}, "Bad argument")
    return share.worker, share.workers


class Loader:
    """The vocabulary comes from the training rows alone, in one pass, when it is first needed."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        batch_size: int = 64,
        max_words: int | None = None,
        vocabulary_size: int = VOCABULARY,
        seed: int = 0,
        version: int | None = None,
    ) -> None:
        values = (batch_size, max_words, vocabulary_size, seed, version)
        given = zip(Sizes.model_fields, values, strict=True)
        self._sizes = Sizes.check(dict(given), "Bad argument")
        self._output = open_output(path, self._sizes.version)
        self._splits = {split: Examples.of(self._output, split) for split in self._output.splits}

    @cached_property
    def _encoder(self) -> Encoder:
        found = survey(self._examples(TRAIN).batches(), self._sizes.vocabulary_size)
        max_words = self._sizes.max_words or found.usual_length
        return Encoder(found.vocabulary, max_words, self.classes, self.multi_label)

    @property
    def vocabulary(self) -> list[str]:
        """A token's id is its place here. 0 pads, and 1 is any other token."""
        return self._encoder.vocabulary

    @property
    def max_words(self) -> int:
        return self._encoder.max_words

    @cached_property
    def _counts(self) -> list[ClassCounts]:
        return [examples.count_classes() for examples in self._splits.values()]

    @property
    def classes(self) -> list[str]:
        return sorted({name for counts in self._counts for name in counts.by_class})

    @property
    def multi_label(self) -> bool:
        return any(counts.is_multi_label for counts in self._counts)

    def steps(self, split: str = TRAIN, workers: int = 1) -> int:
        """The number of batches that every worker has. Some may have one more."""
        rows = sum(len(group.rows) for group in self._examples(split).groups)
        return -(-(rows // _shard(0, workers)[1]) // self._sizes.batch_size)

    def batches(
        self, split: str = TRAIN, epoch: int = 0, worker: int = 0, workers: int = 1
    ) -> Iterator[tuple[Any, Any]]:
        """One epoch of token ids and labels, as NumPy arrays."""
        examples, shard, sizes = self._examples(split), _shard(worker, workers), self._sizes
        return encoded_batches(examples, self._encoder, sizes.batch_size, sizes.seed, epoch, shard)

    def texts(
        self, split: str = TRAIN, epoch: int = 0, worker: int = 0, workers: int = 1
    ) -> Iterator[tuple[list[str], list[list[str]]]]:
        """The same batches as texts and their lists of labels, for another tokeniser."""
        examples, size = self._examples(split), self._sizes.batch_size
        rows = size * max(examples.batch_rows // size, 1)
        chunks = examples.shuffled(self._sizes.seed, epoch, rows, _shard(worker, workers))
        return (
            (texts[start : start + size].to_pylist(), labels[start : start + size].to_pylist())
            for texts, labels in read_ahead(chunks)
            for start in range(0, len(texts), size)
        )

    def _examples(self, split: str) -> Examples:
        return self._splits.get(split) or Examples.of(self._output, split)
