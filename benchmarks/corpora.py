"""The public data that the benchmarks run on. docs/performance.md names the files."""

import random
import re
from pathlib import Path

import pyarrow as pa

from noisegram.conf.columns import Columns
from noisegram.conf.reading import Reading
from noisegram.corpus.dataset import open_corpus
from noisegram.training.evidence.data import read_labelled

# A name, its file, its text column, and its columns if it has no header.
CORPORA = [
    ("reviews", "amazon-instruments/reviews.jsonl", "reviewText", ()),
    ("queries", "banking77/train.csv", "text", ()),
    ("113 languages", "tatoeba/sentences.tsv", "text", ("label", "text")),
]
# No code was tuned on these.
UNTUNED = [("film sentences", "subj/train.tsv", "text", ("label", "text"))]


def read_texts(data: Path, corpora: list[tuple] = CORPORA) -> dict[str, list[str]]:
    found = {}
    for name, path, column, names in corpora:
        corpus = open_corpus([str(data / path)], Reading(Columns(text=column), names=names))
        found[name] = [
            text for table in corpus.tables() for text in table[column].to_pylist() if text
        ]
    return found


def megabytes(texts: list[str]) -> float:
    return sum(len(text.encode()) for text in texts) / 1e6


def recombined(
    reviews: list[str], rows: int, sentences: tuple[int, int], seed: int = 0
) -> list[str]:
    """Rows of random sentences, since repeated rows would compress away."""
    pool = [sentence for text in reviews for sentence in re.split(r"(?<=[.!?]) +", text)]
    draw = random.Random(seed)
    return [" ".join(draw.choices(pool, k=draw.randint(*sentences))) for _ in range(rows)]


def labelled(path: Path, names: tuple[str, ...] = (), **columns: str) -> pa.Table:
    return read_labelled([str(path)], Reading(Columns(**columns), names=names, keep=()), [])


def print_table(header: list[str], rows: list[list[str]]) -> None:
    lines = ["| " + " | ".join(cells) + " |" for cells in [header, *rows]]
    print("\n".join([lines[0], "|---" * len(header) + "|", *lines[1:], ""]), flush=True)
