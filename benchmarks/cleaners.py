"""Compares Spark NLP's terms and speed with the built-in cleaner's, on one core.

Usage: python benchmarks/cleaners.py DATA_FOLDER
"""

import sys
import time
from collections import Counter
from pathlib import Path

import pyarrow as pa
from corpora import read_texts
from pyspark.sql import SparkSession

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.spark import LOCAL
from noisegram.jobs.jars import spark_nlp_jar, with_jars
from noisegram.jobs.spark_nlp import NlpCleaner
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.cleaning import Cleaner


def count(texts: pa.Array) -> Counter[str]:
    return Counter(term for text in texts.to_pylist() for term in text.split())


def main() -> None:
    texts = pa.array(read_texts(Path(sys.argv[1]))["reviews"], TEXT)
    settings = with_jars(LOCAL | {"spark.master": "local[1]"}, [spark_nlp_jar()])
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    nlp = NlpCleaner(spark, Cleaning(backend="sparknlp"), "en")
    theirs = count(nlp.clean(texts))
    frame = spark.createDataFrame([(text,) for text in texts.to_pylist()], "text string").cache()
    frame.count()
    start = time.perf_counter()
    nlp.add_to(frame, "text").write.format("noop").mode("overwrite").save()
    rows = {"Spark NLP, no lemmatiser": (theirs, time.perf_counter() - start)}
    for title, lemmatise in [("built in, no lemmatiser", False), ("built in", True)]:
        Cleaner(Cleaning(lemmatise=lemmatise), "en").clean(texts[:100])  # Loads the dictionary.
        start = time.perf_counter()
        cleaned = Cleaner(Cleaning(lemmatise=lemmatise), "en").clean(texts)
        seconds = time.perf_counter() - start
        rows[title] = (count(cleaned), seconds)

    print("| Cleaner | MB/s | Tokens | Distinct | Tokens shared | Top 500 shared |")
    print("|---" * 6 + "|")
    for title, (terms, seconds) in rows.items():
        shared = (terms & theirs).total() / terms.total()
        top = dict(terms.most_common(500)).keys() & dict(theirs.most_common(500))
        cells = [f"{texts.nbytes / 1e6 / seconds:.1f}", f"{terms.total():,}", f"{len(terms):,}"]
        print(f"| {title} | {' | '.join(cells)} | {shared:.0%} | {len(top)} |")


if __name__ == "__main__":
    main()
