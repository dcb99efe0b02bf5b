"""A standalone master and two workers on loopback. Executors have only what `make dist` packed."""

import json
import os
import sys
from contextlib import ExitStack, contextmanager
from glob import glob
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from helpers import (
    ROOT,
    free_port,
    kill,
    manifest,
    output_rows,
    rejected_rows,
    started,
    table_rows,
    topical_rows,
    wait_until,
    without,
    write_jsonl,
)

from noisegram.jobs.jars import delta_jar

pytestmark = pytest.mark.slow
HOME, DIST = Path(pyspark.__file__).parent, ROOT / "dist"
BARE = {key: os.environ[key] for key in ("JAVA_HOME", "HOME", "LANG") if key in os.environ} | {
    "PATH": os.pathsep.join(p for p in os.get_exec_path() if not p.startswith(sys.prefix)),
    "SPARK_HOME": str(HOME),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
}
PACKED = ["--archives", f"{DIST}/environment.tar.gz#environment"]
FLAGS = ["--holdout", "0.2"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("cluster"), free_port()
    master, log = f"spark://127.0.0.1:{port}", folder / "master.log"
    with ExitStack() as running:

        def start(name, kind, *arguments):
            command = [HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind}"]
            command += ["--host", "127.0.0.1", "--webui-port", 0, *arguments]
            own = BARE | {"SPARK_LOCAL_DIRS": str(folder / f"{name}-local")}
            process = started(*command, log=folder / f"{name}.log", env=own, cwd=folder)
            return running.enter_context(process)

        start("master", "master.Master", "--port", port)
        wait_until(lambda: "ALIVE" in log.read_text())
        workers = [
            start(name, "worker.Worker", "-c", 1, "-m", "2g", "-d", folder / name, master)
            for name in ("first", "second")
        ]
        wait_until(lambda: log.read_text().count("Registering worker") == 2)
        yield master, workers


@pytest.fixture
def submit(cluster, tmp_path):
    @contextmanager
    def run(options, job, *arguments, python="./environment/bin/python"):
        settings = {
            "spark.pyspark.python": python,
            "spark.pyspark.driver.python": f"{ROOT}/build/environment/bin/python",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.executor.extraJavaOptions": os.environ["SPARK_SUBMIT_OPTS"],
            "spark.executor.memory": "1g",
            "spark.executor.cores": "1",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.files.maxPartitionBytes": "1m",
        }
        command = [HOME / "bin/spark-submit", "--master", cluster[0], *options]
        command += ["--properties-file", DIST / "cluster.properties"]
        command += [part for pair in settings.items() for part in ("--conf", "=".join(pair))]
        environment = os.environ | {"SPARK_HOME": str(HOME)}
        log = tmp_path / "submit.log"
        with started(
            *command, DIST / job, *arguments, log=log, cwd=tmp_path, env=environment
        ) as job:
            yield job, log

    return run


@pytest.fixture
def lake(tmp_path, spark, cli):
    """Also writes what local mode makes of it."""
    write_jsonl(tmp_path / "lake/odd.jsonl", [{"text": " ", "label": "fruit"}])
    for seed in range(12):
        rows = pa.Table.from_pylist(topical_rows(1000, ["fruit", "tools"], seed))
        pq.write_table(rows, tmp_path / f"lake/{seed}.parquet")
    assert cli("augment", "lake", "-o", "local", *FLAGS).status == 0


@pytest.mark.parametrize("loses_an_executor", [False, True])
def test_augment_gives_the_rows_of_local_mode(cluster, submit, lake, loses_an_executor):
    with submit(PACKED, "augment.py", "lake", "-o", "out", *FLAGS) as (job, log):
        if loses_an_executor:
            tasks = ".out.noisegram-new-*/_temporary/0/task_*"
            wait_until(lambda: len(glob(tasks)) >= 3 or job.poll() is not None)
            kill(cluster[1][0].children(recursive=True))
            assert len(glob(tasks)) < 12
        assert job.wait(300) == 0, log.read_text()
    assert ("Lost executor" in log.read_text()) == loses_an_executor
    assert output_rows("out") == output_rows("local")
    assert rejected_rows("out") == rejected_rows("local")
    assert manifest("out")["rows"] == manifest("local")["rows"]


def test_refresh_gives_them_too(submit, lake):
    options, flags = [*PACKED, "--packages", delta_jar()], [*FLAGS, "--summary", "run.json"]
    with submit(options, "refresh.py", "lake", "-o", "table", *flags) as (job, log):
        assert job.wait(300) == 0, log.read_text()
    assert without("aug_file", table_rows("table")) == output_rows("local")
    assert json.loads(Path("run.json").read_text())["rows"]["rejected"] == 1


def test_what_only_the_driver_has_is_named(submit, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", topical_rows(4, ["fruit"]))
    # Each process has another folder there.
    arguments = ["augment.py", "/proc/self/cwd/in.jsonl", "-o", "out"]
    with submit([], *arguments, python=os.path.realpath(sys.executable)) as (job, log):
        assert job.wait(300) == 2
        assert "Error: The executors' Python has no" in log.read_text()
    with submit([], *arguments, python=sys.executable) as (job, log):
        assert job.wait(300) == 2
        assert "in.jsonl is on the driver's disk" in log.read_text()
