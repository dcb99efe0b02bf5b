"""Finds the user's mistakes in Spark's reports."""

import re

from noisegram.conf.errors import InputError

# What Spark reports when the fault is the user's, and the message for it.
_USER_FAULTS = {
    r"noisegram\.conf\.errors\.InputError: (.*)": "{}",
    r"ModuleNotFoundError: No module named '(\w+)": (
        "The executors' Python has no {}. Install noisegram there, or submit the environment of "
        "`make dist` with --archives."
    ),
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


def user_fault(report: str) -> InputError | None:
    for pattern, message in _USER_FAULTS.items():
        if found := re.search(pattern, report):
            return InputError(message.format(found[1]))
    return None
