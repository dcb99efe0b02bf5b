"""Times large runs against small ones: a refresh of a lake, and `augment` on a heap of 1 GB.

Usage: python benchmarks/scale.py DATA_FOLDER [lake] [skewed] [classes]
It needs Linux, and 15 GB in the temporary folder.
"""

import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from corpora import print_table, read_texts

FILE_BYTES, FILES_PER_GB = 20_000_000, 50
# Given a generator and a number of rows.
Labeller = Callable[[np.random.Generator, int], Any]
LABELS: dict[str, Labeller] = {
    "lake": lambda draw, rows: draw.integers(2, size=rows),
    "skewed": lambda draw, rows: (draw.random(rows) < 0.01).astype(int),
    "classes": lambda draw, rows: draw.integers(10_000, size=rows),
}


def write_files(folder: Path, sentences: pa.Array, numbers: range, label: Labeller) -> None:
    """Rows of five random sentences, since repeated rows would compress away."""
    folder.mkdir(exist_ok=True)
    rows = round(FILE_BYTES / 5 / (pc.mean(pc.binary_length(sentences)).as_py() + 1))
    for number in numbers:
        draw = np.random.default_rng(number)
        parts = (sentences.take(draw.integers(len(sentences), size=rows)) for _ in range(5))
        labels = pa.array(label(draw, rows)).cast(pa.string())
        table = pa.table({"text": pc.binary_join_element_wise(*parts, " "), "label": labels})
        pq.write_table(table, folder / f"{number:04}.parquet")


def memory(process: psutil.Process) -> int:
    """Of the driver, the JVM and the Python workers. Shared pages count once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += member.memory_full_info().pss
    return total


def run(*arguments: object) -> tuple[float, float]:
    """The seconds after Spark's start-up, and the peak GB."""
    command = [sys.executable, "-m", "noisegram", *map(str, arguments)]
    command += ["--conf", "spark.driver.memory=1g"]
    process = psutil.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
    start, lines, peak = time.perf_counter(), [], 0

    def follow() -> None:
        for line in process.stderr:
            lines.append(time.perf_counter())
            print(
                f"{lines[-1] - start:7.1f} s {peak / 1e9:5.2f} GB  {line}", end="", file=sys.stderr
            )

    (reader := threading.Thread(target=follow)).start()
    while reader.is_alive():
        peak = max(peak, memory(process))
        reader.join(1)
    assert process.wait() == 0
    # The first line says that Spark is starting, and the second what comes next.
    return time.perf_counter() - lines[1], peak / 1e9


def measure(part: str, sentences: pa.Array, folder: Path) -> list[str]:
    lake, out = folder / "lake", folder / "out"
    if part == "lake":
        command, sizes = ["refresh", lake, "-o", out], (2 * FILES_PER_GB, 2 * FILES_PER_GB + 1)
    else:
        command = ["augment", lake, "-o", out, "--overwrite"]
        sizes = (round(0.4 * FILES_PER_GB), 4 * FILES_PER_GB)
    results = []
    for numbers in (range(sizes[0]), range(*sizes)):
        write_files(lake, sentences, numbers, LABELS[part])
        results.append(run(*command))
    cells = [f"{seconds:.1f} s, {peak:.2f} GB" for seconds, peak in results]
    return [
        part,
        *cells,
        *(f"{second / first:.3g}x" for first, second in zip(*results, strict=True)),
    ]


def main() -> None:
    reviews = read_texts(Path(sys.argv[1]))["reviews"]
    sentences = pa.array([own for text in reviews for own in re.split(r"(?<=[.!?]) +", text)])
    rows = []
    for part in sys.argv[2:] or LABELS:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(part, sentences, Path(folder)))
    print_table(["Part", "First run", "Second run", "Time", "Memory"], rows)


if __name__ == "__main__":
    main()
