"""Puts people's misspellings into test rows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import regex

from noisegram.conf.columns import Columns
from noisegram.conf.errors import InputError
from noisegram.conf.reading import Reading
from noisegram.corpus.dataset import open_corpus
from noisegram.corpus.storage import local_path
from noisegram.training.evidence.data import texts_of
from noisegram.training.examples import generator
from noisegram.udfs.buffers import TEXT

MISSPELT = "misspelt"
WRONG, RIGHT = "misspelt", "correct"
_WORD = regex.compile(r"(\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)?)")

Misspellings = Mapping[str, Sequence[str]]


def read_misspellings(path: str) -> Misspellings:
    """A pair that is listed twice is drawn twice as often."""
    try:
        reading = Reading(Columns(text=WRONG, label=RIGHT), keep=())
        corpus = open_corpus([local_path(path)], reading)
    except InputError as error:
        if "column" not in str(error):
            raise
        raise InputError(
            f"{path} should have the columns {WRONG!r} and {RIGHT!r}, named in a header."
        ) from None
    found: dict[str, list[str]] = {}
    for table in corpus.tables():
        for pair in table.select([WRONG, RIGHT]).to_pylist():
            wrong, right = (str(pair[name] or "").strip().lower() for name in (WRONG, RIGHT))
            if wrong and right and wrong != right:
                found.setdefault(right, []).append(wrong)
    return found


def misspell(
    rows: pa.Table, misspellings: Misspellings, rate: float, seed: int
) -> tuple[pa.Table, float]:
    """Swaps `rate` of all words, or all that it can. Returns the share that it did."""
    pieces = [_WORD.split(text) for text in texts_of(rows).to_pylist()]
    words = [(own, at) for own in pieces for at in range(1, len(own), 2)]
    known = [(own, at) for own, at in words if own[at].lower() in misspellings]
    if not known:
        raise InputError(
            "The misspellings are of no word in these rows. Are they in their language?"
        )
    random = generator(seed)
    chosen = random.permutation(len(known))[: int(np.ceil(rate * len(words)))]
    for own, at in (known[number] for number in chosen):
        choices = misspellings[own[at].lower()]
        wrong = choices[int(random.integers(len(choices)))]
        own[at] = wrong.capitalize() if own[at][0].isupper() else wrong
    texts = pa.array(["".join(own) for own in pieces], TEXT)
    return rows.set_column(0, "text", texts), len(chosen) / len(words)
