"""The jars that some recipes need. Spark fetches them from Maven Central as it starts."""

import os
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from pyspark.find_spark_home import _find_spark_home

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.extras import require

PACKAGES = "spark.jars.packages"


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
    home = Path(_find_spark_home())  # type: ignore[no-untyped-call]
    file = Path(os.environ.get("SPARK_CONF_DIR", home / "conf"), "spark-defaults.conf")
    lines = file.read_text().splitlines() if file.is_file() else []
    pairs = (line.replace("=", " ", 1).split(None, 1) for line in lines)
    current = {pair[0]: pair[1].strip() for pair in pairs if len(pair) == 2} | settings
    named = (value for key, value in current.items() if key.startswith("spark.jars"))
    present = " ".join([*named, *(jar.name for jar in home.glob("jars/*.jar"))])
    missing = [jar for jar in jars if _family(jar) not in present]
    return settings | {PACKAGES: ",".join(filter(None, [current.get(PACKAGES), *missing]))}


def _family(coordinate: str) -> str:
    """What the names of all its builds start with, such as spark-nlp."""
    return "-".join(coordinate.split(":")[1].partition("_")[0].split("-")[:2])
