"""The jars that some jobs need. Spark fetches them from Maven Central as it starts."""

import os
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import pyspark
from pyspark.find_spark_home import _find_spark_home

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.extras import require

PACKAGES, EXCLUDES = "spark.jars.packages", "spark.jars.excludes"
# Each Spark has a build of its own.
DELTA_VERSIONS = {"4.0": "4.4.1", "4.1": "4.4.1", "4.2": "4.4.1", "4.3": "4.5.0"}
# Delta 4.5 asks for these, which tables at a path don't use and some mirrors lack.
UNITY_CATALOG = "io.unitycatalog:unitycatalog-client,io.unitycatalog:unitycatalog-hadoop"


def is_submitted() -> bool:
    """Then the JVM is running, with the jars that the submitter chose."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def _home() -> Path:
    return Path(_find_spark_home())  # type: ignore[no-untyped-call]


def delta_jar() -> str:
    spark = ".".join(pyspark.__version__.split(".")[:2])
    newest = [*DELTA_VERSIONS.values()][-1]
    return f"io.delta:delta-spark_{spark}_2.13:{DELTA_VERSIONS.get(spark, newest)}"


def jars_for_paths(paths: Sequence[str]) -> list[str]:
    """S3's client has to be of the version of Spark's own Hadoop."""
    if is_submitted() or not any(path.startswith("s3a:") for path in paths):
        return []
    versions = (jar.stem.rpartition("-")[2] for jar in _home().glob("jars/hadoop-client-api-*.jar"))
    return [f"org.apache.hadoop:hadoop-aws:{number}" for number in versions]


def spark_nlp_jar() -> str:
    """Every Spark that we support has Scala 2.13."""
    require("sparknlp")
    build = {"arm64": "-silicon", "aarch64": "-aarch64"}.get(platform.machine(), "")
    return f"com.johnsnowlabs.nlp:spark-nlp{build}_2.13:{version('spark-nlp')}"


def jars_for(cleaning: Cleaning) -> list[str]:
    return [spark_nlp_jar()] if cleaning.needs_spark else []


def with_jars(settings: dict[str, str], jars: Sequence[str]) -> dict[str, str]:
    """Adds the jars that neither the settings nor the Spark installation has."""
    if not jars:
        return settings
    home = _home()
    file = Path(os.environ.get("SPARK_CONF_DIR", home / "conf"), "spark-defaults.conf")
    lines = file.read_text().splitlines() if file.is_file() else []
    pairs = (line.replace("=", " ", 1).split(None, 1) for line in lines)
    current = {pair[0]: pair[1].strip() for pair in pairs if len(pair) == 2} | settings
    named = (value for key, value in current.items() if key.startswith("spark.jars"))
    present = " ".join([*named, *(jar.name for jar in home.glob("jars/*.jar"))])
    missing = [jar for jar in dict.fromkeys(jars) if _family(jar) not in present]
    if any(jar.startswith("io.delta:") and jar.endswith(":4.5.0") for jar in missing):
        settings = {EXCLUDES: current.get(EXCLUDES, UNITY_CATALOG)} | settings
    return settings | {PACKAGES: ",".join(filter(None, [current.get(PACKAGES), *missing]))}


def _family(coordinate: str) -> str:
    """What the names of all its builds start with, such as spark-nlp."""
    return "-".join(coordinate.split(":")[1].partition("_")[0].split("-")[:2])
