import json
import os
import random
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import openpyxl
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import strategies as st

from noisegram.conf.columns import UNPARSED, Columns
from noisegram.conf.reading import Reading
from noisegram.conf.steps import Step
from noisegram.corpus.dataset import open_corpus

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "examples/reviews.csv"
BIN = Path(sys.executable).parent

WORDS = [
    "good",
    "Great!",
    "awful",
    "not",
    "the",
    "sound",
    "strings",
    "broke,",
    "café",
    "хорошо",
    "2",
]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
labelled_rows = st.lists(
    st.fixed_dictionaries({"text": sentences, "label": st.sampled_from(["a", "b", "01", "1"])}),
    min_size=1,
    max_size=25,
)
dirty_rows = st.lists(
    st.fixed_dictionaries(
        {
            "text": sentences | st.sampled_from(["", " \t", None]),
            "label": st.sampled_from(["a", "b", "", None]),
        }
    ),
    max_size=15,
)

AWKWARD = [
    *"abcXYZ.,'-  \t\n\r",
    *"\u0301\u200d\u200c\ufe0f\u20e3\u00a0\u2028\u0085\u3000\u0600",
    *"कष्िกำั한\u1100\u1161\u11a8今日яЯßİ#👨👩🏽🇵🇹",
]
texts = st.text() | st.text(AWKWARD, max_size=30)
MUST_SURVIVE = [
    "https://example.org/a?b=1",
    "https://ja.example.org/東京タワー",
    "www.example.museum",
    "(example.org/page),",
    "help@example.org",
    "@support",
    "__label__spam",
    "10.0.0.138",
    "$1,299.99",
    "٣٤٥",
    "not",
    "NEVER!",
    "don’t",
    "so-not-good",
    "San Marino",
    "{order_no}",
]
NEEDED = {"similar_words": {"synonyms": ["good, great, very fine", "cards word books charged"]}}
EVERY_STEP = {
    "keywords": {"ranking": "contrast", "max_share": 0.5},
    "balance": {"max_factor": 2},
    "variants": [{"name": name, "steps": [{name: NEEDED.get(name)}]} for name in Step.model_fields],
}


class Result(NamedTuple):
    status: int
    out: str
    err: str


def run_program(*command, cwd=None, stdin=None, **environment):
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        input=stdin,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    return Result(done.returncode, done.stdout, done.stderr)


def canonical(rows):
    """Rows of any kind of table, in an order that doesn't depend on the table's."""
    if hasattr(rows, "sparkSession"):
        rows = [row.asDict(recursive=True) for row in rows.collect()]
    elif isinstance(rows, pa.Table):
        rows = rows.to_pylist()
    return sorted(rows, key=lambda row: repr(sorted(row.items())))


def output_rows(folder):
    return canonical(pq.read_table(folder))


def rejected_rows(folder):
    files = sorted(Path(folder, "_rejected").glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def manifest(folder):
    return json.loads(Path(folder, "_manifest.json").read_text())


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_workbook(path, **sheets):
    workbook = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def snapshot(folder):
    """Every path below a folder, with its content."""
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in Path(folder).rglob("*")
    }


def read_rows(*paths, columns=None, **options):
    """What `corpus` reads. A record that didn't parse is given as its text."""
    corpus = open_corpus(
        [str(path) for path in paths], Reading(Columns(**columns or {}), **options)
    )
    rows = [row for table in corpus.tables() for row in table.to_pylist()]
    return [unparsed["text"] if (unparsed := row.pop(UNPARSED)) else row for row in rows]


TOPICS = {
    "fruit": "apple pear plum cherry melon grape",
    "tools": "hammer wrench drill pliers chisel spanner",
    "wild animals": "tiger otter badger falcon moose lizard",
}
FILLERS = "we saw some old new big small red blue here there today again"


def topical_rows(count, classes, seed=0):
    """Rows that any classifier can learn: two words of the class among others."""
    draw, rows = random.Random(seed), []
    for number in range(count):
        label = classes[number % len(classes)]
        words = draw.choices(TOPICS[label].split(), k=2) + draw.choices(FILLERS.split(), k=5)
        rows.append({"text": " ".join(draw.sample(words, len(words))), "label": label})
    return rows


def table_rows(folder, version=None):
    """A Delta table's rows, as the deltalake package reads them."""
    from deltalake import DeltaTable

    return canonical(pa.table(DeltaTable(str(folder), version).scan()))


def without(column, rows):
    return canonical([{key: row[key] for key in row if key != column} for row in rows])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def started(*command, log, **options):
    """A process that ends with the block, as do all of its own."""
    with open(log, "w") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            kill([process, *process.children(recursive=True)])
        process.wait()


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.002)
