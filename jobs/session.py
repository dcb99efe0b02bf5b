"""Starts Spark when it is first needed, and turns its failures into one message."""

import logging
import os
import re
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Self
from urllib.parse import unquote

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from noisegram.conf.errors import InputError, RunError
from noisegram.conf.spark import DEFAULTS, LOCAL, LOOPBACK, REQUIRED, machine_memory, sized_for
from noisegram.corpus.storage import LocalStorage, Storage
from noisegram.jobs.hadoop import HadoopStorage
from noisegram.jobs.jars import with_jars
from noisegram.jobs.java import check_java
from noisegram.jobs.progress import SparkProgress

CANCEL_SECONDS = 10
# A JVM that has died shows as a refused connection.
_SPARK_FAILURES = (PySparkException, Py4JError, ConnectionError)
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:/")
# What Spark reports when the fault is the user's, and the message for it.
_USER_FAULTS = {
    r"noisegram\.conf\.errors\.InputError: (.*)": "{}",
    r"(Could not parse Master URL|Master must either be|Invalid master URL)": (
        "Spark doesn't know that --master. Try local[2], yarn or spark://host:7077."
    ),
    r"Invalid maximum heap size: -Xmx(.*)": "spark.driver.memory: write a size like 4g, not {}.",
    r'No FileSystem for scheme ("\w+")': "Spark has no {} file system. For S3, write s3a://.",
    r"ClassNotFoundException: Class (org\.apache\.hadoop\.fs\S+)": (
        "Spark lacks the jar with {}. Add it with --conf spark.jars.packages=..., such as "
        "org.apache.hadoop:hadoop-aws for S3."
    ),
    r"ClassNotFoundException: (scala\.\S+)": (
        "A jar was built for another Scala than Spark's, which lacks {}. Take its _2.13 build."
    ),
    r"unresolved dependency: (\S+): not found": (
        "Spark couldn't fetch {} from Maven Central. Name a mirror with --conf "
        "spark.jars.repositories=URL, or a copy of the jar with --conf spark.jars=FILE."
    ),
    r"\[CAST_INVALID_INPUT\] (The value .*? cannot be cast to \S+)": (
        "--where: {}. Compare text with numbers as in: try_cast(stars AS double) >= 4."
    ),
    r"\[INVALID_CONF_VALUE[.\w]*\] (.*?) SQLSTATE": "--conf: {}",
    r"\[PARQUET_TYPE_\w+\] (.*?) SQLSTATE": "{} Convert that column to a type that Spark has.",
}


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def user_fault(report: str) -> InputError | None:
    for pattern, message in _USER_FAULTS.items():
        if found := re.search(pattern, report):
            return InputError(message.format(found[1]))
    return None


def _has_running_tasks(context: SparkContext) -> bool:
    executors = context._jsc.sc().statusTracker().getExecutorInfos()
    return any(executor.numRunningTasks() for executor in executors)


class Launcher:
    """A context in which `spark` may be used. A session that was already running is left so."""

    def __init__(
        self, settings: dict[str, str], progress: SparkProgress, jars: Sequence[str] = ()
    ) -> None:
        self._settings, self._progress, self._jars = settings, progress, jars
        self._log: Path | None = None
        self._owned: SparkSession | None = None

    def keep(self) -> None:
        """Leaves the session running after the block, until the process ends."""
        self._owned = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        failure = self._explain(error) if isinstance(error, _SPARK_FAILURES) else None
        if self._owned:
            self._progress.watch(None)
            with suppress(Py4JError, OSError):  # The JVM may be gone already.
                self._owned.stop()
        if self._log and not isinstance(failure, RunError):
            self._log.unlink(missing_ok=True)
        if failure:
            raise failure from None

    @contextmanager
    def cancelling(self) -> Iterator[None]:
        """After an error or Ctrl-C, lets no task write on into a folder that is being removed."""
        try:
            yield
        except BaseException:
            context = self.spark.sparkContext
            with suppress(Py4JError, OSError):
                context.cancelAllJobs()
                deadline = time.monotonic() + CANCEL_SECONDS
                while time.monotonic() < deadline and _has_running_tasks(context):
                    time.sleep(0.1)
            raise

    def _explain(self, error: BaseException) -> Exception:
        report = str(error) + (self._log.read_text(errors="replace") if self._log else "")
        if fault := user_fault(report):
            return fault
        causes = re.findall(r"^(?:Caused by)?[: ]*([\w.]*(?:Error|Exception): .*)", report, re.M)
        cause = (causes or str(error).strip().splitlines())[-1 if causes else 0]
        if "OutOfMemoryError" in report:
            cause = "it ran out of memory. Raise spark.driver.memory or spark.executor.memory."
        if self._log:
            self._log.write_text(report)
        return RunError(
            f"Spark failed: {cause}" + (f" Its log is {self._log}" if self._log else "")
        )

    @cached_property
    def spark(self) -> SparkSession:
        # py4j and pyspark would print each failure again, beside our own message.
        logging.getLogger().addHandler(logging.NullHandler())
        for logger in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):
            logging.getLogger(logger).disabled = True
        # The parts of pyspark that we use work with pandas 3.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        spark = SparkSession.getActiveSession()
        if not spark:
            spark = self._owned = SparkSession(self._join() if is_submitted() else self._launch())
            # pyspark's own handler calls the JVM on the connection that it has just interrupted.
            signal.signal(signal.SIGINT, signal.default_int_handler)
        for key, value in REQUIRED.items():
            spark.conf.set(key, value)
        self._progress.watch(spark.sparkContext)
        return spark

    @property
    def is_local(self) -> bool:
        """Known before our own JVM starts."""
        own = self._settings.get("spark.master", "local")
        master = self.spark.sparkContext.master if is_submitted() else own
        return str(master).startswith("local")

    def _join(self) -> SparkContext:
        """spark-submit has started the JVM, and its settings win."""
        SparkContext._ensure_initialized()
        conf = SparkConf()
        local = LOCAL if (conf.get("spark.master") or "local").startswith("local") else {}
        for key, value in (DEFAULTS | local | self._settings).items():
            conf.setIfMissing(key, value)
        return SparkContext(conf=conf)

    def _launch(self) -> SparkContext:
        check_java()
        self._progress.stage("Starting Spark")
        settings = with_jars(DEFAULTS | self._settings, self._jars)
        if self.is_local:
            settings = sized_for(machine_memory()) | LOCAL | settings
            os.environ.setdefault("SPARK_LOCAL_IP", LOOPBACK)
            os.environ["PYSPARK_PYTHON"] = sys.executable
        conf = SparkConf().setAll(list(settings.items()))
        with tempfile.NamedTemporaryFile(prefix="noisegram-", suffix=".log", delete=False) as log:
            self._log = Path(log.name)
            gateway = launch_gateway(conf, {"stdout": log, "stderr": log})  # type: ignore[no-untyped-call]
        return SparkContext(conf=conf, gateway=gateway)

    def locate(self, path: str) -> tuple[Storage, str]:
        """A path without a scheme is local; under spark-submit it is on the default file system."""
        if not path:
            raise InputError("A path is empty. Check for a variable that isn't set.")
        if not path.startswith("file:") and (_SCHEME.match(path) or is_submitted()):
            hadoop = HadoopStorage(self.spark)
            if _SCHEME.match(path) or not hadoop.is_local_by_default():
                return hadoop, path
        local = unquote(re.sub("^file:/*", "/", path)) if path.startswith("file:") else path
        return LocalStorage(), os.path.expanduser(local)
