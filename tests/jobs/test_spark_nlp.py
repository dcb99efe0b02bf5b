"""The Spark NLP back end, with its jar, in processes of its own."""

import json
import sys
import urllib.error
import urllib.request

import pytest
from helpers import ROOT, SAMPLE, manifest, output_rows, rejected_rows, run_program, write_jsonl

import noisegram
from noisegram.conf.loading import load_recipe
from noisegram.jobs.jars import spark_nlp_jar, with_jars

RECIPE = ROOT / "examples/paper-sparknlp.yaml"
COMMAND = "from noisegram.cli import main; main()"
# Spark 3.5 lacks this one function of the job's.
ON_SPARK_3 = "from pyspark.sql import functions as F; F.is_valid_utf8 = lambda text: F.lit(True)\n"
# Without the neural runtimes, which no stage of ours loads.
SPARK_3_DEFAULTS = """
spark.jars.packages com.johnsnowlabs.nlp:spark-nlp_2.12:5.5.3
spark.jars.excludes com.johnsnowlabs.nlp:tensorflow-cpu_2.12,\
com.johnsnowlabs.nlp:jsl-llamacpp-cpu_2.12,com.johnsnowlabs.nlp:jsl-openvino-cpu_2.12,\
com.microsoft.onnxruntime:onnxruntime
"""


def skip_unless_served(coordinate):
    group, name, version = coordinate.split(":")
    path = f"{group.replace('.', '/')}/{name}/{version}/{name}-{version}.pom"
    try:
        urllib.request.urlopen(f"https://repo1.maven.org/maven2/{path}", timeout=30).close()
    except urllib.error.HTTPError as error:
        pytest.skip(f"Maven Central answers {error.code} for {coordinate}")


@pytest.fixture(params=["this Spark", "Spark 3.5"])
def python(request, tmp_path):
    """Runs a program where Spark NLP's jar can be had."""
    start, environment = "", {}
    if request.param == "this Spark":
        skip_unless_served(spark_nlp_jar())
    else:
        (tmp_path / "spark-defaults.conf").write_text(SPARK_3_DEFAULTS)
        start = ON_SPARK_3
        environment = {"PYTHONPATH": str(ROOT / "build/spark35"), "SPARK_CONF_DIR": str(tmp_path)}

    def run(code, *arguments, stdin=None):
        command = [sys.executable, "-c", start + code, *arguments]
        result = run_program(*command, cwd=tmp_path, stdin=stdin, **environment)
        assert result.status == 0, result.err
        return result.out

    return run


@pytest.mark.slow
def test_the_paper_recipe_then_train_and_predict(python, tmp_path):
    rows = [
        {"a.text": "I bought the BEST strings, see https://x.org/a!", "label": "good"},
        {"a.text": "They broke.And he’ll not be buying café strings", "label": "bad"},
        {"a.text": "the and of", "label": "bad"},
        {"a.text": None, "label": "bad"},
    ]
    tests = [{"a.text": "Strings broke", "label": "bad", "split": "test"}]
    write_jsonl(tmp_path / "in.jsonl", [row | {"split": "train"} for row in rows] + tests)
    flags = ["--text", "a.text", "--recipe", RECIPE, "--holdout", "0"]
    python(COMMAND, "augment", "in.jsonl", *flags, "-o", "out")

    written = output_rows(tmp_path / "out")
    assert sorted(row["a.text"] for row in written) == [
        "",
        "break not bui café string break not bui not bui café bui café string",
        "bui good string see bui good string good string see",
        "string break",
    ]
    assert set(written[0]) == {"a.text", "label", "split", "aug_source", "aug_variant", "aug_copy"}
    assert rejected_rows(tmp_path / "out") == [
        {"reason": "empty_text", "row": {"label": "bad", "split": "train"}}
    ]
    keywords = json.loads((tmp_path / "out/_keywords.json").read_text())
    assert [term for term, _ in keywords["good"]] == ["bui", "good", "see", "string"]
    assert manifest(tmp_path / "out")["text_bytes"]["read"] == sum(
        len((row["a.text"] or "").encode()) for row in rows + tests
    )

    python(COMMAND, "train", "out", "-o", "model", "--epochs", "200", "--lr", "1")
    printed = python(COMMAND, "predict", "model", "-", stdin="BROKEN!\nThe best\n")
    assert [json.loads(line)["label"] for line in printed.splitlines()] == ["bad", "good"]


@pytest.mark.slow
def test_a_dataframe_with_a_saved_lemmatiser(python):
    code = f"""
import os, sys, noisegram
from pyspark.sql import SparkSession
from noisegram.conf.spark import LOCAL
from noisegram.jobs.jars import spark_nlp_jar, with_jars
os.environ["PYSPARK_PYTHON"] = sys.executable
spark = SparkSession.builder.config(map=with_jars(LOCAL, [spark_nlp_jar()])).getOrCreate()
from sparknlp.annotator import Lemmatizer
frame = spark.createDataFrame([("Strings broke today", "a")], "text string, label string")
lemmatiser = Lemmatizer().setInputCols("tokens").setOutputCol("lemmas")
lemmatiser.setDictionary("{ROOT}/examples/lemmas.txt", "->", " ").fit(frame).save("saved")
clean = dict(backend="sparknlp", lemma_model="./saved", stem=False, extra_stop_words=["today"])
recipe = dict(clean=clean, variants=[dict(name="t", steps=["keyword_ngrams"])])
print([row.text for row in noisegram.augment(frame, recipe).collect()])
"""
    assert python(code).splitlines()[-1] == "['strings break']"


@pytest.mark.slow
def test_a_jar_that_cannot_be_fetched_is_named(tmp_path):
    (settings := tmp_path / "ivy.xml").write_text(
        '<ivysettings><settings defaultResolver="empty"/><resolvers><filesystem name="empty">'
        f'<artifact pattern="{tmp_path}/[artifact].[ext]"/></filesystem></resolvers></ivysettings>'
    )
    ivy = ["--conf", f"spark.jars.ivySettings={settings}", "--conf", f"spark.jars.ivy={tmp_path}"]
    job = ["augment", SAMPLE, "--rating", "stars", "--recipe", RECIPE, "-o", tmp_path / "out"]
    result = run_program(sys.executable, "-c", COMMAND, *job, *ivy)
    assert result.status == 2
    assert "Spark couldn't fetch com.johnsnowlabs.nlp#spark-nlp" in result.err


def test_a_running_spark_without_the_jar_is_told_which_to_add(spark, cli):
    result = cli("augment", SAMPLE, "--rating", "stars", "--recipe", RECIPE, "-o", "out")
    assert result.status == 2
    assert f"no Spark NLP jar. Start Spark with --packages {spark_nlp_jar()}" in result.err


def test_a_jar_is_fetched_only_if_spark_lacks_it(tmp_path, monkeypatch):
    jar, key = spark_nlp_jar(), "spark.jars.packages"
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    assert with_jars({}, [jar]) == {key: jar}
    assert with_jars({key: "a:b:1"}, [jar]) == {key: f"a:b:1,{jar}"}
    assert not with_jars({"spark.jars": "/opt/spark-nlp-assembly-7.0.0.jar"}, [jar])[key]
    (tmp_path / "spark-defaults.conf").write_text(f"# {key} {jar}\n{key}=c:d:2\n")
    assert with_jars({}, [jar]) == {key: f"c:d:2,{jar}"}


def test_it_is_refused_in_process(cli):
    import pandas as pd

    with pytest.raises(noisegram.InputError, match="runs on Spark only"):
        noisegram.augment(pd.read_csv(SAMPLE), RECIPE, rating="stars")
    assert "runs on Spark only" in cli("preview", SAMPLE, "--recipe", RECIPE).err


@pytest.mark.parametrize(
    ("clean", "dictionary", "message"),
    [
        ("{backend: sparknlp, write: false}", "", "Drop `write: false`"),
        ("{lemma_model: x}", "", "need `backend: sparknlp`"),
        ("{backend: sparknlp, lemma_dictionary: d, lemma_model: x}", "a -> b", "not both"),
        ("{backend: sparknlp, lemma_dictionary: d}", "a -> b\n\nc d", "line 3 should be a lemma"),
        ("{backend: sparknlp, lemma_dictionary: d}", "\n", "d is empty"),
    ],
)
def test_bad_settings_are_named(tmp_path, clean, dictionary, message):
    (tmp_path / "d").write_text(dictionary)
    (tmp_path / "r.yaml").write_text(f"clean: {clean}\nvariants: [{{name: n, steps: [noise]}}]")
    with pytest.raises(noisegram.InputError, match=message):
        load_recipe(tmp_path / "r.yaml")


def test_the_dictionary_goes_into_the_recipe_however_it_was_saved(tmp_path):
    (tmp_path / "d").write_bytes(b"\xef\xbb\xbfBe\t->\tam\tAre \r\n\r\ngo->went\r\n")
    (tmp_path / "r.yaml").write_text(RECIPE.read_text().replace("lemmas.txt", "d"))
    assert load_recipe(tmp_path / "r.yaml").clean.lemma_dictionary == ("be->am are", "go->went")
