"""fastText, on the tokens that the CNN gets too."""

import os
import threading
from concurrent.futures import Future
from typing import Any

import fasttext
import numpy as np
import pyarrow as pa

from noisegram.conf.errors import InputError
from noisegram.conf.limits import MIB
from noisegram.conf.models import FastTextOptions
from noisegram.conf.spark import core_count
from noisegram.corpus.export import fasttext_lines, fasttext_text, write_shuffled
from noisegram.corpus.lines import LABEL_PREFIX, unescape_label
from noisegram.corpus.vectors import write_vectors
from noisegram.training.embeddings import pretrained
from noisegram.training.encoding import survey
from noisegram.training.examples import Examples, generator
from noisegram.udfs.tokens import spaced_tokens

WEIGHTS = "fasttext.bin"
# Threads race, so only one gives the same model twice. Past this size, time matters more.
ONE_THREAD_BYTES = 100 * MIB
PRETRAINED_WORDS = 1_000_000


class FastText:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._numbers = {label: number for number, label in enumerate(model.labels)}
        self.classes = [unescape_label(label.removeprefix(LABEL_PREFIX)) for label in model.labels]

    @classmethod
    def load(cls, folder: str) -> "FastText":
        return cls(fasttext.load_model(f"{folder}/{WEIGHTS}"))

    def save(self, folder: str) -> None:
        self._model.save_model(f"{folder}/{WEIGHTS}")

    def top(self, texts: pa.Array, count: int) -> tuple[Any, Any]:
        lines = fasttext_text(spaced_tokens(texts)).to_pylist()
        labels, found = self._model.predict(lines, count)
        # With the hs loss, or for a text with no known word, fastText may give fewer.
        numbers = np.tile(np.arange(count), (len(lines), 1))
        scores = np.zeros(numbers.shape, np.float32)
        for row, (names, values) in enumerate(zip(labels, found, strict=True)):
            best = [self._numbers[name] for name in names]
            if len(best) < count:
                best += [number for number in range(count) if number not in best]
            numbers[row], scores[row, : len(values)] = best[:count], values
        return numbers, np.minimum(scores, 1)  # fastText adds 1e-5 to each.


class FastTextTrainer:
    """Writes fastText's input once, in `scratch`, for any number of runs."""

    def __init__(self, examples: Examples, options: FastTextOptions, scratch: str) -> None:
        self._options, self._input, self._vectors = options, f"{scratch}/train.txt", ""
        size = None
        if options.vectors:
            words = survey(examples.batches(), PRETRAINED_WORDS).vocabulary
            found = pretrained(options.vectors, words)
            self._vectors, size = f"{scratch}/words.vec", len(next(iter(found.values())))
            # fastText would take such a word for a class.
            plain = {word: found[word] for word in found if LABEL_PREFIX not in word}
            write_vectors(self._vectors, plain, size)
        self._dimensions = options.dimensions(size)
        lines = (fasttext_lines(spaced_tokens(text), labels) for text, labels in examples.batches())
        write_shuffled(lines, self._input, generator(options.seed))

    def train(self, epochs: int) -> FastText:
        options = self._options
        is_small = os.path.getsize(self._input) <= ONE_THREAD_BYTES
        arguments = options.model_dump(
            include={"lr", "word_ngrams", "minn", "maxn", "min_count", "bucket", "loss", "neg"}
        ) | {
            "input": self._input,
            "epoch": epochs,
            "dim": self._dimensions,
            "thread": options.thread or (1 if is_small else core_count()),
            "pretrainedVectors": self._vectors,
            # Its generator takes 0 and 1 for the same seed.
            "seed": options.seed % (1 << 30) + 1,
            "verbose": 0,
        }
        try:
            return FastText(_train_interruptibly(arguments))
        except (RuntimeError, ValueError) as error:
            if "NaN" in str(error):
                raise InputError(f"Training diverged at --lr {options.lr:g}. Lower it.") from None
            raise InputError(f"fastText refused: {error}") from None


def _train_interruptibly(arguments: dict[str, Any]) -> Any:
    """fastText never looks for Ctrl-C, so it gets a thread that can be left behind."""
    result: Future[Any] = Future()

    def run() -> None:
        try:
            result.set_result(fasttext.train_supervised(**arguments))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result.result()
