"""Promise 3: every row is used or set aside, and an earlier output survives any failure."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pytest
from helpers import dirty_rows, manifest, output_rows, rejected_rows, snapshot, write_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

import noisegram
from noisegram.corpus.manifest import MANIFEST, to_json
from noisegram.corpus.publish import Destination
from noisegram.corpus.storage import LocalStorage

USABLE = {"text": "a usable row", "label": "a"}
ONLY_TRIGRAMS = {"keep_original": False, "variants": [{"name": "t", "steps": ["keyword_ngrams"]}]}


@pytest.mark.filterwarnings("ignore:Rows left out")
@given(dirty_rows, st.sampled_from(["default", "noise", "paper", ONLY_TRIGRAMS]))
def test_each_row_is_used_or_rejected(rows, recipe):
    table = pa.Table.from_pylist([row | {"n": n} for n, row in enumerate([USABLE, *rows])])
    model = noisegram.fit(table, recipe, holdout=0)
    used = set(model.augment(table)["n"].to_pylist())
    assert sorted([*used, *model.rejected(table)["n"].to_pylist()]) == list(range(len(table)))


@settings(max_examples=4)
@given(dirty_rows, st.integers(0, 3))
def test_the_job_accounts_for_every_line(spark, cli, tmp_path, rows, broken_lines):
    rows = [row | {"n": n} for n, row in enumerate([USABLE, USABLE, *rows])]
    with write_jsonl(tmp_path / "in.jsonl", rows).open("a") as file:
        file.write('{"text": "cut\n' * broken_lines)
    flags = ["--dedupe", "--overwrite", "--max-rejected", "1", "--recipe", "noise"]
    assert cli("augment", "in.jsonl", "-o", "out", *flags).status == 0

    used, rejects = {row["n"] for row in output_rows("out")}, rejected_rows("out")
    set_aside = [reject["row"]["n"] for reject in rejects if "row" in reject]
    assert sorted([*used, *set_aside]) == list(range(len(rows)))
    assert len(rejects) - len(set_aside) == broken_lines
    counts = manifest("out")["rows"]
    assert counts["read"] == len(rows) + broken_lines
    assert (counts["used"], counts["rejected"]) == (len(used), len(rejects))


class Killed(BaseException):
    pass


class DyingStorage(LocalStorage):
    """The real disk, until the process "dies": from then on nothing changes, not even clean-up."""

    def __init__(self, changes_left):
        self.changes_left = changes_left

    def __getattribute__(self, name):
        if name in ("write", "make_folder", "move", "delete"):
            self.changes_left -= 1
            if self.changes_left < 0:
                raise Killed
        return super().__getattribute__(name)


def publish(storage, target, content):
    destination = Destination(storage, str(target), overwrite=True)
    destination.check([])
    with destination.staging() as folder:
        storage.write(f"{folder}/data", content)
        description = {"format_version": 1, "versions": {"noisegram": "0"}, "files": ["data"]}
        storage.write(f"{folder}/{MANIFEST}", to_json(description))


@given(st.lists(st.integers(0, 10), min_size=1, max_size=4))
def test_a_whole_output_survives_runs_that_are_killed_at_any_step(deaths):
    with tempfile.TemporaryDirectory() as parent:
        target = Path(parent, "out")
        publish(LocalStorage(), target, b"first")
        for changes in deaths:
            try:
                publish(DyingStorage(changes), target, b"later")
            except Killed:
                whole = target if target.exists() else Path(parent, ".out.noisegram-old")
                assert (whole / "data").read_bytes() in (b"first", b"later")
                assert (whole / MANIFEST).exists()

        Destination(LocalStorage(), str(target), overwrite=True).check([])
        assert (target / MANIFEST).exists()
        publish(LocalStorage(), target, b"last")
        assert set(snapshot(parent)) == {"out", "out/data", f"out/{MANIFEST}"}
        assert (target / "data").read_bytes() == b"last"
