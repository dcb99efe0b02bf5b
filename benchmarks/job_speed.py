"""Times the commands from start to end, beside a bare Spark job that only moves the same rows.

Usage: python benchmarks/job_speed.py DATA_FOLDER
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import read_texts, recombined

SIZES = [10_000, 700_000]
ONE_NOISY_COPY = "keep_original: false\nvariants: [{name: noise, steps: [noise]}]"
BARE_JOB = """
import os, sys
from pyspark.sql import SparkSession, functions as F
os.environ["PYSPARK_PYTHON"] = sys.executable
spark = SparkSession.builder.master("local[*]").config("spark.ui.enabled", False).getOrCreate()
same = F.pandas_udf(lambda texts: texts, "string")
rows = spark.read.parquet("in.parquet").withColumn("text", same("text"))
rows.write.parquet("bare", mode="overwrite", compression="zstd")
"""
IN_PROCESS = (
    "import noisegram, pyarrow.parquet as pq; noisegram.augment(pq.read_table('in.parquet'))"
)
AUGMENT = ["-m", "noisegram", "augment", "in.parquet", "-o", "out", "--overwrite"]
RUNS = {
    "a bare pandas UDF that returns its input": ["-c", BARE_JOB],
    "`augment`, one noisy copy in place of each row": [*AUGMENT, "--recipe", "one.yaml"],
    "`augment`, the default recipe": AUGMENT,
    "`noisegram.augment` on Arrow, the default recipe": ["-c", IN_PROCESS],
    "`mix`": ["-m", "noisegram", "mix", "in.txt", "--overwrite"],
}


def write_corpus(folder: Path, reviews: list[str], rows: int) -> float:
    """Returns the text's MB."""
    texts = recombined(reviews, rows, (2, 8))
    labels = random.Random(0).choices(["positive", "negative"], k=rows)
    table = pa.table({"text": texts, "label": labels})
    pq.write_table(table, folder / "in.parquet", row_group_size=20_000)
    lines = (f"__label__{label} {text}\n" for label, text in zip(labels, texts, strict=True))
    (folder / "in.txt").write_text("".join(lines), encoding="utf-8")
    (folder / "one.yaml").write_text(ONE_NOISY_COPY)
    return sum(len(text.encode()) for text in texts) / 1e6


def seconds(arguments: list[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    reviews = read_texts(Path(sys.argv[1]))["reviews"]
    columns = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in SIZES:
            heading = f"{rows:,} rows, {write_corpus(folder, reviews, rows):.0f} MB"
            if not columns:  # Compiles the kernels.
                for arguments in list(RUNS.values())[-2:]:
                    seconds(arguments, folder)
            columns[heading] = [seconds(arguments, folder) for arguments in RUNS.values()]
    print("| Run | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for row, title in enumerate(RUNS):
        cells = (f"{times[row]:.1f} s ({times[row] / times[0]:.2f}x)" for times in columns.values())
        print(f"| {title} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
