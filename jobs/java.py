"""Checks for a Java that Spark runs on. Spark's own complaint doesn't say what to do."""

import os
import re
import subprocess

import pyspark

from noisegram.conf.errors import InputError

OLDEST = 17
INSTALL = (
    "Install Java 17 or 21 (Debian, Ubuntu: apt install default-jre-headless; "
    "macOS: brew install --cask temurin@21), or point JAVA_HOME at one."
)


def check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = os.path.join(home, "bin", "java") if home else "java"
    try:
        banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    except OSError:
        banner = ""
    if not (found := re.search(r'version "(?:1\.)?(\d+)', banner)):
        place = f"JAVA_HOME ({home})" if home else "the PATH"
        raise InputError(f"Spark needs Java, and there is none in {place}. {INSTALL}")
    version, spark = int(found[1]), pyspark.__version__
    # Before 4.2, Spark's Hadoop calls Subject.getSubject, which fails from Java 23 on.
    if version < OLDEST or (version >= 23 and spark.startswith(("4.0.", "4.1."))):
        raise InputError(f"Spark {spark} doesn't run on Java {version} ({java}). {INSTALL}")
