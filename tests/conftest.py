import os
import sys

import pytest
from hypothesis import HealthCheck, settings

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
# Kernels then raise IndexError where they would have read or written out of bounds.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# On tiny tables, the JVM's optimising compiler costs more than it gains.
os.environ.setdefault("SPARK_SUBMIT_OPTS", "-XX:TieredStopAtLevel=1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark(request, tmp_path_factory):
    """Also mounts a folder at viewfs://lake/, a real Hadoop file system that isn't `file:`."""
    from pyspark.sql import SparkSession

    from noisegram.conf.spark import DEFAULTS, DELTA, DELTA_EXTENSION, LOCAL
    from noisegram.jobs.jars import delta_jar, with_jars

    os.environ["PYSPARK_PYTHON"] = sys.executable
    own = {
        "spark.master": "local[2]",
        "spark.log.level": "OFF",
        "spark.driver.memory": "2g",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.sources.parallelPartitionDiscovery.parallelism": "2",
        "spark.sql.session.timeZone": "America/New_York",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.hadoop.fs.viewfs.mounttable.lake.link./tmp": tmp_path_factory.getbasetemp().as_uri(),
    }
    if any(test.get_closest_marker("delta") for test in request.session.items):
        own = with_jars(own | DELTA | {"spark.sql.extensions": DELTA_EXTENSION}, [delta_jar()])
    session = SparkSession.builder.config(map=DEFAULTS | LOCAL | own).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def remote(tmp_path, tmp_path_factory):
    """`tmp_path` as Hadoop sees it."""
    return f"viewfs://lake/tmp/{tmp_path.relative_to(tmp_path_factory.getbasetemp())}"


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in `tmp_path`, on the running Spark session if any."""
    from helpers import Result

    from noisegram.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["noisegram", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    return run
