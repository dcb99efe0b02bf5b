"""A vector for each token: from a file, or else by skip-gram on the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from noisegram.conf.errors import InputError
from noisegram.conf.models import CnnOptions
from noisegram.conf.progress import Progress
from noisegram.conf.spark import core_count
from noisegram.corpus.vectors import read_vectors
from noisegram.training.encoding import RESERVED, Survey
from noisegram.training.examples import Examples
from noisegram.udfs.tokens import tokenise

# Skip-gram makes up to five passes, and fewer once it has seen this many tokens.
ENOUGH_TOKENS = 5_000_000
# Threads race, so only one gives the same vectors twice. Past this size, time matters more.
ONE_THREAD_TOKENS = 20_000_000
SENTENCE_ROWS = 1024


def pretrained(path: str, words: Sequence[str]) -> dict[str, Any]:
    if not (found := read_vectors(path, set(words) - set(RESERVED))):
        raise InputError(f"{path} has none of the training rows' words. Is it in their language?")
    return found


def embedding_matrix(
    examples: Examples, found: Survey, options: CnnOptions, progress: Progress
) -> Any:
    """Padding and unknown tokens get zeros."""
    words, given = found.vocabulary[len(RESERVED) :], {}
    if options.vectors:
        progress.stage("Reading the vectors")
        given = pretrained(options.vectors, words)
        progress.say(f"The file has {len(given):,} of the {len(words):,} tokens in use.")
    size = options.dimensions(len(next(iter(given.values()))) if given else None)
    matrix = np.zeros((len(found.vocabulary), size), np.float32)
    if len(given) < len(words):
        progress.stage("Training skip-gram vectors")
        trained = _skip_gram(examples, found, size, options.library_seed)
    for number, word in enumerate(words, start=len(RESERVED)):
        matrix[number] = given[word] if word in given else trained[word]
    return matrix


@dataclass
class _Sentences:
    """gensim goes over these once for each pass."""

    examples: Examples
    seed: int
    # gensim reads in a thread, and would wait for ever if that one died.
    failure: Exception | None = None

    def __iter__(self) -> Iterator[list[str]]:
        rows = min(self.examples.batch_rows, SENTENCE_ROWS)
        try:
            for batch in self.examples.shuffled(self.seed, 0, rows):
                yield from tokenise(batch.text).to_pylist()
        except Exception as error:
            self.failure = error


def _skip_gram(examples: Examples, found: Survey, size: int, seed: int) -> Any:
    from gensim.models import Word2Vec

    workers = 1 if found.tokens <= ONE_THREAD_TOKENS else core_count()
    model = Word2Vec(vector_size=size, sg=1, min_count=1, workers=workers, seed=seed)
    model.build_vocab_from_freq(
        dict(zip(found.vocabulary[len(RESERVED) :], found.counts, strict=True))
    )
    passes = int(np.clip(ENOUGH_TOKENS // found.tokens, 1, 5))
    sentences = _Sentences(examples, seed)
    model.train(sentences, total_examples=int(found.lengths.sum()), epochs=passes)
    if sentences.failure:
        raise sentences.failure
    return model.wv
