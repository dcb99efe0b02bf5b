"""Spark's Python daemon, set up so that local mode's workers start a second sooner."""

import gc
import runpy
import sys

if __name__ == "__main__":
    # Spark puts its own archives first, and they hold no compiled modules.
    sys.path.sort(key=lambda entry: entry.endswith((".zip", ".jar")))
    gc.set_threshold(200_000)
    runpy.run_module("pyspark.daemon", run_name="__main__", alter_sys=True)
