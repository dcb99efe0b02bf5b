"""Times each step alone, in process, against `noise`.

Usage: python benchmarks/step_speed.py DATA_FOLDER
"""

import sys
from functools import partial
from pathlib import Path

import pyarrow as pa
from corpora import print_table, read_texts
from timing import median_seconds

import noisegram
from noisegram.conf.steps import Step


def speeds(texts: list[str], vectors: Path) -> dict[str, float]:
    table = pa.table({"text": texts, "label": [str(row % 2) for row in range(len(texts))]})
    runs = {}
    for name in Step.model_fields:
        step = {name: {"vectors": vectors} if name == "similar_words" else None}
        recipe = {"keep_original": False, "variants": [{"name": name, "steps": [step]}]}
        runs[name] = partial(noisegram.fit(table, recipe).augment, table)
    return {name: table["text"].nbytes / 1e6 / took for name, took in median_seconds(runs).items()}


def main() -> None:
    folder = Path(sys.argv[1])
    vectors = folder / "glove/glove.6B.50d.top50k.txt.gz"
    found = {name: speeds(texts, vectors) for name, texts in read_texts(folder).items()}
    rows = [
        [
            f"`{step}`",
            *(f"{own[step]:.0f} ({own[step] / own['noise']:.2f}x)" for own in found.values()),
        ]
        for step in Step.model_fields
    ]
    print_table(["Step", *found], rows)


if __name__ == "__main__":
    main()
