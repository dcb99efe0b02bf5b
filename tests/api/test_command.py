"""The command as users start it, in a process of its own."""

import subprocess
import sys
import time

import pytest
from helpers import BIN, ROOT, SAMPLE, output_rows, run_program, snapshot

COMMAND = BIN / "noisegram"
NO_JAVA = {"JAVA_HOME": "/nowhere"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv -o out", "No file or folder matches missing.csv"),
        (
            "data/in.csv -o out --label lable",
            "no column 'lable'. Name the label column with --label",
        ),
        ("data/in.csv -o out --text txt", "Did you mean 'text'?"),
        ("data/in.csv -o out --recipe bad.yaml", "less than or equal to 1, not 1.5"),
        ("data/in.csv -o out --holdout 1", "holdout: should be less than 1"),
        ("data/in.csv -o out --label note", "No usable rows: all were rejected (1 no label)"),
        ("data/in.csv -o out --rating note", "already has a column 'label'"),
        ("data/in.csv -o out --conf nonsense", "--conf takes KEY=VALUE"),
        ("data/in.csv -o out --encoding latin-99", "Unknown --encoding"),
        ("data/in.csv -o data --overwrite", "overlaps the input"),
        ("data -o data/out", "overlaps the input"),
        ("data -o link/out", "overlaps the input"),
        ("data/in.csv -o bad.yaml --overwrite", "is a file"),
        ("data/in.csv -o out", "Install Java 17 or 21"),
    ],
)
def test_bad_input_is_refused_before_spark_starts(tmp_path, arguments, message):
    """There is no Java here, so any other message shows that Spark wasn't needed."""
    (tmp_path / "data").mkdir()
    (tmp_path / "link").symlink_to("data")
    (tmp_path / "data/in.csv").write_text("text,label,note\nsome words,a,\n")
    (tmp_path / "bad.yaml").write_text("variants: [{name: n, steps: [{noise: {rate: 1.5}}]}]")
    before = snapshot(tmp_path)
    status, out, err = run_program(COMMAND, "augment", *arguments.split(), cwd=tmp_path, **NO_JAVA)
    assert (status, out) == (2, "")
    assert err.startswith("Error: ")
    assert err.count("\n") == 1
    assert message in err
    assert snapshot(tmp_path) == before


def test_an_old_java_is_named(tmp_path):
    (java := tmp_path / "bin/java").parent.mkdir()
    java.write_text("#!/bin/sh\necho 'openjdk version \"1.8.0_392\"' >&2\n")
    java.chmod(0o755)
    result = run_program(COMMAND, "keywords", SAMPLE, "--rating", "stars", JAVA_HOME=str(tmp_path))
    assert result.status == 2
    assert "doesn't run on Java 8" in result.err


def test_help_loads_no_heavy_library():
    result = run_program(sys.executable, "-X", "importtime", "-m", "noisegram", "augment", "--help")
    assert "--holdout" in result.out
    imported = {line.rpartition("|")[2].strip() for line in result.err.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"pyspark", "numba", "pyarrow", "pandas"})


def test_local_mode_and_spark_submit_give_the_same_rows(tmp_path):
    flags = [SAMPLE, "--rating", "stars", "--holdout", "0.2"]
    local = run_program(COMMAND, "augment", *flags, "--master", "local[1]", "-o", tmp_path / "a")
    assert local.status == 0
    stages = {"Starting Spark", "Counting each class's terms", "Augmenting", "Checking the output"}
    assert set(local.err.splitlines()) - {"Compiling, on first use only"} == stages

    submitted = run_program(
        *[BIN / "spark-submit", "--master", "local[2]", "--conf", "spark.app.name=theirs"],
        *["--conf", "spark.eventLog.enabled=true", "--conf", f"spark.eventLog.dir={tmp_path}"],
        *[
            "--conf",
            "spark.eventLog.compress=false",
            "--conf",
            "spark.eventLog.rolling.enabled=false",
        ],
        *[ROOT / "jobs/augment.py", *flags, "--master", "local[1]", "-o", "b"],
        cwd=tmp_path,
        PYSPARK_PYTHON=sys.executable,
    )
    assert submitted.status == 0
    assert output_rows(tmp_path / "a") == output_rows(tmp_path / "b")
    (log,) = tmp_path.glob("local-*")
    settings = ['app.name":"theirs', 'master":"local[2]', 'driver.bindAddress":"127.0.0.1']
    assert all(f'"spark.{setting}"' in log.read_text() for setting in settings)


def test_a_stopped_run_ends_quietly_and_leaves_nothing(tmp_path):
    """A scheduler's SIGTERM and Ctrl-C take the same path."""
    (tmp_path / "in.txt").write_text("plenty of longer words give plenty of edits\n" * 200_000)
    command = [COMMAND, "augment", "in.txt", "--recipe", "noise", "--copies", "99", "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        while not list(tmp_path.glob(".out*/_temporary")) and run.poll() is None:
            time.sleep(0.1)
        run.terminate()
        assert "Traceback" not in run.stderr.read()
        assert run.wait() == 130
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]
