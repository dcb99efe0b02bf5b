"""Times `augment` from start to end, beside other Spark jobs on the same rows.

Usage: python benchmarks/job_speed.py DATA_FOLDER
"""

import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import megabytes, print_table, read_texts, recombined
from timing import run_seconds

# Files, and rows in each. Two files give each core a task.
SIZES = {"small": (2, 5_000), "medium": (2, 100_000), "large": (16, 135_000)}
RECIPES = {"noise.yaml": "noise", "trigrams.yaml": "keyword_ngrams"}
PEER = [sys.executable, str(Path(__file__).with_name("peer_jobs.py").resolve())]
OURS = [sys.executable, "-m", "noisegram", "augment"]
NOISE, TRIGRAMS = ([*OURS, "--recipe", name] for name in RECIPES)
ENDS = ["small", "large"]
# The slow jobs would take half an hour on the large input.
RUNS = {
    "a pandas UDF that returns its input": ([*PEER, "identity"], ENDS),
    "fast-aug in that UDF": ([*PEER, "fast-aug"], ENDS),
    "`augment`, one noisy copy": (NOISE, ENDS),
    "the same on one core": (["taskset", "-c", "0", *NOISE], ENDS),
    "the textbook pipeline, with LDA": ([*PEER, "lda"], ["small", "medium"]),
    "the same with `groupBy` counts": ([*PEER, "counts"], ["small", "medium"]),
    "`augment`, keywords and trigrams": (TRIGRAMS, list(SIZES)),
    "`augment`, the default recipe": (OURS, ENDS),
}


def write_corpus(folder: Path, reviews: list[str], files: int, rows: int) -> float:
    """Returns the text's MB."""
    folder.mkdir()
    size = 0.0
    for number in range(files):
        texts = recombined(reviews, rows, (2, 8), seed=number)
        table = pa.table({"text": texts, "label": ["positive", "negative"] * (rows // 2)})
        pq.write_table(table, folder / f"{number}.parquet", row_group_size=20_000)
        size += megabytes(texts)
    return size


def seconds(command: list[str], corpus: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        paths = [str(corpus), *["-o"] * ("augment" in command), f"{scratch}/out"]
        return run_seconds([*command, *paths], corpus.parent)


def main() -> None:
    reviews, rows = read_texts(Path(sys.argv[1]))["reviews"], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sizes = {size: write_corpus(folder / size, reviews, *SIZES[size]) for size in SIZES}
        for recipe, step in RECIPES.items():
            variants = f"variants: [{{name: copy, steps: [{step}]}}]"
            (folder / recipe).write_text(f"keep_original: false\n{variants}")
        run_seconds([*OURS[:-1], "preview", "small"], folder)  # Compiles the kernels.
        for title, (command, own) in RUNS.items():
            took = {size: seconds(command, folder / size) for size in own}
            speed = (sizes[own[-1]] - sizes["small"]) / (took[own[-1]] - took["small"])
            cells = (f"{took[size]:.1f} s" if size in took else "" for size in SIZES)
            rows.append([title, *cells, f"{speed:.3g}"])
            print(*rows[-1], file=sys.stderr)
    print_table(["Job", *(f"{size:,.0f} MB" for size in sizes.values()), "MB/s"], rows)


if __name__ == "__main__":
    main()
