"""Times the short commands against importing pandas, and compiling against starting Spark.

Usage: python benchmarks/start_speed.py
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from corpora import print_table
from timing import median_seconds, run_seconds

EXAMPLES = Path(__file__).parents[1] / "examples"
PANDAS = "`python -c 'import pandas'`"
COMMANDS = {
    PANDAS: ["-c", "import pandas"],
    "`--help`": ["-m", "noisegram", "--help"],
    "`preview`": ["-m", "noisegram", "preview", "reviews.csv", "--rating", "stars"],
    "`mix`": ["-m", "noisegram", "mix", "questions.txt", "--print"],
}
START_SPARK = """
from pyspark.sql import SparkSession
SparkSession.builder.config("spark.ui.enabled", False).getOrCreate().range(1).count()
"""


def python(arguments: list[str], **environment: str) -> float:
    return run_seconds([sys.executable, *arguments], EXAMPLES, **environment)


def main() -> None:
    took = median_seconds({name: partial(python, own) for name, own in COMMANDS.items()})
    rows = [[name, f"{own:.2f} s", f"{own / took[PANDAS]:.1f}x"] for name, own in took.items()]
    spark = python(["-c", START_SPARK])
    with tempfile.TemporaryDirectory() as empty:
        compiling = python(COMMANDS["`preview`"], NUMBA_CACHE_DIR=empty) - took["`preview`"]
    rows.append(["starting Spark, up to a first result", f"{spark:.1f} s", "1.0x"])
    rows.append(["compiling the default recipe", f"{compiling:.1f} s", f"{compiling / spark:.1f}x"])
    print_table(["Run", "Time", "Ratio"], rows)


if __name__ == "__main__":
    main()
