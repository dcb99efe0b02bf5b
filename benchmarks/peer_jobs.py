"""The Spark jobs that ours are timed against. Each writes the columns that `augment` writes.

Usage: python benchmarks/peer_jobs.py identity|fast-aug|lda|counts INPUT OUTPUT
"""

import os
import sys
from collections.abc import Iterator

import pandas as pd
from peer_noise import fast_aug
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from noisegram.conf.spark import DEFAULTS, LOCAL, machine_memory, sized_for

TOP = 500
# It changes as many words of the reviews as our default rate does.
FAST_AUG_SETTING = 0.19


def identity(rows: DataFrame) -> DataFrame:
    return rows.withColumn("text", F.pandas_udf(lambda texts: texts, "string")("text"))


def with_fast_aug(rows: DataFrame) -> DataFrame:
    @F.pandas_udf("string")
    def add_noise(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        noise = fast_aug("delete", FAST_AUG_SETTING)
        return (pd.Series(noise(texts.tolist())) for texts in batches)

    rows.sparkSession.sparkContext.addPyFile(sys.modules[fast_aug.__module__].__file__)
    return rows.withColumn("text", add_noise("text"))


def tokenised(rows: DataFrame) -> DataFrame:
    from pyspark.ml.feature import RegexTokenizer, StopWordsRemover

    rows = RegexTokenizer(inputCol="text", outputCol="tokens", pattern=r"\W+").transform(rows)
    return StopWordsRemover(inputCol="tokens", outputCol="terms").transform(rows)


def with_trigrams(rows: DataFrame, keywords: dict[str, set[str]]) -> DataFrame:
    @F.udf("string")
    def append(text: str, label: str, tokens: list[str]) -> str:
        own, trigrams = keywords[label], zip(tokens, tokens[1:], tokens[2:], strict=False)
        return " ".join([text, *(" ".join(one) for one in trigrams if not own.isdisjoint(one))])

    return rows.select(append("text", "label", "tokens").alias("text"), "label")


def by_lda(rows: DataFrame) -> DataFrame:
    from pyspark.ml.clustering import LDA
    from pyspark.ml.feature import CountVectorizer

    rows, keywords = tokenised(rows), {}
    vectoriser = CountVectorizer(inputCol="terms", outputCol="features").fit(rows)
    vectors, vocabulary = vectoriser.transform(rows), vectoriser.vocabulary
    for (label,) in rows.select("label").distinct().collect():
        topics = (
            LDA(k=2, seed=0).fit(vectors.where(F.col("label") == label)).describeTopics(TOP // 2)
        )
        keywords[label] = {vocabulary[n] for topic in topics.collect() for n in topic.termIndices}
    return with_trigrams(rows, keywords)


def by_counts(rows: DataFrame) -> DataFrame:
    rows = tokenised(rows)
    counts = rows.select("label", F.explode("terms").alias("term")).groupBy("label", "term").count()
    rank = F.row_number().over(Window.partitionBy("label").orderBy(F.desc("count")))
    best = counts.withColumn("rank", rank).where(F.col("rank") <= TOP)
    found = best.groupBy("label").agg(F.collect_list("term")).collect()
    return with_trigrams(rows, {label: set(terms) for label, terms in found})


JOBS = {"identity": identity, "fast-aug": with_fast_aug, "lda": by_lda, "counts": by_counts}


def main() -> None:
    job, source, target = sys.argv[1:]
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = DEFAULTS | LOCAL | sized_for(machine_memory())
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    added = {
        "aug_source": F.xxhash64("text"),
        "aug_variant": F.lit(job),
        "aug_copy": F.lit(1),
        "split": F.lit("train"),
    }
    rows = JOBS[job](spark.read.parquet(source)).withColumns(added)
    rows.write.parquet(target, mode="overwrite", partitionBy="split", compression="zstd")


if __name__ == "__main__":
    main()
