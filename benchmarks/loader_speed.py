"""Times an epoch of `noisegram.Loader` beside tf.data with TextVectorization, on one core.

Usage: python benchmarks/loader_speed.py DATA_FOLDER
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import read_texts, recombined
from timing import median_seconds

import noisegram

ROWS, TOKENS, BATCH = 100_000, 60, 64


def write_output(data: Path, folder: Path) -> None:
    texts = recombined(read_texts(data)["reviews"], ROWS, (3, 4))
    labels = random.Random(0).choices(["positive", "negative"], k=ROWS)
    pq.write_table(pa.table({"text": texts, "label": labels}), folder / "in.parquet")
    job = ["-m", "noisegram", "augment", "in.parquet", "--recipe", "noise", "-o", "out"]
    subprocess.run([sys.executable, *job], cwd=folder, check=True, capture_output=True)


def plain_pipeline(folder: Path, vocabulary: list[str], chunk: int) -> Iterable[Any]:
    """It starts from a text file, since tf.data reads no Parquet, and is spared the labels."""
    import keras
    import tensorflow as tf

    texts = pq.read_table(folder / "out")["text"].to_pylist()
    (folder / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
    encode = keras.layers.TextVectorization(vocabulary=vocabulary, output_sequence_length=TOKENS)
    lines = tf.data.TextLineDataset(str(folder / "texts.txt")).shuffle(100_000)
    encoded = lines.batch(chunk).map(encode)
    return (encoded if chunk == BATCH else encoded.rebatch(BATCH)).prefetch(tf.data.AUTOTUNE)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_output(Path(sys.argv[1]), folder := Path(name))
        for thread in os.listdir("/proc/self/task"):
            os.sched_setaffinity(int(thread), {min(os.sched_getaffinity(0))})
        loader = noisegram.Loader(folder / "out", BATCH, TOKENS)
        plain, tuned = (plain_pipeline(folder, loader.vocabulary[2:], n) for n in (BATCH, 4096))
        runs = {
            "`noisegram.Loader`": lambda: sum(len(ids) for ids, _ in loader.batches()),
            "tf.data and TextVectorization": lambda: sum(len(ids) for ids in plain),
            "the same, encoding 4,096 rows at a time": lambda: sum(len(ids) for ids in tuned),
        }
        (rows,) = {run() for run in runs.values()}
        filled = (next(loader.batches())[0] > 0).sum(axis=1).mean()
        seconds = median_seconds(runs, rounds=5)
    print(f"{rows:,} rows, with {filled:.0f} of {TOKENS} tokens filled.\n")
    print("| Pipeline | Rows a second | Loader's ratio |\n|---|---|---|")
    for title, taken in seconds.items():
        print(f"| {title} | {rows / taken:,.0f} | {taken / next(iter(seconds.values())):.1f}x |")


if __name__ == "__main__":
    main()
