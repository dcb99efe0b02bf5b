"""Kills real runs with SIGKILL. `make faults` does so at 20 moments of each command."""

import math
import os
import re
import shutil
import signal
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


def run_until(moment, command, first_sign, folder):
    """Kills at a file, or that many seconds after the first write. Else it gives the seconds."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree("before", folder)
    with started(BIN / "noisegram", *command, "-o", folder / "out", log="run.log") as run:
        wait_until(lambda: glob(f"{folder}/{first_sign}") or run.poll() is not None)
        began, victims = time.monotonic(), [run, *run.children()]

        def has_come():
            if isinstance(moment, str):
                return glob(f"{folder}/{moment}")
            return time.monotonic() - began > moment

        wait_until(lambda: has_come() or run.poll() is not None)
        kill(victims)
        assert run.wait() in (0, -signal.SIGKILL), Path("run.log").read_text()
        return time.monotonic() - began if run.returncode == 0 else None


def killed_runs(command, first_sign, late_signs):
    """Yields the folder of each run. The first is left to finish, and every other is killed.

    The steps near the end are too short to hit by the clock, so those moments wait for a file.
    """
    length = run_until(math.inf, command, first_sign, folder := Path("whole").absolute())
    yield folder
    signs = late_signs[: MOMENTS // 2]
    shares = [(n + 0.5) / (MOMENTS - len(signs)) for n in range(MOMENTS - len(signs))]
    for number, moment in enumerate([*signs, *shares]):
        folder = Path(f"run-{number}").absolute()
        for _ in range(5):  # A run may be quicker than the first, and end before its moment.
            when = moment if moment in signs else round(0.9 * moment * length, 2)
            if not (took := run_until(when, command, first_sign, folder)):
                break
            length = took
        else:
            pytest.fail(f"No run lasted until {moment}.")
        print(f"{command[0]} killed at {when}", end=": ")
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
    late = [f"out/_delta_log/{1:020}.json", f"{run}.json", f"out/_delta_log/{1:020}.crc"]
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
