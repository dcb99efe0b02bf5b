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
from typing import Any, Self
from urllib.parse import unquote

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from noisegram.conf.errors import InputError, RunError
from noisegram.conf.files import SCHEME, SettingsFile
from noisegram.conf.spark import (
    DEFAULTS,
    DELTA,
    DELTA_EXTENSION,
    LOCAL,
    LOOPBACK,
    QUICK_COMPILER,
    REQUIRED,
    machine_memory,
    sized_for,
)
from noisegram.corpus.storage import LocalStorage, Storage, refuse_password
from noisegram.jobs.faults import user_fault
from noisegram.jobs.hadoop import HadoopFile, HadoopStorage
from noisegram.jobs.jars import delta_jar, is_submitted, with_jars
from noisegram.jobs.java import check_java
from noisegram.jobs.progress import SparkProgress

CANCEL_SECONDS = 10
EXTENSIONS = "spark.sql.extensions"
OWN_DAEMON = {"spark.python.daemon.module": "noisegram.jobs.daemon"}
# A JVM that has died shows as a refused connection.
_SPARK_FAILURES = (PySparkException, Py4JError, ConnectionError)


def _has_delta(jvm: Any) -> bool:
    return bool(jvm.org.apache.spark.util.Utils.classIsLoadable(DELTA_EXTENSION))


def _with_delta(conf: SparkConf, jvm: Any) -> SparkConf:
    """Where its jar is there, so that submitters need only name that."""
    if _has_delta(jvm):
        given = jvm.org.apache.spark.SparkConf().get(EXTENSIONS, "").split(",")
        conf.set(EXTENSIONS, ",".join(filter(None, dict.fromkeys([*given, DELTA_EXTENSION]))))
        for key, value in DELTA.items():
            conf.set(key, jvm.java.lang.System.getProperty(key) or conf.get(key) or value)
    return conf


def _has_running_tasks(context: SparkContext) -> bool:
    executors = context._jsc.sc().statusTracker().getExecutorInfos()
    return any(executor.numRunningTasks() for executor in executors)


class Launcher:
    """A context in which `spark` may be used. A session that was already running is left so."""

    def __init__(
        self, settings: dict[str, str], progress: SparkProgress, jars: Sequence[str] = ()
    ) -> None:
        self._settings, self.progress, self._jars = settings, progress, list(jars)
        self._log: Path | None = None
        self._owned: SparkSession | None = None
        self.is_brief = False  # It counts only if Spark is yet to be launched.

    def add_jars(self, jars: Sequence[str]) -> None:
        """They count only if Spark is yet to be launched."""
        self._jars += jars

    def require_delta(self) -> None:
        self.add_jars([delta_jar()])
        if not _has_delta(self.spark._jvm):
            advice = f"Submit with --packages {delta_jar()}" if is_submitted() else ""
            raise InputError(
                "A Delta table needs Delta's jar, and Spark started without it. "
                f"{advice or 'Add --format delta'}."
            )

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
            self.progress.watch(None)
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
            if "spark" not in vars(self):
                raise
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
        self.progress.watch(spark.sparkContext)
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
        return SparkContext(conf=_with_delta(conf, SparkContext._jvm))

    def _launch(self) -> SparkContext:
        check_java()
        self.progress.stage("Starting Spark")
        settings = with_jars(DEFAULTS | self._settings, self._jars)
        if self.is_local:
            settings = sized_for(machine_memory()) | LOCAL | OWN_DAEMON | settings
            os.environ.setdefault("SPARK_LOCAL_IP", LOOPBACK)
            os.environ["PYSPARK_PYTHON"] = sys.executable
            if self.is_brief:
                os.environ.setdefault("SPARK_SUBMIT_OPTS", QUICK_COMPILER)
        conf = SparkConf().setAll(list(settings.items()))
        with tempfile.NamedTemporaryFile(prefix="noisegram-", suffix=".log", delete=False) as log:
            self._log = Path(log.name)
            gateway = launch_gateway(conf, {"stdout": log, "stderr": log})  # type: ignore[no-untyped-call]
        return SparkContext(conf=_with_delta(conf, gateway.jvm), gateway=gateway)

    def locate(self, path: str, is_resolved: bool = False) -> tuple[Storage, str]:
        """A path without a scheme is local; under spark-submit it is on the default file system.

        A resolved path has its scheme, unless it is local.
        """
        if not path:
            raise InputError("A path is empty. Check for a variable that isn't set.")
        refuse_password(path)
        if not path.startswith("file:") and (
            SCHEME.match(path) or (is_submitted() and not is_resolved)
        ):
            hadoop = HadoopStorage(self.spark)
            if SCHEME.match(path) or not hadoop.is_local_by_default():
                return hadoop, path
        local = unquote(re.sub("^file:/*", "/", path)) if path.startswith("file:") else path
        return LocalStorage(), os.path.expanduser(local)

    def locate_recipe(self, name: str) -> SettingsFile | None:
        """None for a name without a scheme, which is local: `--files` puts a recipe there."""
        if not SCHEME.match(name):
            return None
        storage, path = self.locate(name)
        return HadoopFile(storage, path) if isinstance(storage, HadoopStorage) else Path(path)
