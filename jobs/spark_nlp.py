"""Cleans text in the JVM with Spark NLP, for `clean: {backend: sparknlp}`."""

import contextlib
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.ml import Pipeline, PipelineModel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.errors import InputError
from noisegram.conf.extras import require
from noisegram.conf.languages import stop_words
from noisegram.jobs.frames import PRECLEANED, named
from noisegram.jobs.jars import jars_for, spark_nlp_jar
from noisegram.jobs.progress import SparkProgress
from noisegram.jobs.session import Launcher
from noisegram.udfs.buffers import TEXT

URL = r"(?i)\b(?:[a-z][a-z0-9+.-]{0,20}://|www\.)\S*"
NOT_OF_A_WORD = r"[^\pL\pM\pN]"
# The columns between the stages.
STAGE = "__noisegram_nlp_{}"


class NlpCleaner:
    def __init__(self, spark: SparkSession, settings: Cleaning, language: str) -> None:
        require("sparknlp")
        self._spark = spark
        with tempfile.TemporaryDirectory() as folder:
            stages = _stages(_assembler(), settings, language, folder)
            for number, stage in enumerate(stages[1:], start=1):
                stage.setInputCols([STAGE.format(number)]).setOutputCol(STAGE.format(number + 1))
            # No stage learns from rows.
            nothing = spark.range(0).select(F.lit("").alias(STAGE.format(0)))
            self._pipeline: PipelineModel = Pipeline(stages=stages).fit(nothing)

    def add_to(self, frame: DataFrame, text: str) -> DataFrame:
        """The frame, with each row's terms in PRECLEANED."""
        plain = F.translate(F.coalesce(named(text), F.lit("")), "’", "'")
        without_urls = F.regexp_replace(plain, URL, " ")
        # Spark NLP takes a dot in a column's name for a nested field, so it sees the row whole.
        row = F.struct(*map(named, frame.columns)).alias("row")
        annotated = self._pipeline.transform(frame.select(row, without_urls.alias(STAGE.format(0))))
        terms = F.col(STAGE.format(len(self._pipeline.stages)))["result"]
        return annotated.select("row.*", F.concat_ws(" ", terms).alias(PRECLEANED))

    def clean(self, texts: pa.Array) -> pa.Array:
        frame = self._spark.createDataFrame([(text,) for text in texts.to_pylist()], "text string")
        return pa.array([row[PRECLEANED] for row in self.add_to(frame, "text").collect()], TEXT)


def _assembler() -> Any:
    """The first stage, which also shows whether the jar is there."""
    from sparknlp.base import DocumentAssembler

    try:
        assembler = DocumentAssembler()
    except TypeError:  # py4j takes a class that it can't find for a package.
        raise InputError(
            f"Spark has no Spark NLP jar. Start Spark with --packages {spark_nlp_jar()}, or put "
            "that jar on the cluster."
        ) from None
    return assembler.setInputCol(STAGE.format(0)).setOutputCol(STAGE.format(1))


def _stages(assembler: Any, settings: Cleaning, language: str, folder: str) -> list[Any]:
    from sparknlp import annotator

    unwanted = sorted(stop_words(language) | set(settings.extra_stop_words))
    stages = [
        assembler,
        # Unsplit, "end.Start" would come out of the normaliser as one word.
        annotator.Tokenizer().setSplitPattern(r"[^\pL\pM\pN']+"),
        # Before the normaliser, which would turn "he'll" into "hell".
        annotator.StopWordsCleaner().setStopWords(unwanted).setLocale("en_US"),
        annotator.Normalizer().setLowercase(True).setCleanupPatterns([NOT_OF_A_WORD]),
    ]
    if settings.lemma_dictionary:
        (file := Path(folder, "lemmas.txt")).write_text(
            "\n".join(settings.lemma_dictionary), "utf-8"
        )
        stages.append(annotator.Lemmatizer().setDictionary(f"file://{file}", "->", " "))
    elif settings.lemma_model:
        stages.append(_pretrained(annotator.LemmatizerModel, settings.lemma_model, language))
    if settings.stem and language == "en":  # It has Porter's stemmer only.
        stages.append(annotator.Stemmer())
    return stages


def _pretrained(kind: Any, name: str, language: str) -> Any:
    """A model by its name, or from the folder that it was saved in."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            model = kind.load(name) if "/" in name else kind.pretrained(name, language)
    except Py4JJavaError as error:
        reason = str(error.java_exception.getMessage()).partition("\n")[0]
        raise InputError(f"Spark NLP couldn't load lemma_model {name!r}: {reason}") from None
    if model is None:
        raise InputError(f"Spark NLP has no lemma_model {name!r} for the language {language!r}.")
    return model


def standalone_cleaner(settings: Cleaning, language: str) -> Callable[[pa.Array], pa.Array]:
    """For `predict`. It starts a local Spark, unless one is running."""
    with SparkProgress() as progress, Launcher({}, progress, jars_for(settings)) as launcher:
        cleaner = NlpCleaner(launcher.spark, settings, language)
        launcher.keep()
    return cleaner.clean
