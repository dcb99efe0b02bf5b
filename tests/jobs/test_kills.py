"""Kills real runs with SIGKILL. `make faults` does so at 20 moments of each command."""

import os
import re
import shutil
import time
from glob import glob
from pathlib import Path

import pytest
from deltalake import DeltaTable
from helpers import (
    BIN,
    canonical,
    kill,
    manifest,
    output_rows,
    rejected_rows,
    snapshot,
    started,
    table_rows,
    topical_rows,
    wait_until,
    write_jsonl,
)

pytestmark = [pytest.mark.slow, pytest.mark.delta]
MOMENTS = int(os.environ.get("KILL_MOMENTS", "2"))
BLANK = {"text": " ", "label": "fruit"}


def write_lake(**seeds):
    for name, seed in seeds.items():
        rows = [*topical_rows(2000, ["fruit", "tools"], seed), BLANK]
        write_jsonl(Path(f"lake/{name}.jsonl"), rows)


def killed_runs(command, first_sign, late_signs):
    """Yields the folder of each run, a copy of `before`. The first run is left to finish.

    Timed moments are spread from the run's first write to its end. The steps near the end are too
    short to hit by the clock, so those moments wait for a file.
    """
    timed = max(MOMENTS - len(late_signs), 1)
    moments = [None, *late_signs, *((n + 0.5) / timed for n in range(timed))][: MOMENTS + 1]
    if len(late_signs) >= MOMENTS:
        moments[-1] = 0.5
    for number, moment in enumerate(moments):
        folder = shutil.copytree("before", Path(f"run-{number}").absolute())
        with started(BIN / "noisegram", *command, "-o", folder / "out", log="run.log") as run:
            sign = str(folder / (moment if isinstance(moment, str) else first_sign))
            wait_until(lambda sign=sign, run=run: glob(sign) or run.poll() is not None)
            began = time.monotonic()
            if moment is None:
                assert run.wait() == 0, Path("run.log").read_text()
                length = 0.9 * (time.monotonic() - began)
            else:
                time.sleep(0 if isinstance(moment, str) else moment * length)
                if run.poll() is None:
                    kill([run, *run.children(recursive=True)])
                print(f"{command[0]} at {moment}: exit {run.wait()}", end=", ")
        yield folder


def test_augment_keeps_a_whole_output(spark, cli, capsys):
    write_lake(a=1, b=2)
    assert cli("augment", "lake", "-o", "before/out").status == 0
    command, results = (
        ["augment", "lake", "--seed", "1", "--overwrite"],
        [output_rows("before/out")],
    )
    staging = ".out.noisegram-new-*"
    late = [f"{staging}/_manifest.json", f"{staging}/_model.json", f"{staging}/_rejected"]
    for folder in killed_runs(command, staging, late):
        whole = folder / "out" if (folder / "out").exists() else folder / ".out.noisegram-old"
        if len(results) == 1:
            results.append(output_rows(whole))
            assert results[0] != results[1]
            continue
        assert output_rows(whole) == results[manifest(whole)["seed"]]
        assert len(rejected_rows(whole)) == 2
        report(capsys, manifest(whole)["seed"])

        assert cli(*command, "-o", folder / "out").status == 0
        assert output_rows(folder / "out") == results[1]
        assert os.listdir(folder) == ["out"]


def report(capsys, is_new):
    line = capsys.readouterr().out
    with capsys.disabled():
        print(f"\n{line}the {'new' if is_new else 'earlier'} result is whole", end="")


def test_refresh_keeps_a_whole_table(spark, cli, capsys):
    write_lake(a=1, b=2, c=3)
    assert cli("refresh", "lake", "-o", "before/out").status == 0
    Path("lake/a.jsonl").unlink()
    write_lake(b=4, d=5)
    results, rejects = [table_rows("before/out")], None
    spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    run = "out/_noisegram/00000002-*"
    late = [f"out/_delta_log/{1:020}.json", f"{run}.json", "out/_rejected/*-2-*"]
    for folder in killed_runs(["refresh", "lake"], run, late):
        table = folder / "out"
        if len(results) == 1:
            results, rejects = [*results, table_rows(table)], canonical(rejected_rows(table))
            assert results[0] != results[1]
            continue
        version = DeltaTable(table).version()
        assert table_rows(table) == results[version]
        report(capsys, version)

        assert cli("refresh", "lake", "-o", table).status == 0
        assert (table_rows(table), DeltaTable(table).version()) == (results[1], 1)
        assert canonical(rejected_rows(table)) == rejects
        spark.sql(f"VACUUM delta.`{table}` RETAIN 0 HOURS")
        assert debris(table) == []


def debris(table):
    live = [str(Path(path).relative_to(table)) for path in DeltaTable(table).file_uris()]
    runs = f"00000001-.*|{manifest(table)['run']}"
    known = (
        rf"_delta_log/\w+(\.json|\.crc)?|_rejected/.*\.jsonl|_\w+\.json|_noisegram/({runs})\.json"
    )
    files = (name for name, content in snapshot(table).items() if content is not False)
    # Hadoop keeps a checksum beside each local file.
    names = (re.sub(r"/\.(.*)\.crc$", r"/\1", name) for name in files)
    return [name for name in names if name not in live and not re.fullmatch(known, name)]
