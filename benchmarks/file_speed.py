"""Times each reader, `export` and `mix`, in process on one core.

Usage: python benchmarks/file_speed.py DATA_FOLDER
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from corpora import megabytes, print_table, read_texts, recombined
from timing import median_seconds, run_seconds

from noisegram.conf.columns import Columns
from noisegram.conf.loading import load_recipe
from noisegram.conf.reading import Reading
from noisegram.corpus.dataset import open_corpus
from noisegram.mixing import Mixer, mix_file
from noisegram.training.exporting import export_splits

ROWS = 60_000
SAME_ROWS = "keep_original: false\nvariants: [{name: same, steps: [{noise: {rate: 0}}]}]"
WRITERS = {
    "parquet": pd.DataFrame.to_parquet,
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "tsv": partial(pd.DataFrame.to_csv, index=False, sep="\t"),
    "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
    "json": partial(pd.DataFrame.to_json, orient="records"),
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
    "ft": lambda rows, path: Path(path).write_text(
        "".join("__label__" + rows["label"] + " " + rows["text"] + "\n")
    ),
}


def read(path: str) -> None:
    assert sum(map(len, open_corpus([path], Reading(Columns())).tables())) == ROWS


def main() -> None:
    texts = recombined(read_texts(Path(sys.argv[1]))["reviews"], ROWS, (2, 8))
    rows = pd.DataFrame({"text": texts, "label": ["positive", "negative"] * (ROWS // 2)})
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for ending, write in WRITERS.items():
            write(rows, f"in.{ending}")
        Path("same.yaml").write_text(SAME_ROWS)
        job = ["augment", "in.parquet", "--recipe", "same.yaml", "-o", "out"]
        run_seconds([sys.executable, "-m", "noisegram", *job], Path())
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        runs = {f"reading `.{ending}`": partial(read, f"in.{ending}") for ending in WRITERS}
        for kind in ("fasttext", "jsonl"):
            runs[f"`export --to {kind}`"] = partial(export_splits, "out", kind, kind, 0, True, None)
        mixer = Mixer(load_recipe("noisemix", copies=1), 0, has_labels=True)
        runs["`mix`"] = partial(mix_file, mixer, "in.ft", "mixed", "utf-8", True, None)
        took = median_seconds(runs, 3)
    speeds = [[name, f"{megabytes(texts) / own:.0f}"] for name, own in took.items()]
    print_table([f"On {megabytes(texts):.0f} MB of reviews", "MB/s"], speeds)


if __name__ == "__main__":
    main()
